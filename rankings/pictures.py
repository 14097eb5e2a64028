"""Lays out the leaderboards' pictures. Places are percentages, so that labels keep their size on a phone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rankings.standings import CENTRE, Row

MOST_PLOTTED = 12
MOST_HEAD_TO_HEAD = 8
FREE_X, CHEAPEST_X, COSTLIEST_X = 4, 20, 96


class RatingAxis:
    """From 0 to 100, wide enough for every interval."""

    def __init__(self, rows: Sequence[Row]) -> None:
        low, high = min(CENTRE, *(row.low for row in rows)), max(CENTRE, *(row.high for row in rows))
        steps = (times * 10**power for power in range(1, 6) for times in (1, 2, 5))
        step = next(step for step in steps if step * 5 >= high - low)
        margin = (high - low) * 0.03 + 1
        self.low, self.high = low - margin, high + margin
        first = math.ceil(self.low / step) * step
        self.ticks = [(self.place(rating), rating) for rating in range(first, int(self.high) + 1, step)]

    def place(self, rating: float) -> float:
        return round(100 * (rating - self.low) / (self.high - self.low), 2)

    def interval(self, row: Row) -> tuple[float, float, float]:
        return self.place(row.low), self.place(row.rating), self.place(row.high)


@dataclass(frozen=True)
class Point:
    row: Row
    number: int
    x: float
    y: float
    top: float
    bottom: float

    @property
    def hue(self) -> int:
        return self.number - 1


@dataclass(frozen=True)
class Plot:
    points: list[Point]
    costs: list[tuple[float, int]]  # x, and the nano-dollars there
    ratings: list[tuple[float, int]]  # y, and the rating there


def cost_plot(rows: Sequence[Row]) -> Plot | None:
    """Cost runs on a log scale, with a lane of its own for what is free."""
    priced = [row for row in rows if row.cost_nanos is not None and row.connected][:MOST_PLOTTED]
    powers = [math.log10(row.cost_nanos) for row in priced if row.cost_nanos]
    if len(priced) < 2 or not powers:
        return None
    least, most = math.floor(min(powers)), math.floor(max(powers)) + 1
    has_free = len(powers) < len(priced)
    left = CHEAPEST_X if has_free else FREE_X

    def across(nanos: int | None) -> float:
        if not nanos:
            return FREE_X
        return round(left + (COSTLIEST_X - left) * (math.log10(nanos) - least) / (most - least), 2)

    axis = RatingAxis(priced)
    points: list[Point] = []
    for number, row in enumerate(priced, 1):
        bottom, y, top = (round(100 - place, 2) for place in axis.interval(row))
        x = across(row.cost_nanos)
        while any(abs(x - other.x) < 3 and abs(y - other.y) < 6 for other in points):
            x += 3  # Or one marker would hide another.
        points.append(Point(row, number, x, y, top, bottom))
    decades = [10**power for power in range(least, most + 1, math.ceil((most - least) / 3))]
    costs = [(across(nanos), nanos) for nanos in [0] * has_free + decades]
    return Plot(points, costs, [(round(100 - place, 2), rating) for place, rating in axis.ticks])


def head_to_head(rows: Sequence[Row]) -> list[tuple[Row, list[list[int] | None]]]:
    """Each of the first models, with its record against each of them."""
    shown = rows[:MOST_HEAD_TO_HEAD]
    return [(row, [row.records.get(rival.model) for rival in shown]) for row in shown]
