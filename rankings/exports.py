import csv
from collections.abc import Callable

from django.http import HttpResponse

from common.downloads import CSV, download_response, inert_cell
from rankings.standings import Row, Standings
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
    "picks": lambda row: row.contests,
    "wins": lambda row: row.record[0],
    "losses": lambda row: row.record[1],
    "ties": lambda row: row.record[2],
    "cost_usd": lambda row: exact_dollars(row.cost_nanos),
    "first_token_ms": lambda row: row.first_token_ms and round(row.first_token_ms),
    "tokens_per_second": lambda row: row.tokens_per_second and round(row.tokens_per_second, 1),
}


def csv_response(standings: Standings, columns: Columns, filename: str) -> HttpResponse:
    response = download_response(filename, CSV)
    writer = csv.writer(response)
    writer.writerow(columns)
    writer.writerows([cell(row) for cell in columns.values()] for row in standings.rows)
    return response


def as_text(text: str) -> str:
    """Keep a spreadsheet from reading a formula, even one that splits its cells at semicolons."""
    return ";".join(map(inert_cell, text.split(";")))
