"""A claim as it is drawn: a lane across the rounds, with a mark for each turn that touched it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from django.utils.text import get_text_list

from fights.ledger.fates import ClaimHistory, Fate, Kind, Step
from fights.models import Fighter

ROUNDS_IN_A_CHART = 8
MOST_LABELS = 10
MARKS_IN_A_ROUND = 3
MARK_SPACING = 15  # Pixels.
VERBS = {
    Kind.MAKES: "claims",
    Kind.ATTACKS: "attacks",
    Kind.DEFENDS: "defends it",
    Kind.CONCEDES: "concedes",
    Kind.IGNORES: "moves on instead",
}
SHAPES = {
    "makes": "Claim",
    "attacks": "Attack",
    "defends": "Defence",
    "concedes": "Concession",
    "swerves": "Sidestep",
    "lets-go": "Left undefended",
}


@dataclass(frozen=True)
class Entry:
    step: Step
    fighter: Fighter
    shape: str

    @property
    def label(self) -> str:
        return f"Round {self.step.round}: {self.fighter.name} {VERBS[self.step.kind]}"

    @property
    def anchor(self) -> str:
        return f"words-{self.step.turn_id}-{self.step.quote.start}"


@dataclass
class Lane:
    number: int
    claim: ClaimHistory
    fighters: Sequence[Fighter]

    @cached_property
    def entries(self) -> list[Entry]:
        """All that was said about the claim, and each speaker's first silence in a row."""
        made = self.claim.made
        silent: set[int] = set()
        entries = [Entry(made, self.fighters[made.seat], made.kind)]
        owed_by_maker = False
        for step in self.claim.later:
            is_maker, shape = step.seat == made.seat, str(step.kind)
            if step.kind == Kind.UNREAD:
                continue
            if step.kind != Kind.IGNORES:
                silent, owed_by_maker = set(), step.kind == Kind.ATTACKS
            elif step.seat in silent or is_maker != owed_by_maker:
                continue
            else:
                silent.add(step.seat)
                shape = "lets-go" if is_maker else "swerves"
            entries.append(Entry(step, self.fighters[step.seat], shape))
        return entries

    @cached_property
    def fate(self) -> Fate:
        return self.claim.fate

    @property
    def maker(self) -> Fighter:
        return self.entries[0].fighter

    @property
    def outcome(self) -> str:
        """Completes the fate's name."""
        last = self.claim.last_word
        match self.fate:
            case Fate.DODGED | Fate.DROPPED:
                seats = sorted({step.seat for step in self.claim.silences})
                return f"by {get_text_list([self.fighters[seat].name for seat in seats], 'and')}"
            case Fate.CONCEDED | Fate.ANSWERED:
                return f"by {self.fighters[last.seat].name}"
            case Fate.HELD:
                return "under attack" if last.kind == Kind.DEFENDS else "as the last word"
        return "as a turn went unread"


@dataclass(frozen=True)
class Track:
    """Places are in per cent of the chart's width, so that it fits any screen without scaling its marks."""

    lane: Lane
    start: float
    turning: float  # Where the last word was said, and the line takes on the fate.
    marks: list[tuple[Entry, float, int]]  # Each with a nudge in pixels, when a round has several.


@dataclass(frozen=True)
class Chart:
    first_round: int
    last_round: int
    lanes: Sequence[Lane]

    def place(self, number: int) -> float:
        return round(100 * (number - self.first_round + 0.5) / (self.last_round - self.first_round + 1), 2)

    @cached_property
    def ticks(self) -> list[tuple[int, float]]:
        every = (self.last_round - self.first_round) // MOST_LABELS + 1
        return [(each, self.place(each)) for each in range(self.first_round, self.last_round + 1, every)]

    @property
    def sides(self) -> list[tuple[Fighter, list[Track]]]:
        by_seat = sorted(self.lanes, key=lambda lane: lane.maker.seat)
        return [(maker, [*map(self._track, lanes)]) for maker, lanes in groupby(by_seat, lambda x: x.maker)]

    def _track(self, lane: Lane) -> Track:
        marks = []
        for number, entries in groupby(lane.entries, lambda entry: entry.step.round):
            shown = sorted(entries, key=lambda entry: entry.step.kind == Kind.IGNORES)[:MARKS_IN_A_ROUND]
            for index, entry in enumerate(shown):
                marks.append(
                    (entry, self.place(number), round((index - (len(shown) - 1) / 2) * MARK_SPACING))
                )
        return Track(lane, self.place(lane.claim.made.round), self.place(lane.claim.last_word.round), marks)


def chart(lanes: Sequence[Lane]) -> Chart:
    rounds = [entry.step.round for lane in lanes for entry in lane.entries]
    return Chart(min(rounds), max(rounds), lanes)


def charts(lanes: Sequence[Lane]) -> list[Chart]:
    """A long fight gets several, each for the claims made in a few rounds."""
    groups = defaultdict(list)
    for lane in lanes:
        groups[(lane.claim.made.round - 1) // ROUNDS_IN_A_CHART].append(lane)
    return [chart(group) for group in groups.values()]
