import csv
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from django.http import HttpResponse

from common.downloads import CSV, download_response, inert_cell
from rankings.standings import Row
from streams.figures import exact_dollars

Columns = dict[str, Callable[[Row], object]]

RATING: Columns = {
    "rank": lambda row: row.rank,
    "model": lambda row: as_text(row.model),
    "rating": lambda row: round(row.rating, 1),
    "low": lambda row: round(row.low, 1),
    "high": lambda row: round(row.high, 1),
    "provisional": lambda row: "yes" if row.provisional else "no",
}
PUBLIC: Columns = RATING | {"fights": lambda row: row.contests}
PERSONAL: Columns = RATING | {
    "model": lambda row: as_text(row.entrant.model),
    "picks": lambda row: row.picks,
    "wins": lambda row: row.record[0],
    "losses": lambda row: row.record[1],
    "ties": lambda row: row.record[2],
    "cost_usd": lambda row: exact_dollars(row.cost_nanos),
    "first_token_ms": lambda row: row.speed.first_token_ms and round(row.speed.first_token_ms),
    "tokens_per_second": lambda row: row.speed.tokens_per_second and round(row.speed.tokens_per_second, 1),
    "duration_ms": lambda row: row.speed.duration_ms and round(row.speed.duration_ms),
    "requests": lambda row: row.speed.requests,
    "failed_requests": lambda row: row.speed.failed,
    "checks": lambda row: row.checks,
    "route": lambda row: as_text(row.entrant.route),
    "settings": lambda row: as_text(row.entrant.settings),
}


def csv_response(
    rows: Iterable[Any], columns: Mapping[str, Callable[[Any], object]], filename: str
) -> HttpResponse:
    response = download_response(filename, CSV)
    writer = csv.writer(response)
    writer.writerow(columns)
    writer.writerows([cell(row) for cell in columns.values()] for row in rows)
    return response


def as_text(text: str) -> str:
    """Keep a spreadsheet from reading a formula, even one that splits its cells at semicolons."""
    return ";".join(map(inert_cell, text.split(";")))
