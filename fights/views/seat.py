"""The owner's turn."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from accounts.http import UserRequest
from common.fields import LongTextField
from common.http import whole_number
from common.refusals import Refusal
from fights.debate import seat
from fights.limits import MAX_ROUNDS
from fights.views.access import owned_fight
from streams.http import command_done
from vault.errors import VaultLocked


@require_POST
@login_required
def speak(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    text, number = _typed(request)
    try:
        seat.speak(fight, text.strip(), number)
    except Refusal as refusal:
        if request.htmx or isinstance(refusal, VaultLocked):
            raise  # The words are still on the page, or are saved.
        context = {"fight": fight, "refusal": refusal, "text": text, "turn": seat.open_turn(fight)}
        return render(request, "fights/seat/refused.html", context, status=refusal.status)
    return command_done(request, fight)


@require_POST
@login_required
def keep_unsent(request: UserRequest, fight_id: UUID) -> HttpResponse:
    fight = owned_fight(request, fight_id)
    seat.keep_unsent(fight, *_typed(request))
    return command_done(request, fight)


def _typed(request: UserRequest) -> tuple[str, int | None]:
    text = LongTextField(strip=False).to_python(request.POST.get("text", ""))
    return text or "", whole_number(request.POST.get("round"), MAX_ROUNDS + 1)
