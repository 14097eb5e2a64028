"""A user's own leaderboards, from their picks in the arena."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import permutations
from statistics import mean, median

from accounts.models import User
from arena.comparisons.picks import Pick, picks_of
from providers.catalogue.identity import model_name
from rankings.contests import Contests
from rankings.standings import Standings, rate
from streams.models import Reply

WON, LOST, TIED = range(3)


def standings(user: User) -> dict[str, Standings]:
    every, blind = Scorebook(), Scorebook()
    for pick in picks_of(user):
        every.add(pick)
        if pick.blind:
            blind.add(pick)
    return {"all": every.standings(), "blind": blind.standings()}


class Scorebook:
    def __init__(self) -> None:
        self.tally = Contests()
        self.records: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
        self.figures: dict[str, list[tuple[int | None, int | None, float | None]]] = defaultdict(list)

    def add(self, pick: Pick) -> None:
        """A pick of “all bad” prefers none of them, so it is a tie."""
        entrants = [(model_name(reply.model_id), int(reply == pick.winner)) for reply in pick.replies]
        if not self.tally.add(entrants, draws=int(pick.winner is None)):
            return
        winner = model_name(pick.winner.model_id) if pick.winner else None
        for model, rival in permutations({model for model, _ in entrants}, 2):
            if winner in (None, model, rival):
                self.records[model][rival][TIED if winner is None else WON if winner == model else LOST] += 1
        for reply in pick.replies:
            # An answer that was cut short would look cheaper than its model is, unless that is free.
            cost = reply.cost_nanos if reply.status == Reply.Status.DONE or not reply.cost_nanos else None
            self.figures[model_name(reply.model_id)].append(
                (cost, reply.first_token_ms, reply.tokens_per_second)
            )

    def standings(self) -> Standings:
        result = rate(self.tally)
        for row in result.rows:
            costs, waits, speeds = map(_known, zip(*self.figures[row.model], strict=True))
            row.cost_nanos = round(mean(costs)) if costs else None
            row.first_token_ms = median(waits) if waits else None
            row.tokens_per_second = median(speeds) if speeds else None
            row.records = dict(self.records[row.model])
        return result


def _known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]
