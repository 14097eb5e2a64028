"""How two entrants compare, row by row, and how sure that is."""

import math
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from arena.promptsets.counts import Counts
from judging import intervals
from judging.intervals import Checked, Estimate, Rate, Scores, is_clear_lead

ENOUGH_CHECKED = 30  # With fewer of the owner's verdicts, a rate is the judge's opinion.


class Basis(StrEnum):
    DIRECT = "direct"  # On keys and the owner's verdicts alone.
    CORRECTED = "corrected"  # On the judge's, corrected by the owner's sample.
    OPINION = "opinion"  # On the judge's alone.


def judged_estimate(checked: Checked, unchecked: Scores) -> tuple[Estimate, Basis]:
    if sum(checked.values()) >= ENOUGH_CHECKED:
        return intervals.corrected(checked, unchecked), Basis.CORRECTED
    own: Counter[float] = Counter()
    for (_, owners), count in checked.items():
        own[owners] += count
    return intervals.opinion(own, unchecked), Basis.OPINION if unchecked else Basis.DIRECT


@dataclass(frozen=True)
class Duel:
    """Of the first against the second."""

    first: int
    second: int
    scores: Counter[float]  # Its share of each row.
    in_doubt: int  # Rows that the second could have won, for all that is known.
    doubt: float  # The same as a share of the result.
    estimate: Estimate | None
    basis: Basis
    comparisons: int

    @classmethod
    def of(cls, counts: Counts, first: int, second: int, comparisons: int) -> "Duel":
        pair = sorted([first, second])
        keyed, own = counts.scores("checked", *pair), counts.scores("own", *pair)
        checked, unchecked = counts.judged("judged", *pair)
        if first > second:
            keyed, own, unchecked = (
                Counter({1 - score: n for score, n in each.items()}) for each in (keyed, own, unchecked)
            )
            checked = Counter({(1 - judges, 1 - owners): n for (judges, owners), n in checked.items()})
        keyed_doubt, open_doubt = (counts.of(word, first, second) for word in ("checked_doubt", "open_doubt"))
        open_rows, read = counts.of("open", *pair), checked.total() + unchecked.total()
        if not counts.of("readings") or not read or own.total() >= max(open_rows, read):
            if counts.of(
                "walkovers"
            ):  # They come in first, and are no fair sample of the rows still to be judged.
                open_doubt += counts.of("never_judged")
            elif counts.of("never_judged"):  # The owner judges a part, so only a part could have mattered.
                open_doubt = math.ceil(open_doubt * own.total() / max(open_rows, 1))
            scores, in_doubt = keyed + own, keyed_doubt + open_doubt
            estimate = intervals.paired(scores) if scores else None
            doubt = in_doubt / max(in_doubt + scores.total(), 1)
            return cls(first, second, scores, in_doubt, doubt, estimate, Basis.DIRECT, comparisons)
        judged, basis = judged_estimate(checked, unchecked)
        open_rows, open_doubt = max(open_rows, read), open_doubt + counts.of("unjudged", *pair)
        parts = [(judged, open_rows), *([(intervals.paired(keyed), keyed.total())] if keyed else [])]
        doubt = (open_rows * open_doubt / (open_doubt + read) + keyed_doubt) / (
            open_rows + keyed.total() + keyed_doubt
        )
        scores = keyed + unchecked
        for (_, owners), count in checked.items():
            scores[owners] += count
        return cls(
            first, second, scores, keyed_doubt + open_doubt, doubt, intervals.blend(parts), basis, comparisons
        )

    @property
    def wins(self) -> int:
        return sum(count for score, count in self.scores.items() if score > 0.5)

    @property
    def losses(self) -> int:
        return sum(count for score, count in self.scores.items() if score < 0.5)

    @property
    def ties(self) -> int:
        return self.scores[0.5]

    @property
    def compared(self) -> int:
        return self.scores.total()

    @property
    def rate(self) -> Rate | None:
        return self.estimate.rate() if self.estimate else None

    @property
    def lead(self) -> Rate | None:
        """In points: of 100 prompts, how many more it wins than it loses. With keys, the gap in accuracy."""
        return Rate(*(200 * each - 100 for each in vars(self.rate).values())) if self.rate else None

    @property
    def looks_clear(self) -> bool:
        return self._leads(0, 0)

    @property
    def is_clear(self) -> bool:
        """Even if every row in doubt had gone against it."""
        return self._leads(self.in_doubt, self.doubt)

    @property
    def most_behind(self) -> float:
        """In points, at the low end of its interval and with every row in doubt lost."""
        return (
            100 - 200 * self.estimate.rate(self.comparisons).low * (1 - self.doubt) if self.estimate else 100
        )

    def _leads(self, in_doubt: int, doubt: float) -> bool:
        if not self.estimate or self.estimate.rate(self.comparisons).low * (1 - doubt) <= 0.5:
            return False
        return self.basis == Basis.CORRECTED or is_clear_lead(
            self.wins, self.losses + in_doubt, self.comparisons
        )
