from collections.abc import Callable

from rankings.exports import as_text
from rankings.reliability.records import Record
from streams.figures import exact_dollars

COLUMNS: dict[str, Callable[[Record], object]] = {
    "model": lambda row: as_text(row.model),
    "requests": lambda row: row.speed.requests,
    "rate_limited": lambda row: row.speed.rate_limited,
    "failed": lambda row: row.other_failures,
    "first_token_p50_ms": lambda row: row.first_token and row.first_token.median,
    "first_token_p95_ms": lambda row: row.first_token and row.first_token.p95,
    "duration_p50_ms": lambda row: row.duration and row.duration.median,
    "duration_p95_ms": lambda row: row.duration and row.duration.p95,
    "tokens_per_second": lambda row: row.speed.tokens_per_second and round(row.speed.tokens_per_second, 1),
    "cost_usd": lambda row: exact_dollars(row.known_cost_nanos),
    "unpriced_calls": lambda row: row.unpriced,
    "answers": lambda row: row.speed.answers,
    "no_answer": lambda row: row.speed.lost,
    "calls": lambda row: row.calls,
    "first_try": lambda row: row.first_try,
    "first_try_low": lambda row: row.interval and round(row.interval[0], 3),
    "first_try_high": lambda row: row.interval and round(row.interval[1], 3),
    "too_few_calls": lambda row: "no" if row.has_enough else "yes",
}
