"""A claim as it is drawn: a lane across the rounds, with a mark for each turn that touched it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from django.utils.text import get_text_list

from fights.ledger.fates import UNMARKED, ClaimHistory, Fate, Kind, Step
from fights.models import Fighter

ROUNDS_IN_A_CHART = 8
MOST_LABELS = 10
MARKS_IN_A_ROUND = 3
MARK_SPACING = 15  # Pixels.
MOST_SPOKEN, MOST_SILENT, MOST_NAMED = 4, 2, 3
SEQUELS: dict[Kind | None, str] = {
    Kind.ATTACKS: ", who then challenged it",
    Kind.DEFENDS: ", who then defended it",
    Kind.CONCEDES: ", who then conceded",
    Kind.IGNORES: ", who still did not answer",
}
VERBS = {
    Kind.MAKES: "claims",
    Kind.ATTACKS: "challenges it",
    Kind.DEFENDS: "defends it",
    Kind.CONCEDES: "concedes",
    Kind.IGNORES: "moves on instead",
}
SHAPES = {
    "makes": "Claim",
    "attacks": "Challenge",
    "defends": "Defence",
    "concedes": "Concession",
    "swerves": "Dodge",
    "lets-go": "Drop",
}


@dataclass(frozen=True)
class Entry:
    step: Step
    fighter: Fighter
    shape: str
    was_pressed: bool = False  # The owner had just put the claim to this speaker.

    @property
    def verb(self) -> str:
        if not self.was_pressed:
            return VERBS[self.step.kind]
        return "was asked, and " + ("still moves on" if self.is_silence else VERBS[self.step.kind])

    @property
    def label(self) -> str:
        return f"Round {self.step.round}: {self.fighter.name} {self.verb}"

    @property
    def is_silence(self) -> bool:
        return self.step.kind == Kind.IGNORES

    @property
    def place(self) -> str:
        """After the address of its fight."""
        return f"?round={self.step.round}#round-{self.step.round}"


@dataclass
class Lane:
    claim: ClaimHistory
    fighters: Sequence[Fighter]
    rounds_read: int
    side: str  # Its maker's, when it was made.

    @cached_property
    def entries(self) -> list[Entry]:
        """All that was said about the claim, and each speaker's first silence in a row."""
        made = self.claim.made
        silent: set[int] = set()
        entries = [Entry(made, self.fighters[made.seat], made.kind)]
        owed_by_maker = False
        for step in self.claim.later:
            is_maker, shape = step.seat == made.seat, str(step.kind)
            was_pressed = (step.round, step.seat) in self.claim.presses
            if step.kind == Kind.UNREAD:
                continue
            if step.kind != Kind.IGNORES:
                silent, owed_by_maker = set(), step.kind == Kind.ATTACKS
            elif not was_pressed and (step.seat in silent or is_maker != owed_by_maker):
                continue
            else:
                silent.add(step.seat)
                shape = "lets-go" if is_maker else "swerves"
            entries.append(Entry(step, self.fighters[step.seat], shape, was_pressed))
        return entries

    @cached_property
    def exchange(self) -> list[Entry]:
        """The few entries after the claim that decided its fate."""
        later = self.entries[1:]
        spoken = [each for each in later if not each.is_silence or each.was_pressed][-MOST_SPOKEN:]
        silent = [each for each in later if each not in spoken and each.is_silence][-MOST_SILENT:]
        return [each for each in later if each in spoken or each in silent]

    @property
    def left_out(self) -> int:
        return len(self.entries) - 1 - len(self.exchange)

    @property
    def fate(self) -> Fate:
        return self.claim.fate

    @property
    def maker(self) -> Fighter:
        return self.entries[0].fighter

    @property
    def place(self) -> str:
        """After the address of its fight."""
        if self.fate in UNMARKED:
            return self.entries[0].place
        return f"?round={self.claim.made.round}#point-{self.claim.id}"

    @property
    def outcome(self) -> str:
        """Completes the fate's name."""
        match self.fate:
            case Fate.DODGED | Fate.DROPPED:
                names = [self.fighters[seat].name for seat in self.claim.dodgers]
                return (
                    f"by {len(names)} fighters"
                    if len(names) > MOST_NAMED
                    else f"by {get_text_list(names, 'and')}"
                )
            case Fate.CONCEDED | Fate.CHALLENGED | Fate.DEFENDED:
                return f"by {self.fighters[self.claim.last_word.seat].name}"
            case Fate.UNTESTED:
                return "as no opponent spoke after it"
        return "as a turn went unread"

    @property
    def awaited(self) -> list[tuple[int, Fighter]]:
        """Who has been asked to answer, in a round that is not read yet."""
        presses = self.claim.presses
        return [(number, self.fighters[seat]) for number, seat in presses if number > self.rounds_read]

    @property
    def yet_to_be_pressed(self) -> list[Fighter]:
        asked = [fighter for _, fighter in self.awaited]
        return [self.fighters[seat] for seat in self.claim.dodgers if self.fighters[seat] not in asked]

    @property
    def sequels(self) -> list[str]:
        """What came of the owner's putting it to a fighter: the latest for each."""
        steps = {(step.round, step.seat): step.kind for step in self.claim.later}
        said = {}
        for number, seat in self.claim.presses:
            name = self.fighters[seat].name
            if number > self.rounds_read:
                said[seat] = f"Put to {name} for round {number}."
            else:
                said[seat] = f"Put to {name} in round {number}{SEQUELS.get(steps.get((number, seat)), '')}."
        return list(said.values())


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
    def sides(self) -> list[tuple[Fighter, str, list[Track]]]:
        """In a bracket a fighter may have several."""
        tracks = defaultdict(list)
        for lane in sorted(self.lanes, key=lambda lane: lane.maker.seat):
            tracks[lane.maker, lane.side].append(self._track(lane))
        return [(maker, side, each) for (maker, side), each in tracks.items()]

    def _track(self, lane: Lane) -> Track:
        marks = []
        for number, entries in groupby([lane.entries[0], *lane.exchange], lambda entry: entry.step.round):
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
