"""How far a set's judge can be trusted: against itself, against the owner, and in what it favours."""

from dataclasses import dataclass

from arena.promptsets.counts import Counts
from judging.intervals import is_clear_lead, wilson

STEADY = 0.75  # A judge that holds to fewer verdicts than this makes ties of real differences.


@dataclass(frozen=True)
class Leaning:
    """Of the verdicts that had a winner, how many went to the answer with some trait."""

    trait: str
    judges: int
    judges_total: int
    owners: int
    owners_total: int
    is_bias: bool

    @property
    def percent(self) -> float:
        return 100 * self.judges / self.judges_total


class Audit:
    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self.judged, self.consistent, self.checked, self.agreed, self.opposed = (
            counts.of("judge", name) for name in ("judged", "consistent", "checked", "agreed", "opposed")
        )
        self.failed = counts.of("failed_readings")
        self.reads_pairs = counts.of("readings") > self.judged

    @property
    def is_steady(self) -> bool:
        return self.consistent >= STEADY * self.judged

    @property
    def is_contradicted(self) -> bool:
        """Where both it and the owner chose, they were at odds more often than a coin would be."""
        return is_clear_lead(self.opposed, self.agreed)

    @property
    def is_poor(self) -> bool:
        """It is as good as certain that it agrees with the owner less than half the time."""
        return bool(self.checked) and wilson({1.0: self.agreed, 0.0: self.checked - self.agreed}).high < 0.5

    @property
    def leanings(self) -> list[Leaning]:
        first, second = (self._counts.of("chose", place) for place in ("first", "second"))
        is_placed = is_clear_lead(max(first, second), min(first, second))
        place = "first" if first >= second else "second"
        found = [Leaning(f"the answer shown {place}", max(first, second), first + second, 0, 0, is_placed)]
        found += [
            self._leaning("longer", "the longer answer"),
            self._leaning("kin", "its own maker's answer"),
        ]
        return [each for each in found if each.judges_total]

    def _leaning(self, word: str, trait: str) -> Leaning:
        """Such answers may really be better, so it is a bias only if it leans further than the owner."""
        judges, owners, apart = (
            [self._counts.of(word, whose, side) for side in ("for", "against")]
            for whose in ("judge", "owner", "apart")
        )
        return Leaning(
            trait, judges[0], sum(judges), owners[0], sum(owners), is_clear_lead(apart[0], apart[1])
        )
