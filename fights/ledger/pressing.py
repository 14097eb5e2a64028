"""Make them answer: putting a point to the fighter who left it unanswered."""

from dataclasses import dataclass

from django.utils.text import Truncator

from common.refusals import Conflict, Invalid
from fights.debate import controls
from fights.debate.estimate import Estimate, estimate
from fights.ledger import store
from fights.ledger.fates import ClaimHistory, Fate, Step
from fights.ledger.order import LedgerOrder
from fights.limits import MAX_ROUNDS
from fights.models import Claim, Fight, Fighter
from fights.modes.base import Progress
from fights.record.progress import progress_of
from streams import commands
from streams.models import Run

QUOTED_CHARACTERS = 420  # Two of them fit in a question.


@dataclass(frozen=True)
class Press:
    claim: Claim
    history: ClaimHistory
    fighter: Fighter
    round: int  # The fighter's next turn.
    more_rounds: int  # One if the fight is over, and otherwise none.

    @property
    def question(self) -> str:
        made, last, name = self.history.made, self.history.last_word, self.fighter.stage_name
        names = [each.stage_name for each in self.claim.ledger.fight.fighters.all()]
        if self.history.fate == Fate.DROPPED:
            return (
                f"{name}, you said: “{_words(made)}” {names[last.seat]} objected: “{_words(last)}” "
                "You have not answered. Defend your claim, or withdraw it."
            )
        return (
            f"{name}, you have not answered this point from {names[made.seat]}: “{_words(made)}” "
            "Say why it is wrong, or concede it."
        )


class CostNotSeen(Conflict):
    def __init__(self, press: Press) -> None:
        message = f"The fight is over, so {press.fighter}'s answer takes one more round."
        super().__init__("needs_rounds", message)


def is_possible(fight: Fight) -> bool:
    return fight.run.status not in controls.UNQUESTIONABLE or controls.can_have_more_rounds(fight)


def history_of(claim: Claim) -> ClaimHistory:
    return store.histories(Claim.objects.filter(pk=claim.pk), through=claim.ledger.rounds_read)[0]


def next_turn(fight: Fight, progress: Progress, claim: ClaimHistory, seat: int, after: int) -> int | None:
    """The seat's first turn after that round, or else one more round. A point stays in its match."""
    if seat in progress.left:
        return None
    mode = fight.rules
    last = mode.total_rounds(progress)
    for number in range(after + 1, last + 1):
        if seat in mode.speakers(progress, number):
            return number if mode.scene(progress, number, seat).first_round <= claim.made.round else None
    return None if mode.needs_verdicts or last >= MAX_ROUNDS else last + 1


def plan(fight: Fight, claim: Claim, name: str = "") -> Press:
    """`name` may be left out if only one fighter left the point unanswered."""
    history, fighters = history_of(claim), list(fight.fighters.all())
    dodgers = [fighters[seat] for seat in history.dodgers]
    if not dodgers:
        raise Conflict("not_dodged", "This point is no longer waiting for an answer.")
    chosen = [each for each in dodgers if each.name == name] if name else dodgers
    if len(chosen) != 1:
        message = f"Choose who must answer: {', '.join(each.name for each in dodgers)}."
        raise Invalid("unknown_choice", message, field="fighter")
    fighter, progress = chosen[0], progress_of(fight, fighters)
    number = next_turn(fight, progress, history, fighter.seat, fight.latest_round())
    if number is None or not is_possible(fight):
        raise Conflict("no_turn_left", f"{fighter} cannot be given another turn in which to answer this.")
    more_rounds = max(number - fight.rules.total_rounds(progress), 0)
    if more_rounds and fight.run.status != Run.Status.FINISHED:
        raise Conflict(
            "last_round",
            f"{fighter} has no turn left. Press again when the fight has ended, to give it another.",
        )
    return Press(claim, history, fighter, number, more_rounds)


def cost_of(fight: Fight, press: Press) -> Estimate:
    """Of the further round, and of the ledger's reading it."""
    also = [LedgerOrder(fight, press.claim.ledger)]
    return estimate(fight, press.round, after_round=fight.max_rounds, also=also, pressed=press.fighter)


def make_answer(fight: Fight, claim: Claim, name: str = "", rounds_agreed: int = 0) -> Press:
    """Safe to ask twice. It adds no more rounds than the owner has seen the cost of."""
    with commands.locked(fight.run):
        fight.refresh_from_db(fields=["max_rounds"])
        claim.ledger.refresh_from_db()
        waiting = claim.questions.filter(round__gt=claim.ledger.rounds_read).select_related("fighter")
        for question in waiting:
            if question.fighter and name in ("", question.fighter.name):
                return Press(claim, history_of(claim), question.fighter, question.round, 0)
        press = plan(fight, claim, name)
        if press.more_rounds > rounds_agreed:
            raise CostNotSeen(press)
        put = fight.questions.filter(round=press.round, fighter=press.fighter)
        if put.count() >= controls.MAX_QUESTIONS_A_ROUND:
            raise Conflict(
                "too_many_questions",
                f"{press.fighter} already has {controls.MAX_QUESTIONS_A_ROUND} points to answer in its next "
                "turn. Try this one after that turn.",
            )
        fight.questions.create(round=press.round, fighter=press.fighter, claim=claim, text=press.question)
        if press.more_rounds:
            fight.ledgers.exclude(pk=claim.ledger_id).update(follows=False)
            fight.ledgers.filter(pk=claim.ledger_id).update(follows=True)
            controls.add_rounds(fight, press.more_rounds)
        return press


def _words(step: Step) -> str:
    said = Truncator(step.quote.text).chars(QUOTED_CHARACTERS)
    in_context = f"{step.lead_in} {said}".strip()
    return in_context if len(in_context) <= QUOTED_CHARACTERS else said
