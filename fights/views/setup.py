from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from accounts.http import UserRequest
from common.bodies import takes_uploads
from common.http import posted, render_form
from fights.exhibits import pasted
from fights.exhibits.attaching import exhibits_of
from fights.exhibits.forms import ExhibitsForm
from fights.models import Fight
from fights.setup import drafts, proposals
from fights.setup.form_state import FormState
from fights.views.access import owned_fight, visible_fight
from providers.catalogue.choices import resolve
from streams.http import command_done


@takes_uploads
@login_required
def new(request: UserRequest) -> HttpResponse:
    return _form_page(request, FormState(request.user, request.GET.dict()))


@takes_uploads
@login_required
def edit(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    drafts.require_draft(fight)
    version = drafts.draft_version(fight)
    state = FormState.of(fight)
    state.values["version"] = version
    return _form_page(request, state, fight)


@require_GET
@login_required
def copy(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = visible_fight(request, fight_id)
    is_own = fight.owner_id == request.user.pk
    return _form_page(request, FormState.of(fight) if is_own else FormState.for_reader(fight, request.user))


@require_POST
@login_required
def prefill(request: UserRequest) -> HttpResponse:
    """Shows the form filled in, and saves nothing."""
    return _reshaped(request, None)


@require_POST
@login_required
def rematch(request: UserRequest, fight_id: UUID) -> HttpResponse:
    return redirect(drafts.create_rematch(owned_fight(request, fight_id)))


@require_POST
@login_required
def propose_sides(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight, written = owned_fight(request, fight_id), request.POST.get("model", "").strip()
    proposals.propose(fight, resolve(request.user, written) if written else None)
    return command_done(request, fight)


@require_POST
@login_required
def stop_sides(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    proposals.stop(fight)
    return command_done(request, fight)


def _form_page(request: UserRequest, state: FormState, draft: Fight | None = None) -> HttpResponse:
    data = posted(request)
    had = state.values.get("exhibits", []) if draft or data is None else []
    if data is None:
        state.reshape("")
    elif "reshape" in data or "as_exhibit" in data:
        return _reshaped(request, draft)
    else:
        state = FormState.posted(request.user, data)
    context = state.context(data)
    form, exhibits = context["form"], ExhibitsForm(request.user, data, request.FILES, had)
    if spec := form.spec(exhibits):
        with form.showing_faults():
            if draft is None:
                return redirect(drafts.save_draft(request.user, spec, state.form_id))
            return redirect(drafts.edit_draft(draft, spec, form.opened))
    return render_form(request, "fights/new.html", context | _around(state, exhibits, draft))


def _reshaped(request: UserRequest, draft: Fight | None) -> HttpResponse:
    state = FormState.posted(request.user, request.POST)
    state.reshape(request.POST.get("reshape", ""))
    exhibits = ExhibitsForm(request.user, request.POST, request.FILES, exhibits_of(draft) if draft else [])
    if "as_exhibit" in request.POST:
        state.values["topic"] = exhibits.take_from(state.values.get("topic", ""))
    return render(request, "fights/new.html", state.context() | _around(state, exhibits, draft))


def _around(state: FormState, exhibits: ExhibitsForm, draft: Fight | None) -> dict[str, Any]:
    return {
        "draft": draft,
        "exhibits": exhibits,
        "longest_question": pasted.LONGEST_QUESTION,
        "has_pasted": pasted.is_a_document(state.values.get("topic", "")),
    }
