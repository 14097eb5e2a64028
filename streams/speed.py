"""How fast and how reliable some requests were. Every page that sums up calls takes its figures from here.

A time that stands alone is a mean, since a median would hide a provider that keeps one call in three waiting.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple

from providers.errors import Failure
from streams.models import Request

UNRELIABLE = 0.1  # The share of calls that end with no answer.


class Timed(NamedTuple):
    """As much of a request as `Speed` reads, for when there are too many to keep whole."""

    outcome: str
    error_kind: str
    is_last: bool
    first_token_ms: int | None
    duration_ms: int
    tokens_per_second: float | None
    output_tokens: int


@dataclass(frozen=True)
class Speed:
    requests: int = 0
    failed: int = 0  # Requests, whether or not a later one made up for them.
    rate_limited: int = 0  # Among those that failed.
    answers: int = 0
    lost: int = 0  # Calls that ended in failure.
    first_token_ms: float | None = None
    duration_ms: float | None = None  # For each answer, with the time that lost calls took.
    tokens_per_second: float | None = None
    output_tokens: float | None = None  # In an answer.

    @classmethod
    def of(cls, requests: Iterable[Request | Timed]) -> "Speed":
        every = list(requests)
        by_outcome = defaultdict(list)
        for each in every:
            by_outcome[each.outcome].append(each)
        answered, failed = by_outcome[Request.Outcome.ANSWERED], by_outcome[Request.Outcome.FAILED]
        lost = [each for each in failed if each.is_last]
        starts = [each.first_token_ms for each in every if each.first_token_ms is not None]
        token_seconds = [1 / each.tokens_per_second for each in every if each.tokens_per_second]
        spent_ms = sum(each.duration_ms for each in answered + lost)
        return cls(
            requests=len(every),
            failed=len(failed),
            rate_limited=sum(each.error_kind == Failure.RATE_LIMITED for each in failed),
            answers=len(answered),
            lost=len(lost),
            first_token_ms=fmean(starts) if starts else None,
            duration_ms=spent_ms / len(answered) if answered else None,
            tokens_per_second=1 / fmean(token_seconds) if token_seconds else None,
            output_tokens=fmean(each.output_tokens for each in answered) if answered else None,
        )

    @property
    def is_unreliable(self) -> bool:
        return self.lost > UNRELIABLE * (self.answers + self.lost)


@dataclass(frozen=True)
class Percentiles:
    median: int
    p95: int  # By nearest rank, so that it is a time that some call took.

    @classmethod
    def of(cls, times: Iterable[int | None]) -> "Percentiles | None":
        known = sorted(each for each in times if each is not None)
        return cls(round(median(known)), known[math.ceil(95 * len(known) / 100) - 1]) if known else None
