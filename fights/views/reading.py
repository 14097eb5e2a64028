"""Reading fights."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from accounts.http import UserRequest
from common.downloads import MARKDOWN, download_response
from common.http import whole_number
from fights.display.json_export import fight_export
from fights.display.markdown_export import fight_markdown
from fights.display.page import page_context
from fights.limits import MAX_ROUNDS
from fights.record.search import fights_matching
from fights.views.access import owned_fight, viewer_of, visible_fight
from fights.views.opened import remember_opening
from streams.engine.prompt_store import load_prompt
from streams.exports import export_response
from streams.models import Reply

PAGE_SIZE = 20
MAX_SEARCH_LENGTH = 200


@require_safe
@login_required
def index(request: UserRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "")[:MAX_SEARCH_LENGTH].strip()
    fights = fights_matching(request.user, query).prefetch_related("fighters")
    page = Paginator(fights, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "fights/index.html", {"fights": page, "query": query})


@require_safe
def detail(request: HttpRequest, fight_id: UUID) -> HttpResponse:
    fight = visible_fight(request, fight_id)
    wanted = request.GET.get("round")
    number = None if wanted == "all" else whole_number(wanted, MAX_ROUNDS) or 1
    context = page_context(fight, viewer_of(request, fight), page_of_round=number)
    response = render(request, "fights/detail.html", context)
    if fight.is_public:
        remember_opening(request, response, fight)
    return response


@require_safe
def export_json(request: HttpRequest, fight_id: UUID) -> HttpResponse:
    fight = visible_fight(request, fight_id)
    return export_response(fight_export(fight, viewer_of(request, fight)))


@require_safe
def export_markdown(request: HttpRequest, fight_id: UUID) -> HttpResponse:
    fight = visible_fight(request, fight_id)
    name = slugify(fight.topic[:60]) or "fight"
    document = fight_markdown(fight, viewer_of(request, fight))
    return download_response(f"{name}.md", MARKDOWN, document)


@require_safe
@login_required
def prompt(request: UserRequest, fight_id: UUID, reply_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    reply = get_object_or_404(Reply, run__room=fight.room_id, pk=reply_id)
    return render(
        request, "fights/prompt.html", {"fight": fight, "reply": reply, "prompt": load_prompt(reply)}
    )
