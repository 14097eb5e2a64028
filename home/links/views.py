from collections.abc import Callable
from functools import wraps
from typing import Any, cast
from uuid import UUID

from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import BooleanField
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from accounts.http import UserRequest
from common.http import next_url, posted, render_form
from common.versions import version_of
from feed.forms import ReportForm
from feed.models import Report
from home.links import pages, sharing, visits
from home.links.sharing import Subject
from streams.models import ShareLink

View = Callable[..., HttpResponseBase]


def unlisted(view: View) -> View:
    """Kept out of caches and search engines."""

    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response = view(request, **arguments)
        del response["Cache-Control"]
        add_never_cache_headers(response)
        response["X-Robots-Tag"] = "noindex, nofollow, noarchive"
        return response

    return answer


def takes_token(view: View) -> View:
    """A link that is closed looks like one that never was. The site's 404 page would pass the token on."""

    @wraps(view)
    def answer(request: HttpRequest, token: str, **arguments: Any) -> HttpResponseBase:
        try:
            response = view(request, _found(visits.by_token(request.user, token)), **arguments)
        except Http404:
            if "HX-Request" in request.headers and not sharing.open_link(token):
                response = HttpResponseClientRefresh()
                response.status_code = 404
            else:
                response = render(request, "home/links/closed.html", status=404)
        response.setdefault("Referrer-Policy", "no-referrer")
        return response

    return unlisted(answer)


# Visitors


@require_safe
@takes_token
def open_link(request: HttpRequest, visit: visits.Visit, page: str = "") -> HttpResponseBase:
    return pages.serve(request, visit, page)


@require_safe
@takes_token
def still_open(request: HttpRequest, visit: visits.Visit) -> HttpResponse:
    return HttpResponse(status=204)


@require_http_methods(["GET", "HEAD", "POST"])
@takes_token
def report(request: HttpRequest, visit: visits.Visit) -> HttpResponse:
    form = ReportForm(posted(request))
    is_too_fast = form.is_valid() and not ratelimit.consume(request, action="report_link")
    if is_too_fast:
        form.refuse_as_too_fast()
    elif form.is_valid():
        Report.objects.create(link=visit.link, **form.cleaned_data)
        messages.success(request, "Thank you. The moderators have your report.")
        return redirect(visit.address)
    response = render_form(pages.as_visitor(request, visit), "home/links/report.html", {"form": form})
    if is_too_fast:
        response.status_code, response["Retry-After"] = 429, "3600"
    # With no referrer at all, a browser withholds the form's origin too, and the CSRF check fails.
    response["Referrer-Policy"] = "strict-origin"
    return response


@require_safe
@unlisted
def review(request: HttpRequest, link_id: UUID, page: str = "") -> HttpResponseBase:
    return pages.serve(request, _found(visits.review(request.user, link_id)), page)


# Owners


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def share(request: UserRequest, id: UUID, model: type[Subject]) -> HttpResponseBase:
    if request.method != "POST":
        return preview(request, id=id, model=model)
    update = BooleanField(required=False).clean(request.POST.get("update"))
    subject = _owned(request, id, model)
    return redirect(sharing.share(subject, update=update, previewed=request.POST.get("version", "")))


@require_safe
@login_required
@unlisted
def preview(request: UserRequest, id: UUID, model: type[Subject], page: str = "") -> HttpResponseBase:
    visit = _found(visits.preview(request.user, id, model))
    saved = ShareLink.objects.filter(room=visit.link.room_id).first()
    panel = {
        "link": saved if saved and saved.token else None,
        "obstacle": sharing.obstacle_to(saved or visit.link),
        "is_behind": saved and saved.snapshot != visit.link.snapshot,
        "version": version_of(visit.link.snapshot),
        "is_whole": not page and "page" not in request.GET,
    }
    return pages.serve(request, visit, page, panel)


@require_POST
@login_required
def unshare(request: UserRequest, id: UUID, model: type[Subject]) -> HttpResponse:
    subject = _owned(request, id, model)
    sharing.revoke(ShareLink.objects.filter(room=subject.room_id))
    messages.success(request, "The link is revoked.")
    return redirect(next_url(request, subject.get_absolute_url()))


@require_POST
@login_required
def revoke_all(request: UserRequest) -> HttpResponse:
    sharing.revoke(ShareLink.objects.filter(room__owner=request.user))
    messages.success(request, "All your links are revoked.")
    return redirect("settings")


def _owned(request: UserRequest, id: UUID, model: type[Subject]) -> Subject:
    return cast(Subject, get_object_or_404(model, pk=id, owner=request.user))


def _found(visit: visits.Visit | None) -> visits.Visit:
    if visit is None:
        raise Http404
    return visit
