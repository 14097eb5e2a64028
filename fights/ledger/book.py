"""A fight's ledger as its readers get it, on a page or in an export."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Q, Sum

from fights.ledger import highlights, store
from fights.ledger.fates import Fate
from fights.ledger.lanes import Chart, Lane, chart, charts
from fights.models import Attempt, Fight, Ledger, TurnReading
from streams.models import Run

LEADING_LANES = 4
MEANINGS = {
    Fate.DODGED: "The other side spoke again and never took it up.",
    Fate.DROPPED: "It was attacked, and its maker spoke again without defending it.",
    Fate.CONCEDED: "The other side granted it, or its maker withdrew it.",
    Fate.ANSWERED: "An attack on it had the last word.",
    Fate.HELD: "Its maker had the last word on it.",
    Fate.UNCLEAR: "The model gave nothing checkable for a turn that would decide it.",
}


@dataclass
class Book:
    fight: Fight
    ledger: Ledger

    @cached_property
    def lanes(self) -> list[Lane]:
        fighters = list(self.fight.fighters.all())
        claims = store.claims_of(self.ledger, through=self.ledger.rounds_read)
        return [Lane(number, claim, fighters) for number, claim in enumerate(claims, 1)]

    @property
    def charts(self) -> list[Chart]:
        return charts(self.lanes)

    @property
    def leading_chart(self) -> Chart:
        """The claims that a reader most wants to know of: dodges first."""
        leading = sorted(self.lanes, key=lambda lane: list(Fate).index(lane.fate))[:LEADING_LANES]
        return chart(sorted(leading, key=lambda lane: lane.number))

    @property
    def fates(self) -> list[tuple[Fate, int, str]]:
        counts = Counter(lane.fate for lane in self.lanes)
        return [(fate, counts[fate], MEANINGS[fate]) for fate in Fate if counts[fate] or fate != Fate.UNCLEAR]

    @cached_property
    def faults(self) -> dict[str, int]:
        """How many entries were discarded, and how many turns went unread or were cut."""
        counts = self.ledger.readings.exclude(result="").aggregate(
            discarded=Sum("discarded", default=0),
            tried=Count("attempt", distinct=True),
            read=Count("attempt", filter=Q(result=TurnReading.Result.READ)),
            cut=Count("attempt", filter=Q(result=TurnReading.Result.READ, shortened=True)),
        )
        return counts | {"unread": counts["tried"] - counts["read"]}

    @cached_property
    def is_partial(self) -> bool:
        return store.spoken_turns(self.fight).filter(turn__round__gt=self.ledger.rounds_read).exists()

    @property
    def marked_turns(self) -> list[tuple[Attempt, list[highlights.Stretch]]]:
        turns = store.spoken_turns(self.fight).filter(turn__round__lte=self.ledger.rounds_read)
        return highlights.marked_turns(turns, self.lanes)


def book_of(fight: Fight) -> Book | None:
    """The latest of the ledgers that read furthest. One being drawn up does not yet replace another."""
    ended = fight.ledgers.filter(rounds_read__gt=0).exclude(run__status__in=Run.LIVE)
    ledger = ended.select_related("run").order_by("rounds_read", "pk").last()
    return Book(fight, ledger) if ledger else None
