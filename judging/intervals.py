"""How sure a rate is. Scores run from 0 to 1, and come counted: each maps to how many rows had it."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import NormalDist

SIGNIFICANCE = 0.05
Z_95 = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)

Scores = Mapping[float, int]
Checked = Mapping[tuple[float, float], int]  # The judge's score, and a person's.


@dataclass(frozen=True)
class Rate:
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    value: float
    centre: float  # Of its interval, which leans toward a half when there are few rows.
    error: float

    def rate(self, comparisons: int = 1) -> Rate:
        """Where many pairs of models could each lead by luck, the interval of each is wider."""
        half = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2 / comparisons) * self.error
        value = min(max(self.value, 0), 1)
        return Rate(value, max(min(self.centre - half, value), 0), min(max(self.centre + half, value), 1))


def mean(scores: Scores) -> float:
    return sum(score * count for score, count in scores.items()) / sum(scores.values())


def wilson(scores: Scores) -> Rate:
    """For scores between 0 and 1, rather than only at them, it errs on the wide side."""
    rate, count = mean(scores), sum(scores.values())
    spread = Z_95**2 / count
    half = Z_95 * math.sqrt(rate * (1 - rate) / count + spread / (4 * count))
    low, high = ((rate + spread / 2 + side * half) / (1 + spread) for side in (-1, 1))
    return Rate(rate, max(0, min(low, rate)), min(1, max(high, rate)))


def paired(scores: Scores) -> Estimate:
    """One model's share against another on the same rows. An added win and loss widen it for few rows."""
    padded = Counter(scores) + Counter([0.0, 1.0])
    return Estimate(mean(scores), mean(padded), math.sqrt(_variance(padded) / padded.total()))


def opinion(own: Scores, unchecked: Scores) -> Estimate:
    """From a judge's unchecked verdicts. Ties may hide a lead, so they are no surer than the others."""
    every = Counter(own) + Counter(unchecked)
    estimate, ties = paired(every), unchecked.get(0.5, 0)
    rest = every - Counter({0.5: ties}) + Counter([0.0, 1.0])
    hidden = ties / every.total() * math.sqrt(_variance(rest) / rest.total())
    return Estimate(estimate.value, estimate.centre, max(estimate.error, hidden))


def corrected(checked: Checked, unchecked: Scores) -> Estimate:
    """The rate that the person would have found on every row, had they judged them all.

    `checked` must be a random sample. A made-up disagreement each way keeps the interval open where a
    small sample happens to hold none.
    """
    padded = ppi(Counter(checked) + Counter([(0.0, 1.0), (1.0, 0.0)]), unchecked)
    return Estimate(ppi(checked, unchecked).value, padded.value, padded.error)


def ppi(checked: Checked, unchecked: Scores) -> Estimate:
    """PPI++ (Angelopoulos, Duchi and Zrnic, 2023). The judge gets the weight that it earns on `checked`."""
    size, others = sum(checked.values()), sum(unchecked.values())
    judges = _counted((judge, count) for (judge, _), count in checked.items())
    persons = _counted((person, count) for (_, person), count in checked.items())
    products = _counted((judge * person, count) for (judge, person), count in checked.items())
    spread, weight = _variance(judges + Counter(unchecked)), 0.0
    if others > 1 and spread > 0:
        covariance = mean(products) - mean(judges) * mean(persons)
        weight = min(max(covariance / (spread * (1 + size / others)), 0), 1)
    errors = _counted((person - weight * judge, count) for (judge, person), count in checked.items())
    value, variance = mean(errors), _variance(errors) / size
    if weight:
        value += weight * mean(unchecked)
        variance += weight**2 * _variance(unchecked) / others
    return Estimate(value, value, math.sqrt(variance))


def blend(parts: Iterable[tuple[Estimate, int]]) -> Estimate:
    """Of separate kinds of row, each weighed by how many there are."""
    parts = list(parts)
    total = sum(rows for _, rows in parts)
    return Estimate(
        sum(each.value * rows for each, rows in parts) / total,
        sum(each.centre * rows for each, rows in parts) / total,
        math.hypot(*(each.error * rows / total for each, rows in parts)),
    )


def is_clear_lead(wins: int, losses: int, comparisons: int = 1) -> bool:
    """An exact two-sided sign test, allowing for the many pairs of models that could each lead by luck."""
    if wins <= losses:
        return False
    size = wins + losses
    term = math.exp(
        math.lgamma(size + 1) - math.lgamma(wins + 1) - math.lgamma(losses + 1) - size * math.log(2)
    )
    luck = 0.0
    for count in range(losses, -1, -1):
        luck += 2 * term
        term *= count / (size - count + 1)
        if term < 1e-15:
            break
    return luck < SIGNIFICANCE / comparisons


def _counted(scores: Iterable[tuple[float, int]]) -> Counter[float]:
    counted: Counter[float] = Counter()
    for score, count in scores:
        counted[score] += count
    return counted


def _variance(scores: Scores) -> float:
    size, centre = sum(scores.values()), mean(scores)
    return sum((score - centre) ** 2 * count for score, count in scores.items()) / max(size - 1, 1)
