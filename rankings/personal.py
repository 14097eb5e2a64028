"""A user's own leaderboards, from their picks in the arena and their prompt sets."""

from collections import Counter, defaultdict
from itertools import permutations
from operator import attrgetter
from statistics import mean

from django.db.models import F, Q
from django.db.models.functions import Coalesce

from accounts.models import User
from arena.comparisons.picks import Pick, picks_of
from arena.models import Overrides
from rankings.contests import Contests
from rankings.entrants import Entrant, Entrants
from rankings.standings import Standings, rate
from streams.models import Reply, Request
from streams.speed import Speed, Timed

WON, LOST, TIED = range(3)
# Not the seed, which makes a model no better or worse.
SETTINGS = ["temperature", "effort", "system_prompt", "json_mode", "schema", "stop"]


def standings(user: User) -> dict[str, Standings]:
    entrants = Entrants(user)
    every, blind = Scorebook(entrants), Scorebook(entrants)
    for pick in picks_of(user):
        every.add(pick)
        if pick.blind:
            blind.add(pick)
    speeds = _speeds(user, entrants)
    return {"all": every.standings(speeds), "blind": blind.standings(speeds)}


class Scorebook:
    def __init__(self, entrants: Entrants) -> None:
        self.entrants = entrants
        self.named: dict[str, Entrant] = {}
        self.tally = Contests()
        self.checks: Counter[str] = Counter()
        self.all_checks = 0
        self.all_bad: Counter[str] = Counter()
        self.records: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
        self.costs: dict[str, list[int]] = defaultdict(list)

    def add(self, pick: Pick) -> None:
        names = {reply: self._name(reply, pick) for reply in pick.replies}
        entered, winners = set(names.values()), {names[reply] for reply in pick.winners}
        if not winners:  # It recommends nobody, so it moves no rating.
            self.all_bad.update(entered)
        if not self.tally.add([(name, int(reply in pick.winners)) for reply, name in names.items()]):
            return
        if pick.is_check:
            self.checks.update(entered)
            self.all_checks += 1
        for name, rival in permutations(entered, 2):
            if name in winners:
                self.records[name][rival][TIED if rival in winners else WON] += 1
            elif rival in winners:
                self.records[name][rival][LOST] += 1
        for last, name in names.items():
            # An answer that was cut short would look cheaper than its model is, unless that is free.
            self.costs[name] += [
                reply.cost_nanos
                for reply in [*pick.earlier.get(last, ()), last]
                if reply.cost_nanos is not None
                and (reply.status == Reply.Status.DONE or not reply.cost_nanos)
            ]

    def standings(self, speeds: dict[str, Speed]) -> Standings:
        result = rate(self.tally)
        result.checks = self.all_checks
        for row in result.rows:
            row.entrant, row.speed = self.named[row.model], speeds.get(row.model, Speed())
            row.checks, row.all_bad = self.checks[row.model], self.all_bad[row.model]
            row.cost_nanos = round(mean(self.costs[row.model])) if self.costs[row.model] else None
            row.records = dict(self.records[row.model])
        return result

    def _name(self, reply: Reply, pick: Pick) -> str:
        settings = {name: getattr(pick.settings[reply], name) for name in SETTINGS} if pick.settings else {}
        entrant = self.entrants.of(reply, **settings)
        self.named[str(entrant)] = entrant
        return str(entrant)


def _speeds(user: User, entrants: Entrants) -> dict[str, Speed]:
    """Over every column and set answer. Those that were picked among would leave out the failures."""
    requests = (
        Request.objects.named()
        .filter(Q(reply__column_version__isnull=False) | Q(reply__set_answer__isnull=False), user=user)
        .exclude(reply__purpose=Reply.Purpose.MERGE)
        .annotate(**{name: _setting(name) for name in SETTINGS})
    )
    by_entrant = defaultdict(list)
    for request in requests.iterator():
        # Taken off the row, so that no long system prompt is kept for each request.
        settings = {name: value for name in SETTINGS if (value := vars(request).pop(name)) is not None}
        by_entrant[str(entrants.of(request, **settings))].append(Timed(*attrgetter(*Timed._fields)(request)))
    return {name: Speed.of(made) for name, made in by_entrant.items()}


def _setting(name: str) -> F | Coalesce:
    """A set's entries have some of a column's."""
    of_column = F(f"reply__column_version__column__{name}")
    return (
        Coalesce(of_column, F(f"reply__set_answer__entrant__{name}"))
        if hasattr(Overrides, name)
        else of_column
    )
