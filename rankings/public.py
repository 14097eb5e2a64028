"""The public leaderboard, from readers' votes on public fights."""

from collections import Counter, defaultdict

from fights.public import ratings
from rankings.contests import Contests
from rankings.standings import Standings, rate


def standings() -> Standings:
    lineups: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for fight, fighter, model in ratings.rated_fighters():
        lineups[fight].append((fighter, model))
    votes: Counter[tuple[str, int | None]] = Counter()
    for fight, choice, count in ratings.rated_votes():
        votes[fight, choice] += count

    tally, rated_votes = Contests(), 0
    for fight, lineup in lineups.items():
        entrants = [(model, votes[fight, fighter]) for fighter, model in lineup]
        if tally.add(entrants, draws=votes[fight, None]):
            rated_votes += votes[fight, None] + sum(count for _, count in entrants)
    result = rate(tally)
    result.votes = rated_votes
    return result
