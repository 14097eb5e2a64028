"""A fitted leaderboard, as it is stored and shown."""

import math
from dataclasses import dataclass, field
from typing import Any

from rankings.contests import Contests
from rankings.entrants import Entrant
from streams.speed import Speed

CENTRE = 1000
POINTS = 400 / math.log(10)  # As in Elo, 400 points are odds of ten to one.
Z_95 = 1.959964
ENOUGH_CONTESTS = 10


@dataclass
class Row:
    model: str
    rating: float
    margin: float  # Half of the 95% interval.
    contests: int
    connected: bool
    rank: int | None = None
    margin_to_leader: float = 0  # The same, for the gap between its rating and the first row's.

    # On a user's own leaderboard, where `model` is the entrant in full
    entrant: Entrant = field(default=Entrant("", ""))
    checks: int = 0  # Among its contests.
    all_bad: int = 0  # Not among them: no answer was right or preferred.
    cost_nanos: int | None = None
    speed: Speed = field(default_factory=Speed)
    records: dict[str, list[int]] = field(default_factory=dict)  # Wins, losses and ties, by rival.

    @property
    def low(self) -> float:
        return self.rating - self.margin

    @property
    def high(self) -> float:
        return self.rating + self.margin

    @property
    def picks(self) -> int:
        return self.contests - self.checks

    @property
    def record(self) -> list[int]:
        return [sum(counts) for counts in zip([0, 0, 0], *self.records.values(), strict=True)]

    @property
    def provisional(self) -> bool:
        return self.contests < ENOUGH_CONTESTS or not self.connected


@dataclass
class Standings:
    rows: list[Row] = field(default_factory=list)
    contests: int = 0
    votes: int = 0
    checks: int = 0  # Among the contests.

    @property
    def picks(self) -> int:
        return self.contests - self.checks

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Standings":
        rows = [
            Row(**row | {"entrant": Entrant(**row["entrant"]), "speed": Speed(**row["speed"])})
            for row in stored.get("rows", [])
        ]
        return cls(rows, *(stored.get(name, 0) for name in ("contests", "votes", "checks")))


def rate(tally: Contests) -> Standings:
    """Provisional models come last and have no rank, however high they are rated."""
    if not tally.total:
        return Standings()
    from rankings.bradley_terry import fit  # Only here, so that an idle site does not load numpy.

    fitted, connected = fit(tally.wins), tally.main_group()
    rows = [
        Row(
            model=name,
            rating=round(CENTRE + POINTS * float(fitted.strengths[place]), 3),
            margin=Z_95 * POINTS * fitted.error(place),
            contests=tally.contests[name],
            connected=name in connected,
        )
        for place, name in enumerate(fitted.names)
    ]
    places = {name: place for place, name in enumerate(fitted.names)}
    rows.sort(key=lambda row: (row.provisional, not row.connected, -row.rating, row.model))
    ranks: dict[float, int] = {}  # Equal ratings share a rank.
    for number, row in enumerate(rows, 1):
        row.rank = None if row.provisional else ranks.setdefault(row.rating, number)
        row.margin_to_leader = Z_95 * POINTS * fitted.error_between(places[row.model], places[rows[0].model])
    return Standings(rows, tally.total)


def chance(lead: float) -> float:
    """Of winning, for a model that is rated this many points higher."""
    return 1 / (1 + math.exp(-lead / POINTS))
