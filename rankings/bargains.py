"""Is the cheap one good enough?"""

from collections.abc import Sequence
from dataclasses import dataclass

from rankings.standings import Row, chance

GOOD_ENOUGH = 0.35  # The least chance of being preferred to the leader.
MOST_SHOWN = 4


@dataclass(frozen=True)
class Bargain:
    """A model that costs less than the leader. The chances, in percent, are of being preferred to it."""

    row: Row
    cost_percent: float
    least: float
    likely: float
    most: float

    @property
    def verdict(self) -> str:
        if self.row.all_bad > self.row.contests:  # Even if the leader mostly fails too.
            return "bad"
        if self.row.provisional:
            return "unsure"
        if self.least >= 100 * GOOD_ENOUGH:
            return "good"
        return "behind" if self.most < 50 else "unsure"


def bargains(rows: Sequence[Row]) -> list[Bargain]:
    """Those that no better-rated model undercuts, the most expensive first."""
    if not rows or not (leader := rows[0]).cost_nanos:
        return []
    found, cheapest = [], leader.cost_nanos
    for row in rows[1:]:
        if row.connected and row.cost_nanos is not None and row.cost_nanos < cheapest:
            cheapest, lead = row.cost_nanos, row.rating - leader.rating
            chances = (100 * chance(lead + side * row.margin_to_leader) for side in (-1, 0, 1))
            found.append(Bargain(row, 100 * cheapest / leader.cost_nanos, *chances))
    return found[:MOST_SHOWN]
