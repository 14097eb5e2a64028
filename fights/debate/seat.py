"""The owner's turns, in a fight in which they are a fighter."""

from dataclasses import dataclass

from accounts.storage import check_quota
from common import locks
from common.refusals import Conflict, Refusal
from common.specs import Checks
from fights.debate import controls
from fights.limits import MAX_TYPED_SPEECH
from fights.models import Attempt, Fight, Fighter
from fights.modes.base import Phase
from fights.public import keywords
from fights.record.progress import progress_of, turn_for
from fights.record.queries import speeches
from fights.record.stances import note_positions
from streams import commands
from streams.models import Reply
from streams.reasons import Reason
from vault.errors import VaultLocked


@dataclass(frozen=True)
class OpenTurn:
    fighter: Fighter
    round: int
    phase: Phase
    most_characters = MAX_TYPED_SPEECH


def open_turn(fight: Fight) -> OpenTurn | None:
    """The owner's turn, if the fight is waiting for it."""
    if not controls.waits_for_owner(fight):
        return None
    fighters, latest = list(fight.fighters.all()), fight.latest_round()
    human = next(each for each in fighters if each.is_human)
    mode, progress = fight.rules, progress_of(fight, fighters)
    # The other challengers of a hot seat have begun the round that they share with the owner.
    is_due = latest and human.seat in mode.speakers(progress, latest)
    number = latest if is_due and not human.turns.filter(round=latest).exists() else latest + 1
    return OpenTurn(human, number, mode.phase(progress, number, human.seat))


def speak(fight: Fight, text: str, number: int | None = None) -> None:
    """`number` is the round that the speech was written for. It is kept even if the fight cannot go on."""
    with Checks() as checks:
        checks.text("text", text, MAX_TYPED_SPEECH, required=True)
    with commands.locked(fight.run):
        typed = speeches().filter(turn__fight=fight, reply__origin=Reply.Origin.TYPED)
        if number and typed.filter(turn__round=number, reply__text=text).exists():
            return
        _record(fight, _require_turn(fight, number), text)
        _go_on(fight)
    if fight.run.reason == Reason.VAULT_LOCKED:  # Raised out here, where it no longer takes the speech back.
        raise VaultLocked(fight.get_absolute_url(), made_something=True)


def keep_unsent(fight: Fight, text: str, number: int | None = None) -> None:
    """It may be too long to speak, so that a long paste can be cut down another day."""
    with Checks() as checks:
        checks.text("text", text, MAX_TYPED_SPEECH * 5)
    with locks.locked(fight.run):  # Not `commands.locked`: no page need hear of it.
        fighter = _require_turn(fight, number).fighter
        fighter.unsent_speech = text
        fighter.save(update_fields=["unsent_speech"])


def _require_turn(fight: Fight, number: int | None) -> OpenTurn:
    turn = open_turn(fight)
    if turn is None:
        raise Conflict("not_your_turn", "It is not your turn, so this was not added to the fight.")
    if number not in (None, turn.round):
        raise Conflict(
            "wrong_round",
            f"This was written for round {number}, but your turn is now in round {turn.round}, "
            "so it was not added to the fight.",
        )
    return turn


def _record(fight: Fight, turn: OpenTurn, text: str) -> None:
    reply = Reply(
        run=fight.run,
        purpose=Reply.Purpose.SPEECH,
        origin=Reply.Origin.TYPED,
        status=Reply.Status.DONE,
        text=text,
        input_tokens=0,
        output_tokens=0,
        cost_nanos=0,
    )
    reply.use_model(turn.fighter)
    reply.save()
    slot = turn_for(fight, progress_of(fight, list(fight.fighters.all())), turn.round, turn.fighter)
    Attempt.objects.create(turn=slot, reply=reply)
    if note_positions(fight):
        keywords.index(fight)
    Fighter.objects.filter(pk=turn.fighter.pk).update(unsent_speech="")
    check_quota(fight.owner_id, reply)


def _go_on(fight: Fight) -> None:
    _pause_for(fight, Reason.OWNER, "")
    try:
        controls.resume(fight)
    except VaultLocked:
        _pause_for(
            fight, Reason.VAULT_LOCKED, "Your speech is saved. Resume, with your vault unlocked, to go on."
        )
    except Refusal as refusal:
        _pause_for(fight, Reason.OWNER, f"Your speech is saved, but the fight could not go on. {refusal}")


def _pause_for(fight: Fight, reason: Reason, detail: str) -> None:
    fight.run.reason, fight.run.detail = reason, detail
    fight.run.save(update_fields=["reason", "detail"])
