"""A fight's ledger as its readers get it, on a page or in an export."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from django.core.paginator import Page, Paginator
from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Sum, When
from django.template.defaultfilters import pluralize

from common.http import whole_number
from fights.ledger import store
from fights.ledger.fates import UNANSWERED, Fate, Step
from fights.ledger.lanes import Chart, Lane, chart, charts
from fights.limits import MAX_ROUNDS
from fights.models import Claim, Fight, Fighter, Ledger, Question, Turn, TurnReading
from fights.record.speeches import Speech
from fights.record.stances import side_of
from providers.vendors import BUILTIN
from streams.models import Run

LEADING_LANES = 4
LANES_A_PAGE = 40
MEANINGS = {
    Fate.DODGED: "The other side spoke again and did not answer it.",
    Fate.DROPPED: "It was challenged, and its maker spoke again without defending it.",
    Fate.CONCEDED: "The other side accepted it, or its maker withdrew it.",
    Fate.CHALLENGED: "It was challenged, and has not been defended since.",
    Fate.DEFENDED: "It was challenged, and its maker answered last.",
    Fate.UNTESTED: "No opponent has had a turn since it was made.",
    Fate.UNCLEAR: "A turn that would decide it went unread, or the entry for it failed the check.",
}


@dataclass
class Book:
    fight: Fight
    ledger: Ledger

    @cached_property
    def fighters(self) -> list[Fighter]:
        return list(self.fight.fighters.all())

    @property
    def claims(self) -> QuerySet[Claim]:
        return self.ledger.claims.filter(round__lte=self.ledger.rounds_read)

    def lanes_of(self, claims: QuerySet[Claim]) -> list[Lane]:
        read = self.ledger.rounds_read
        return [
            Lane(claim, self.fighters, read, self._side_at(claim.made))
            for claim in store.histories(claims, through=read)
        ]

    @cached_property
    def _stated(self) -> list[Speech]:
        turns = Turn.objects.filter(fight=self.fight).exclude(position="").order_by("round")
        rows = turns.values_list("round", "fighter__seat", "position")
        return [Speech(number, seat, "", position) for number, seat, position in rows]

    def _side_at(self, step: Step) -> str:
        return side_of(self.fighters[step.seat], [each for each in self._stated if each.round <= step.round])

    @cached_property
    def lanes(self) -> list[Lane]:
        """All of them, which in a long fight is too many for a page."""
        return self.lanes_of(self.claims)

    def page(self, number: str | None, fate: str = "") -> tuple[Page[int], list[Chart]]:
        claims = self.claims.filter(fate=fate) if fate else self.claims
        ids = claims.order_by("round", "pk").values_list("pk", flat=True)
        page = Paginator(ids, LANES_A_PAGE).get_page(number)
        return page, charts(self.lanes_of(Claim.objects.filter(pk__in=list(page))))

    @property
    def leading_chart(self) -> Chart:
        """The claims that a reader most wants to know of: those put by the owner, and then dodges."""
        rank = Case(*(When(fate=fate, then=index) for index, fate in enumerate(Fate)))
        was_put = Exists(Question.objects.filter(claim=OuterRef("pk")))
        leading = self.claims.order_by(was_put.desc(), rank, "pk").values_list("pk", flat=True)
        return chart(self.lanes_of(Claim.objects.filter(pk__in=list(leading[:LEADING_LANES]))))

    @property
    def latest_dodge(self) -> Lane | None:
        """Of the round that was read last."""
        fresh = (
            self.claims.filter(fate__in=UNANSWERED, moved_in=self.ledger.rounds_read).order_by("pk").last()
        )
        lanes = self.lanes_of(Claim.objects.filter(pk=fresh.pk)) if fresh else []
        return next((lane for lane in lanes if lane.claim.dodgers and not lane.awaited), None)

    @property
    def version(self) -> str:
        """It changes when a mark in the margin may have."""
        presses = self.fight.questions.exclude(claim=None).count()
        return f"{self.ledger.pk}-{self.ledger.rounds_read}-{presses}"

    def rounds_changed_since(self, version: str) -> set[int] | None:
        """Those whose marks may have changed. None if they all may."""
        ledger_id, _, rest = version.partition("-")
        read = whole_number(rest.partition("-")[0], MAX_ROUNDS)
        if ledger_id != str(self.ledger.pk) or read is None:
            return None
        changed = self.claims.filter(Q(moved_in__gte=read) | Q(questions__round__gt=read))
        return set(changed.values_list("round", flat=True).distinct())

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(dict(self.claims.values_list("fate").annotate(Count("pk")).order_by()))

    @property
    def size(self) -> int:
        return self.counts.total()

    @property
    def fates(self) -> list[tuple[Fate, int, str]]:
        counts = self.counts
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
        unread = "were not read" if self.ledger.run.status == Run.Status.FINISHED else "are still to be read"
        note = f"It shows how things stood after round {self.ledger.rounds_read}; later rounds {unread}."
        return note if self.is_partial else ""

    @property
    def caveats(self) -> Iterator[str]:
        discarded, unread, cut = (self.faults[name] for name in ("discarded", "unread", "cut"))
        if self.ledger.vendor == BUILTIN:
            yield "That is a very small model, so expect most of its marks to be wrong."
        yield "Every quote was checked against the transcript."
        if discarded:
            yield f"{discarded} entr{pluralize(discarded, 'y was,ies were')} discarded for failing the check."
        if unread:
            yield f"The model gave no usable answer for {unread} turn{pluralize(unread)}."
        if self.counts[Fate.UNCLEAR] and self.ledger.readings.filter(was_crowded=True).exists():
            yield "Some turns had more open claims than fit in one call to a model of its size."
        if cut:
            yield f"{cut} turn{pluralize(cut, ' was,s were')} too long for it to read in full."

    @property
    def settled(self) -> int:
        """How many of its claims have a fate."""
        return self.size - self.counts[Fate.UNCLEAR]

    @property
    def flaws(self) -> int:
        return self.faults["discarded"] + self.faults["cut"] + self.counts[Fate.UNCLEAR]

    def is_worse_than(self, other: "Book") -> bool:
        """By what can be counted. Two good readings differ in how many claims they find, but not by half."""
        if self.settled and not other.settled:
            return False
        is_weaker = self.ledger.vendor == BUILTIN and other.ledger.vendor != BUILTIN
        did_less = (self.faults["read"], -self.flaws) < (other.faults["read"], -other.flaws)
        return is_weaker or did_less or 2 * self.settled <= other.settled > 0


def readable(fight: Fight) -> QuerySet[Ledger]:
    """Those that have read something. One that is made afterwards is kept back until it has ended."""
    ledgers = fight.ledgers.filter(rounds_read__gt=0).select_related("run")
    return ledgers.exclude(run__status__in=Run.LIVE, run__alongside=False)


def current_ledger(fight: Fight) -> Ledger | None:
    """The one that is reading, or that last was."""
    return fight.ledgers.select_related("run").order_by("run__created_at").last()


def book_of(fight: Fight) -> Book | None:
    """From the owner's choice on, each ledger takes the place of the one before unless it is worse."""
    shown = None
    for ledger in readable(fight).filter(passed_over=False):
        book = Book(fight, ledger)
        if shown is None or not book.is_worse_than(shown):
            shown = book
    return shown
