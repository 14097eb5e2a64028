"""What is ordered with a fight, such as a panel, comes out of the fight's budget.

Its share is set aside at Start, and before each round grows to what it would need if that round were the
last. So it can run however early the money ends, and a long fight is not charged for rounds it never has.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from common.refusals import Conflict
from fights.models import Fight
from providers.calling.context import share_context
from providers.catalogue.choices import Choice, ModelUnavailable, choice_for
from providers.events import Usage
from providers.models import UsesModel
from streams import commands
from streams.json_answers import TRIES
from streams.models import Run
from streams.money.forecast import PlannedCall, Wave
from streams.money.meter import Cost

# What a cautious token probably comes to, and the most that a hold counts it as.
LIKELY_SHARE, HELD_SHARE = 0.8, 1.4
LIKELY_REASONING_TOKENS = 800
WAVES_HELD = 2
AT_HARD_LIMIT = "That is under the fight's hard limit, which cannot be raised. Pick a cheaper model."


@dataclass(frozen=True)
class PlannedTurn:
    """A speech or an owner's question that has been made, or is expected."""

    round: int
    seat: int
    tokens: int  # As `cautious_tokens` counts them.


class Order:
    """One kind of thing that can be ordered. Register it in `apps.py`, where the order is that of running."""

    kind: ClassVar[str]  # Its driver's.
    name: ClassVar[str]  # In a sentence, such as "the panel".
    role: ClassVar[str]  # Of each of its models, such as "Judge".
    seconds: ClassVar[int] = 300  # Its share of the hour. One that goes alongside takes none from the fight.
    alongside: ClassVar[bool] = False
    reads_exhibits: ClassVar[bool] = True  # Its models then bound how much of them everyone gets.

    def __init__(self, fight: Fight) -> None:
        self.fight = fight

    def models(self) -> Sequence[UsesModel]:
        """The rows that name its models. There are none if it was not ordered with this fight."""
        raise NotImplementedError

    def waves(self, models: Sequence[Choice], turns: Sequence[PlannedTurn]) -> Iterable[Wave]:
        """The calls that it would still have to make if these were all of the fight's turns."""
        raise NotImplementedError

    def place(self, run: Run) -> None:
        """Take this new run as its own: at Start, and again when the fight is given more rounds."""
        raise NotImplementedError

    def is_needless(self, run: Run) -> bool:
        """Whether, now that the fight has ended, this run would only repeat what an earlier one did."""
        return False

    def choices(self) -> list[Choice]:
        return [choice_for(row, self.fight.owner_id) for row in self.models()]

    def can_be_priced(self) -> bool:
        try:
            return all(choice.facts.price for choice in self.choices())
        except ModelUnavailable:
            return False

    def share(self, turns: Sequence[PlannedTurn]) -> int:
        """Calls that are followed by others will have settled for less than their holds by then."""
        waves = list(self.waves(self.choices(), turns))
        settled = [call.cost for wave in waves[:-WAVES_HELD] for call in wave.calls]
        held = [call.hold for wave in waves[-WAVES_HELD:] for call in wave.calls]
        return sum(cost.nanos or 0 for cost in settled + held)


_kinds: dict[str, type[Order]] = {}


def register(order: type[Order]) -> None:
    _kinds[order.kind] = order


def ordered_with(fight: Fight) -> list[Order]:
    return [order for kind in _kinds.values() if (order := kind(fight)).models()]


def models_of(orders: Iterable[Order]) -> list[UsesModel]:
    return [row for order in orders for row in order.models()]


def roles_and_models(fight: Fight) -> list[tuple[str, UsesModel]]:
    return [(order.role, row) for order in ordered_with(fight) for row in order.models()]


def place(orders: Iterable[Order]) -> None:
    """One that goes alongside may still be at work on earlier rounds, and then keeps its run."""
    for order in orders:
        run = order.fight.run
        going = run.orders.filter(kind=order.kind, alongside=True).exclude(status=Run.Status.FINISHED)
        if not going.select_for_update():
            order.place(commands.order(run, order.kind, 0, order.seconds, alongside=order.alongside))


def unfinished(fight: Fight) -> list[tuple[Order, Run]]:
    runs = Run.objects.filter(ordered_with=fight.run_id, kind__in=_kinds).exclude(status=Run.Status.FINISHED)
    return [(_kinds[run.kind](fight), run) for run in runs]


def set_aside(order: Order, run: Run, turns: Sequence[PlannedTurn]) -> None:
    """The caller holds the lock of the fight's run."""
    if order.can_be_priced():
        share = min(run.committed_nanos + order.share(turns), order.fight.run.budget_nanos)
        Run.objects.filter(pk=run.pk).update(budget_nanos=share)


def stop_if_paused(earlier: Run, is_at_work: str) -> None:
    """Before another of its kind begins. One that is running is not stopped: the new one is refused."""
    with commands.locked(earlier):
        if earlier.is_live:
            raise Conflict("still_running", f"{is_at_work} Wait for it, or stop it.")
        commands.stop(earlier)


def planned_call(model: Choice, reads: int, writes: int, max_tokens: int) -> PlannedCall:
    """One question that is answered in JSON. It `reads` cautious tokens, and probably `writes` so many."""
    max_tokens, room = share_context(model.facts, max_tokens)
    read, thinking = min(reads, room), LIKELY_REASONING_TOKENS if model.facts.reasoning else 0
    hold = Cost.at_worst(model.facts, int(read * HELD_SHARE), max_tokens)
    likely = Usage(int(read * LIKELY_SHARE), min(writes + thinking, max_tokens))
    return PlannedCall(model, likely, hold, (hold.nanos or 0) * TRIES)
