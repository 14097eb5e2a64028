"""A mode decides who speaks and who is scored. It touches neither the database nor the network."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar

from fights.limits import MAX_FIGHTERS
from streams.reasons import Reason

SILENT_FIGHTER = "A fighter would be judged without having spoken. Choose at least 2 rounds."


class Phase(StrEnum):
    OPENING = "opening"
    REBUTTAL = "rebuttal"
    CLOSING = "closing"


@dataclass(frozen=True)
class Scoring:
    """A card that the referee owes after a round. Fighters are named by seat."""

    round: int
    first: int
    second: int
    deciding: bool


@dataclass(frozen=True)
class Verdict:
    winner: int | None = None
    scores: tuple[float, float] | None = None


@dataclass
class Progress:
    """All that a mode may know of a fight."""

    fighter_count: int
    max_rounds: int
    left: dict[int, int] = field(default_factory=dict)  # The round in which a seat left.
    verdicts: dict[Scoring, Verdict] = field(default_factory=dict)
    pressed: dict[int, int] = field(default_factory=dict)  # By round, a seat that must answer a point in it.

    def counted_from(self, number: int) -> tuple[int, int]:
        """A round up to this one, and a seat that spoke in it. The order of speakers goes on from there."""
        return max((each for each in self.pressed.items() if each[0] <= number), default=(1, 0))

    def present(self, number: int) -> list[int]:
        return [seat for seat in range(self.fighter_count) if self.left.get(seat, number + 1) > number]


@dataclass(frozen=True)
class Scene:
    """The part of a fight that a speaker can hear."""

    seats: tuple[int, ...]
    first_round: int = 1


class Mode:
    slug: ClassVar[str]
    name: ClassVar[str]
    summary: ClassVar[str]  # For the form.
    briefing: ClassVar[str]  # For the fighters.
    fighter_counts: ClassVar[range] = range(2, MAX_FIGHTERS + 1)
    usual_count: ClassVar[int] = 3
    has_referee: ClassVar[bool] = False
    seats_a_human: ClassVar[bool] = False
    needs_verdicts: ClassVar[bool] = False  # It cannot go on from an unscored card.
    rounds_label: ClassVar[str] = "Rounds"
    open_position: ClassVar[str] = "Its own choice"  # What a blank position means.
    end_reason: ClassVar[Reason] = Reason.MAX_ROUNDS

    def speakers(self, progress: Progress, number: int) -> list[int]:
        """The seats that speak in this round, all at once."""
        raise NotImplementedError

    def fair_rounds(self, fighter_count: int) -> int:
        """The number of rounds to propose."""
        raise NotImplementedError

    def lap(self, fighter_count: int) -> int:
        """The rounds in which everyone speaks once."""
        return 2

    def total_rounds(self, progress: Progress) -> int:
        return progress.max_rounds

    def scorings(self, progress: Progress, number: int) -> list[Scoring]:
        return []

    def winner(self, progress: Progress) -> int | None:
        """Asked after the last round."""
        return None

    def final_round(self, progress: Progress, latest_round: int) -> int:
        """The round whose deciding card, if it has one, is the verdict on the whole fight."""
        return latest_round

    def can_go_on(self, progress: Progress, number: int) -> bool:
        return len(progress.present(number)) > 1

    def scene(self, progress: Progress, number: int, seat: int) -> Scene:
        return Scene(tuple(range(progress.fighter_count)))

    def scene_rounds(self, progress: Progress, number: int) -> range:
        """Those of the scenes that this round is part of."""
        return range(1, self.total_rounds(progress) + 1)

    def phase(self, progress: Progress, number: int, seat: int) -> Phase:
        """A fighter's only turn is an opening."""
        if not self._speaks_in(progress, range(self.scene_rounds(progress, number).start, number), seat):
            return Phase.OPENING
        return Phase.CLOSING if self.is_last_turn(progress, number, seat) else Phase.REBUTTAL

    def is_last_turn(self, progress: Progress, number: int, seat: int) -> bool:
        return not self._speaks_in(
            progress, range(number + 1, self.scene_rounds(progress, number).stop), seat
        )

    def _speaks_in(self, progress: Progress, rounds: range, seat: int) -> bool:
        return any(seat in self.speakers(progress, number) for number in rounds)

    def open_together(self, seat: int, other: int) -> bool:
        """Whether two in one scene give their openings in the same round."""
        return seat == other

    # What a speaker must do about the others' speeches. `heard` names who has just spoken.

    def first_reply(self, seat: int, heard: str) -> str:
        return f"Then say briefly where the case from {heard} is weakest."

    def rebuttal(self, seat: int, heard: str) -> str:
        return (
            f"Answer any question that {heard} put to you. Take the strongest point that {heard} has just "
            "made, and show exactly where it fails, or grant it. If a point of yours was dodged, say so. "
            f"End by pressing with one hard question that {heard} must answer."
        )

    def last_reply(self, seat: int, heard: str) -> str:
        return "Answer any question that is still open to you."

    def simple_rebuttal(self, seat: int, heard: str, goal: str) -> str:
        """For the smallest models. `goal` begins with "why"."""
        return f"You disagree with {heard}. Explain with one new reason {goal}."

    def rehearse(self, progress: Progress) -> Iterator[tuple[int, list[int], list[Scoring]]]:
        """Each round's number, speakers and cards, supposing that the better seed always wins."""
        for number in range(1, self.total_rounds(progress) + 1):
            scorings = self.scorings(progress, number)
            yield number, self.speakers(progress, number), scorings
            progress.verdicts |= {scoring: Verdict(scoring.first) for scoring in scorings}

    def judges_the_silent(self, fighter_count: int, max_rounds: int) -> bool:
        """Whether a card would score a fighter who has had no turn."""
        heard: set[tuple[Scene, int]] = set()
        progress = Progress(fighter_count, max_rounds)
        for number, speakers, scorings in self.rehearse(progress):
            heard |= {(self.scene(progress, number, seat), seat) for seat in speakers}
            judged = [seat for scoring in scorings for seat in (scoring.first, scoring.second)]
            if any((self.scene(progress, number, seat), seat) not in heard for seat in judged):
                return True
        return False

    def turn_counts(self, fighter_count: int, max_rounds: int) -> list[int]:
        rounds = self.rehearse(Progress(fighter_count, max_rounds))
        turns = Counter(seat for _, speakers, _ in rounds for seat in speakers)
        return [turns[seat] for seat in range(fighter_count)]
