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

SAMPLE_ROWS, SAMPLE_CHARACTERS = 200, 200_000
_COMMA_BETWEEN_CELLS = re.compile(r",[^\s\d]|\D,\d")  # Not as in "Smith, Robin" or "1,50".


def read(source: Source) -> Document:
    text, doubts = decoded(source.data)
    csv.field_size_limit(limits.MAX_CHARACTERS)
    if stated := re.match(r'"?sep=(.)"?\n', text):
        rows = _all_rows(text[stated.end() :], stated[1])
    elif _is_tabs_in_every_line(text):
        rows = _row_a_line(text, "\t")
    else:
        rows = _all_rows(text, _delimiter(text[:SAMPLE_CHARACTERS]))
    faults.check_rows(len(rows))
    return Document("table", (Part("", table(rows)),), omissions=doubts)


def _is_tabs_in_every_line(text: str) -> bool:
    """As many in each. Most programs that write tabs quote nothing, so a cell may begin with any mark."""
    counts = {line.count("\t") for line in text.split("\n") if line}
    return len(counts) == 1 and counts != {0}


def _delimiter(sample: str) -> str:
    # Of two that fit, the first wins: "1,5;2,5" has decimal commas, and "Up,Comedy|Drama" a list in a cell.
    delimiters = "\t;,|" if _COMMA_BETWEEN_CELLS.search(sample) else "\t;|,"
    return max(delimiters, key=lambda each: _fit(sample, each))


def _all_rows(text: str, delimiter: str) -> list[list[str]]:
    try:
        return list(islice(_rows(text, delimiter, strict=True), limits.MAX_ROWS + 1))
    except csv.Error:  # A stray quotation mark, which must not swallow the rows after it.
        return _row_a_line(text, delimiter)


def _row_a_line(text: str, delimiter: str) -> list[list[str]]:
    """Quotation marks are text, unless they enclose a whole cell."""
    cut = re.escape(delimiter)
    cell = re.compile(rf' *"((?:[^"]|"")*+)" *{cut}|([^{cut}]*){cut}')
    return [
        [quoted.replace('""', '"') or plain for quoted, plain in cell.findall(line + delimiter)]
        for line in text.rstrip("\n").split("\n", limits.MAX_ROWS)
    ]


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _fit(sample: str, delimiter: str) -> float:
    """The share of rows that it cuts alike. `csv.Sniffer` is misled by a title, and by apostrophes."""
    widths = Counter(len(row) for row in islice(_rows(sample, delimiter), SAMPLE_ROWS) if row)
    alike = max((count for width, count in widths.items() if width > 1), default=0)
    return alike / widths.total() if alike and widths[1] < 0.7 * widths.total() else 0
