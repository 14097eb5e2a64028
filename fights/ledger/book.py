"""A fight's ledger as its readers get it, on a page or in an export."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Q, QuerySet, Sum
from django.template.defaultfilters import pluralize

from fights.ledger import highlights, store
from fights.ledger.fates import Fate
from fights.ledger.lanes import Chart, Lane, chart, charts
from fights.models import Attempt, Fight, Ledger, TurnReading
from providers.vendors import BUILTIN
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
    def partial_note(self) -> str:
        note = f"It shows how things stood after round {self.ledger.rounds_read}; later rounds were not read."
        return note if self.is_partial else ""

    @property
    def caveats(self) -> Iterator[str]:
        discarded, unread, cut = (self.faults[name] for name in ("discarded", "unread", "cut"))
        if self.ledger.vendor == BUILTIN:
            yield "That is a very small model, so expect most fates to be wrong."
        yield (
            f"Every quote was checked against the transcript, and {discarded or 'no'} "
            f"entr{pluralize(discarded, 'y was,ies were')} discarded "
            "for a missing quote or an impossible order."
        )
        if unread:
            yield f"The model gave no usable answer for {unread} turn{pluralize(unread)}."
        if cut:
            yield f"{cut} turn{pluralize(cut, ' was,s were')} too long for it to read in full."

    @property
    def marked_turns(self) -> list[tuple[Attempt, list[highlights.Stretch]]]:
        turns = store.spoken_turns(self.fight).filter(turn__round__lte=self.ledger.rounds_read)
        return highlights.marked_turns(turns, self.lanes)

    @property
    def settled(self) -> int:
        """How many of its claims have a fate."""
        return sum(lane.fate != Fate.UNCLEAR for lane in self.lanes)

    @property
    def flaws(self) -> int:
        return self.faults["discarded"] + self.faults["cut"] + len(self.lanes) - self.settled

    def is_worse_than(self, other: "Book") -> bool:
        """By what can be counted. Two good readings differ in how many claims they find, but not by half."""
        if self.settled and not other.settled:
            return False
        is_weaker = self.ledger.vendor == BUILTIN and other.ledger.vendor != BUILTIN
        did_less = (self.faults["read"], -self.flaws) < (other.faults["read"], -other.flaws)
        return is_weaker or did_less or 2 * self.settled <= other.settled > 0


def readable(fight: Fight) -> QuerySet[Ledger]:
    """Those that have read something, and are not being drawn up."""
    return fight.ledgers.filter(rounds_read__gt=0).exclude(run__status__in=Run.LIVE).select_related("run")


def book_of(fight: Fight) -> Book | None:
    """From the owner's choice on, each ledger takes the place of the one before unless it is worse."""
    shown = None
    for ledger in readable(fight).filter(passed_over=False):
        book = Book(fight, ledger)
        if shown is None or not book.is_worse_than(shown):
            shown = book
    return shown
