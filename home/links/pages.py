"""What a visit can fetch. A fight is shown by its own views, to a signed-out copy of the request."""

import copy
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import resolve, reverse

from arena.chats.snapshots import SharedChat
from arena.models import Chat, PromptSet
from arena.promptsets.exports import json_pieces
from arena.promptsets.shared import SharedSet
from common.downloads import pieces_response
from fights.models import Fight
from fights.views.access import opening_page
from home.links import answers
from home.links.visits import TRANSCRIPT, Visit
from streams.exports import export_response
from streams.viewers import LINK_VISITOR

PROMPTS_A_PAGE = 20


def serve(
    request: HttpRequest, visit: Visit, page: str, panel: dict[str, Any] | None = None
) -> HttpResponseBase:
    visiting, subject = as_visitor(request, visit, panel), visit.link.subject
    match subject:
        case Fight():
            return _fight_page(visiting, visit, subject, page)
        case Chat() if page.startswith("prompts/"):
            return answers.serve(visiting, SharedChat(visit.link), visit.address, page, PROMPTS_A_PAGE)
        case Chat() if page == "export.json":
            return export_response(SharedChat(visit.link).export())
        case Chat():
            return _own_page(visiting, SharedChat(visit.link), "home/links/chat.html", page)
        case PromptSet() if page == "export.json":
            return pieces_response(json_pieces(subject, LINK_VISITOR), "application/json")
        case PromptSet():
            return _own_page(visiting, SharedSet(subject), "home/links/set.html", page)
    raise Http404


def as_visitor(request: HttpRequest, visit: Visit, panel: dict[str, Any] | None = None) -> HttpRequest:
    """Whoever is signed in, even the owner, has a visitor's rights here and no others."""
    visiting: Any = copy.copy(request)
    visiting.user, visiting.link, visiting.visit, visiting.panel = AnonymousUser(), visit.link, visit, panel
    return visiting


def _fight_page(request: HttpRequest, visit: Visit, fight: Fight, page: str) -> HttpResponse:
    if not page and not request.GET.get("round"):
        page = opening_page(request, fight)
    match = resolve(fight.get_absolute_url() + ("" if page == TRANSCRIPT else page))
    if match.namespace != "fights":
        raise Http404
    response = match.func(request, *match.args, **match.kwargs)
    if response.status_code == 405 or response.get("Location", "").startswith(reverse("account_login")):
        raise Http404
    response.cookies.clear()
    for header in {"Location", "HX-Redirect"}.intersection(response.headers):
        response[header] = visit.readdress(response[header])
    if response["Content-Type"].startswith(("text/", "application/json")):
        response.content = visit.readdress(response.text)
    return response


def _own_page(request: HttpRequest, shared: SharedChat | SharedSet, template: str, page: str) -> HttpResponse:
    if page:
        raise Http404
    listed = Paginator(range(shared.size), PROMPTS_A_PAGE).get_page(request.GET.get("page"))
    prompts = shared.prompts(max(listed.start_index() - 1, 0), listed.end_index())
    return render(request, template, {"shared": shared, "page": listed, "prompts": prompts})
