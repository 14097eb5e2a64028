"""Prompts from pasted or uploaded text: a prompt a line, a table, or JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from arena.models import SetPrompt
from common.refusals import Invalid
from common.text import typed_text
from files.terms import fold

MAX_PROMPTS = 200
MOST_ROWS_READ = 5000  # To say how many there are too many.
MAX_PROMPT_CHARACTERS = 120_000
LINES, TABLE, JSON = "lines", "csv", "jsonl"
FORMAT_OF_SUFFIX = {"csv": TABLE, "tsv": TABLE, "jsonl": JSON, "ndjson": JSON, "json": JSON}

# What a column or key may be called, the likeliest first.
NAMES = {
    "prompt": ["prompt", "prompts", "prompt text", "question", "questions", "instruction", "input", "query"],
    "expected": [
        *["expected", "expected answer", "expected output", "expected text", "expected response", "answer"],
        *["correct answer", "ideal", "target", "reference", "exact", "contains"],
    ],
    "match": ["match", "match type", "check"],
}
KNOWN_NAMES = {name for names in NAMES.values() for name in names}
MATCHES = {
    **dict.fromkeys(["", "contains", "contain", "contained", "includes"], SetPrompt.Match.CONTAINS),
    **dict.fromkeys(["exact", "exactly", "equals"], SetPrompt.Match.EXACT),
}
DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"
ROWS_ABOVE_HEADER = 20
NAME_THE_COLUMNS = (
    "This looks like a table, but no column is called “prompt”. Add a first row that names the columns "
    "(prompt, expected, match), or choose the format “A prompt a line”."
)
_FENCED = re.compile(r"\s*```\w* *(\n.*\n)```", re.DOTALL)
_BETWEEN_VALUES = re.compile(r"(?:[\s,]+|(?://|#).*)*+")

Record = tuple[int, dict[str, Any]]  # The line that it starts on, and its values by name.


class Unreadable(Invalid):
    def __init__(self, message: str) -> None:
        super().__init__("unreadable", message, field="prompts")


@dataclass(frozen=True)
class Row:
    text: str
    expected: str
    match: str


def parse(text: str, format_: str = "") -> list[Row]:
    text = typed_text(text).removeprefix("\ufeff")
    if fenced := _FENCED.fullmatch(text.rstrip()):  # As copied from a model's answer.
        text = fenced[1]
    reader = {LINES: _lines, TABLE: _table, JSON: _json}[format_ or _format_of(text)]
    rows = [_row(line, values) for line, values in islice(reader(text), MOST_ROWS_READ + 1)]
    if not rows:
        raise Unreadable("There are no prompts in this.")
    if len(rows) > MAX_PROMPTS:
        count = f"over {MOST_ROWS_READ:,}" if len(rows) > MOST_ROWS_READ else f"{len(rows):,}"
        raise Unreadable(f"This has {count} prompts, and a set takes {MAX_PROMPTS}. Split it up.")
    return rows


def _format_of(text: str) -> str:
    if re.match(r'(?:\s*(?://|#)[^\n]*\n)*+\s*(\[\s*)?\{\s*"|\s*\[\s*".*"\s*\]\s*\Z', text, re.DOTALL):
        return JSON
    lines = list(islice(filter(str.strip, text.split("\n")), MOST_ROWS_READ))
    header = _header(text)
    # Further down, a lone "Question" is more likely a prompt than a column's name.
    if header and (header.delimiter != NO_DELIMITER or _name(lines[0]) in NAMES["prompt"]):
        return TABLE
    return TABLE if lines and all("\t" in line.strip() for line in lines) else LINES


def _lines(text: str) -> Iterator[Record]:
    return ((number, {"prompt": line}) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _json(text: str) -> Iterator[Record]:
    """Also an array, and objects spread over several lines."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)  # 1.50 must stay 1.50.
    position, line = 0, 1
    while (gap := _BETWEEN_VALUES.match(text, position)) and (start := gap.end()) < len(text):
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise Unreadable(
                f"Line {getattr(error, 'lineno', line)} is not valid JSON. Check its quotes and commas."
            ) from None
        for item in value if isinstance(value, list) else [value]:
            named = item if isinstance(item, dict) else {"prompt": item}
            yield line, {_name(key): each for key, each in named.items()}
        line += text.count("\n", start, position)


