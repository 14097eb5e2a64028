from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from accounts.http import UserRequest
from common.http import posted, render_form
from fights.models import Fight
from fights.setup import drafts, topics
from fights.setup.form_state import Setup
from fights.views.access import owned_fight


@login_required
def new(request: UserRequest) -> HttpResponse:
    return _form_page(request, Setup(request.user, request.GET.dict()))


@login_required
def edit(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    drafts.require_draft(fight)
    return _form_page(request, Setup.of(fight), fight)


@require_GET
@login_required
def copy(request: UserRequest, fight_id: UUID) -> HttpResponse:
    return _form_page(request, Setup.of(owned_fight(request, fight_id)))


@require_POST
@login_required
def prefill(request: UserRequest) -> HttpResponse:
    """Shows the form filled in, and saves nothing."""
    return _reshaped(request, None)


@require_POST
@login_required
def rematch(request: UserRequest, fight_id: UUID) -> HttpResponse:
    return redirect(drafts.create_rematch(owned_fight(request, fight_id)))


def _form_page(request: UserRequest, setup: Setup, draft: Fight | None = None) -> HttpResponse:
    data = posted(request)
    if data is None:
        setup.reshape("")
    elif "reshape" in data:
        return _reshaped(request, draft)
    else:
        setup = Setup.posted(request.user, data)
    context = setup.context(data)
    form = context["form"]
    if all([form.fighters.is_valid(), form.is_valid()]):
        return redirect(drafts.edit_draft(draft, form) if draft else drafts.create_draft(request.user, form))
    return render_form(request, "fights/new.html", context | {"draft": draft, "topics": topics.SUGGESTED})


def _reshaped(request: UserRequest, draft: Fight | None) -> HttpResponse:
    setup = Setup.posted(request.user, request.POST)
    setup.reshape(request.POST.get("reshape", ""))
    return render(request, "fights/new.html", setup.context() | {"draft": draft, "topics": topics.SUGGESTED})
