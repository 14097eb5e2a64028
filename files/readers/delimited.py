"""CSV and its kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from files import limits
from files.documents import Document, Part
from files.readers import faults
from files.readers.sources import Source
from files.readers.tables import table
from files.readers.text import decoded

DELIMITERS = "\t;|,"  # Of two that fit, the first wins: "1,5;2,5" has decimal commas.
SAMPLE_ROWS, SAMPLE_CHARACTERS = 200, 200_000


def read(source: Source) -> Document:
    text, doubts = decoded(source.data)
    csv.field_size_limit(limits.MAX_CHARACTERS)
    if stated := re.match(r'"?sep=(.)"?\n', text):
        text, delimiter = text[stated.end() :], stated[1]
    else:
        delimiter = max(DELIMITERS, key=lambda each: _fit(text[:SAMPLE_CHARACTERS], each))
    try:
        rows = list(islice(_rows(text, delimiter, strict=True), limits.MAX_ROWS + 1))
    except csv.Error:  # A stray quotation mark, which must not swallow the rows after it.
        lines = text.split("\n", limits.MAX_ROWS + 1)
        rows = [row for line in lines for row in _rows(line, delimiter)]
    faults.check_rows(len(rows))
    return Document("table", (Part("", table(rows)),), omissions=doubts)


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _fit(sample: str, delimiter: str) -> float:
    """The share of rows that it cuts alike. `csv.Sniffer` is misled by a title, and by apostrophes."""
    widths = Counter(len(row) for row in islice(_rows(sample, delimiter), SAMPLE_ROWS) if row)
    alike = max((count for width, count in widths.items() if width > 1), default=0)
    return alike / widths.total() if alike and widths[1] < 0.7 * widths.total() else 0
