"""What an owner does to a fight once it is set up."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.http import UserRequest
from common.http import posted, render_form, whole_number
from fights.debate import controls
from fights.debate.estimate import estimate
from fights.debate.forms import MoreRoundsForm, QuestionForm, SubstituteForm
from fights.limits import MAX_ROUNDS
from fights.models import Fight, Fighter, Referee
from fights.public import publishing
from fights.views.access import owned_fight
from streams import commands
from streams.http import command_done
from vault.typed import keeps_typing, typed_before_unlock


@require_POST
@login_required
def start(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    controls.start(fight)
    return command_done(request, fight)


@require_POST
@login_required
def pause(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    commands.pause(fight.run)
    return command_done(request, fight)


@require_POST
@login_required
def resume(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    controls.resume(fight)
    return command_done(request, fight)


@require_POST
@login_required
def stop(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    commands.stop(fight.run)
    return command_done(request, fight)


@require_POST
@login_required
def ask(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight, form = owned_fight(request, fight_id), QuestionForm(request.POST)
    if form.is_valid():
        with form.showing_faults():
            controls.ask(fight, form.cleaned_data["question"])
    if form.errors:
        template = "fights/ask.html#form" if request.htmx else "fights/ask.html"
        return render_form(request, template, {"fight": fight, "question_form": form})
    if request.htmx:
        return render(request, "fights/ask.html#form", {"fight": fight, "question_form": QuestionForm()})
    return redirect(fight)


@login_required
@keeps_typing
def more_rounds(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    controls.require_more_rounds(fight)
    rounds_left = MAX_ROUNDS - fight.max_rounds
    proposed = min(fight.rules.lap(fight.fighters.count()), rounds_left)
    form = MoreRoundsForm(posted(request), initial={"rounds": proposed} | typed_before_unlock(request))
    if form.is_valid():
        with form.showing_faults():
            controls.add_rounds(fight, **form.cleaned_data)
            return redirect(fight)
    rounds = whole_number(request.GET.get("rounds", form.initial["rounds"]), rounds_left) or proposed
    context = {
        "fight": fight,
        "run": fight.run,
        "form": form,
        "rounds": rounds,
        "estimate": estimate(fight, fight.max_rounds + rounds, after_round=fight.max_rounds),
    }
    return render_form(request, "fights/more.html#cost" if request.htmx else "fights/more.html", context)


@login_required
@keeps_typing
def change_model(request: UserRequest, fight_id: UUID, seat: int | None = None) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    member = _member(fight, seat)
    controls.require_paused(fight)
    initial = {"model": member.model, "max_tokens": getattr(member, "max_tokens", None)}
    initial["stay_paused"] = "stay_paused" in request.GET or controls.waits_for_owner(fight)
    form = SubstituteForm(posted(request), initial=initial | typed_before_unlock(request), user=request.user)
    if form.is_valid():
        with form.showing_faults():
            controls.substitute(fight, member, **form.cleaned_data)
            return redirect(fight)
    context = {"fight": fight, "member": member, "form": form, "is_referee": seat is None}
    return render_form(request, "fights/change_model.html", context)


@require_POST
@login_required
def drop(request: UserRequest, fight_id: UUID, seat: int | None = None) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    controls.go_on_without(fight, _member(fight, seat))
    return command_done(request, fight)


@require_POST
@login_required
def delete(request: UserRequest, fight_id: UUID) -> HttpResponse:
    publishing.delete(owned_fight(request, fight_id))
    messages.success(request, "The fight is deleted.")
    return redirect("fights:index")


def _member(fight: Fight, seat: int | None) -> Fighter | Referee:
    if seat is None:
        return get_object_or_404(Referee, fight=fight)
    return get_object_or_404(fight.fighters, seat=seat)
