"""Turns contests, each a fight or a pick, into wins between pairs of models."""

from collections import Counter, defaultdict
from collections.abc import Sequence

# Wins are summed as integers, so that the order of the votes cannot touch even the last digit.
UNIT = 10**12


class Contests:
    def __init__(self) -> None:
        self._wins: Counter[tuple[str, str]] = Counter()
        self.contests: Counter[str] = Counter()  # By model.
        self.total = 0

    def add(self, entrants: Sequence[tuple[str, int]], draws: int = 0) -> bool:
        """Count one contest from each entrant's model and votes. False if it tells nothing.

        It weighs one, however many voted. An entrant's share of the votes is a win over each of the others,
        weighted 1/(n-1), and a draw is shared out evenly.
        """
        count, models = len(entrants), {model for model, _ in entrants}
        votes = draws + sum(own for _, own in entrants)
        if len(models) < 2 or not votes:
            return False
        for model, own in entrants:
            weight = UNIT * (own * count + draws) // (votes * count * (count - 1))
            for other, _ in entrants:
                if other != model:
                    self._wins[model, other] += weight
        self.contests.update(models)
        self.total += 1
        return True

    @property
    def wins(self) -> dict[tuple[str, str], float]:
        return {pair: weight / UNIT for pair, weight in self._wins.items()}

    def main_group(self) -> set[str]:
        """The most compared set of models that wins link. Ratings in different sets cannot be compared."""
        rivals = defaultdict(set)
        for (winner, loser), weight in self._wins.items():
            if weight:
                rivals[winner].add(loser)
                rivals[loser].add(winner)
        groups: list[set[str]] = []
        for model in sorted(rivals):
            if not any(model in group for group in groups):
                group, reached = set[str](), {model}
                while reached:
                    group |= reached
                    reached = set().union(*(rivals[each] for each in reached)) - group
                groups.append(group)
        return max(groups, key=lambda group: sum(self.contests[each] for each in group), default=set())
