from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from accounts.http import UserRequest
from common.http import posted, render_form
from fights.models import Fight
from fights.setup import drafts, proposals
from fights.setup.form_state import FormState
from fights.views.access import owned_fight, visible_fight
from providers.catalogue.choices import resolve
from streams.http import command_done


@login_required
def new(request: UserRequest) -> HttpResponse:
    return _form_page(request, FormState(request.user, request.GET.dict()))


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
    if data is None:
        state.reshape("")
    elif "reshape" in data:
        return _reshaped(request, draft)
    else:
        state = FormState.posted(request.user, data)
    context = state.context(data)
    form = context["form"]
    if spec := form.spec():
        with form.showing_faults():
            if draft is None:
                return redirect(drafts.save_draft(request.user, spec, state.form_id))
            return redirect(drafts.edit_draft(draft, spec, form.opened))
    return render_form(request, "fights/new.html", context | {"draft": draft})


def _reshaped(request: UserRequest, draft: Fight | None) -> HttpResponse:
    state = FormState.posted(request.user, request.POST)
    state.reshape(request.POST.get("reshape", ""))
    return render(request, "fights/new.html", state.context() | {"draft": draft})