@dataclass(frozen=True)
class _Header:
    delimiter: str
    line: int
    names: list[str]


def _header(text: str) -> _Header | None:
    """The first line that names a prompt column. Spreadsheets often have a title above it."""
    for number, line in enumerate(text.split("\n", ROWS_ABOVE_HEADER)[:ROWS_ABOVE_HEADER], 1):
        found = []
        for delimiter in NO_DELIMITER + DELIMITERS:
            cells = next(csv.reader([line[:5000]], delimiter=delimiter, skipinitialspace=True), [])
            names = [_name(cell) for cell in cells]
            if set(names) & set(NAMES["prompt"]) and all(len(name.split()) <= 4 for name in names):
                found.append(_Header(delimiter, number, names))
        header = max(found, key=lambda header: len(header.names), default=None)
        if header and not _may_be_a_prompt(header, line, text):
            return header
    return None


def _may_be_a_prompt(header: _Header, line: str, text: str) -> bool:
    """Such as "Question, or statement?". Taking it for a header would drop the prompts above it."""
    if len(header.names) == 1 or sum(name in KNOWN_NAMES for name in header.names) > 1:
        return False
    is_first = not "".join(text.split("\n", header.line)[: header.line - 1]).strip()
    is_sentence = line.rstrip().endswith(("?", ".", "!"))
    return (is_sentence or not is_first) and not _has_columns(text, header.delimiter, header.line)


def _table(text: str) -> Iterator[Record]:
    header = _header(text) or _Header(NO_DELIMITER, 0, ["prompt"])
    if not header.line and any(_has_columns(text, delimiter) for delimiter in DELIMITERS):
        raise Unreadable(NAME_THE_COLUMNS)
    for line, cells in _cells(text, header.delimiter, header.line):
        if any(cell.strip() for cell in cells[len(header.names) :]):
            raise Unreadable(
                f"Line {line} has more cells than there are columns. "
                f"Put double quotes round a prompt that holds “{header.delimiter}”."
            )
        # Pasting two sheets together repeats the header.
        if len(cells) != len(header.names) or [_name(cell) for cell in cells] != header.names:
            yield line, dict(zip(header.names, cells, strict=False))


def _has_columns(text: str, delimiter: str, skipped: int = 0) -> bool:
    try:
        rows = [cells for _, cells in islice(_cells(text, delimiter, skipped), MOST_ROWS_READ)]
    except Unreadable:
        return False
    return bool(rows) and sum(len(cells) > 1 for cells in rows) >= 0.8 * len(rows)


def _cells(text: str, delimiter: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    below = (line.rstrip(" \n") + "\n" for line in islice(io.StringIO(text), skipped, None))
    # Strict, or one stray quote would swallow the prompts after it without a word.
    reader = csv.reader(below, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error:
        raise Unreadable(
            f"Line {line} has a double quote out of place, or a cell of over {MAX_PROMPT_CHARACTERS:,} "
            'characters. Inside a quoted cell, write a quote twice ("").'
        ) from None


def _name(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(cell[:200])))


def _row(line: int, values: dict[str, Any]) -> Row:
    def first(role: str) -> tuple[str, str]:
        given = ((name, _text(line, name, values.get(name))) for name in NAMES[role])
        return next(((name, text) for name, text in given if text), ("", ""))

    (source, text), (column, expected), (_, match) = first("prompt"), first("expected"), first("match")
    if source != "input" and (subject := _text(line, "input", values.get("input"))):
        text = f"{text}\n\n{subject}"  # An instruction, and what to apply it to.
    if not text:
        raise Unreadable(f"Line {line} has no “prompt”. Give it one, or take the line out.")
    if max(len(text), len(expected)) > MAX_PROMPT_CHARACTERS:
        raise Unreadable(f"Line {line} is longer than {MAX_PROMPT_CHARACTERS:,} characters.")
    if _name(match) not in MATCHES:
        raise Unreadable(f"Line {line} has the match “{match[:40]}”. Write “exact” or “contains”.")
    return Row(text, expected, SetPrompt.Match.EXACT if column == "exact" else MATCHES[_name(match)])


def _text(line: int, name: str, value: Any) -> str:
    if isinstance(value, dict | list):
        raise Unreadable(f"On line {line}, “{name}” must be text, not a list or an object.")
    return "" if value is None else typed_text(value if isinstance(value, str) else json.dumps(value)).strip()
