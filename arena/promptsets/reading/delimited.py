"""Rows of cells: CSV and its kin, a workbook's sheet, and cells pasted from a spreadsheet."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice, takewhile
from string import ascii_uppercase

from arena.promptsets.reading import names, paragraphs
from arena.promptsets.reading.names import name_of
from arena.promptsets.reading.records import MAX_COLUMNS, MAX_NAME, Record, Table, Unreadable

DELIMITERS = "\t,;|"
NO_DELIMITER = "\x1f"
ROWS_ABOVE_HEADER = 20
SAMPLE_ROWS, SAMPLE_CHARACTERS = 200, 1_000_000
_STATED = re.compile(r'"?sep=(.)"?[,;\t]*\n')
_QUOTED = r'"((?:[^"]++|"")*+)"'
_LIST = r"""\[(?:[ ,]*+(?:'[^'\n]*+'|"[^"\n]*+"))++[ ]*\]"""

Cells = tuple[int, list[str]]  # With the line that they start on.


@dataclass(frozen=True)
class Shape:
    delimiter: str
    header: int | None  # How many rows are above it. None if there is none.
    is_sure: bool = True
    titles: int = 0  # How many rows are above a table that has no header.


def lines_of(text: str) -> Table:
    """A prompt a line."""
    found = re.finditer(r"(?m)^.*\S.*", text)
    return Table.of(Record(line, {"prompt": each[0]}) for line, each in _with_lines(text, found))


def table_of(text: str, *, is_table: bool, has_header: bool = True, known: Collection[str] = ()) -> Table:
    """Unless `is_table`, it may as well be a prompt a line. `known` are names that a column should have."""
    delimiters = DELIMITERS
    if stated := _STATED.match(text):
        text, delimiters, is_table = "\n" + text[stated.end() :], stated[1], True
    samples = {each: _sample(text, each) for each in delimiters + NO_DELIMITER}
    shape = (has_header and _with_header(samples, known, is_table)) or _plain(samples, is_table, has_header)
    is_prose = not is_table and shape == Shape(NO_DELIMITER, None)
    if is_prose and not _has_quoted_lines(samples[NO_DELIMITER]) and paragraphs.has_paragraphs(text):
        table = paragraphs.table_of(text)
        table.remarks.append("Each paragraph was read as one prompt.")
        return table
    table = _table(_rows(text, shape.delimiter, is_table=is_table or shape.header is not None), shape)
    table.has_semicolons = shape.delimiter == ";"
    return table


def _has_quoted_lines(rows: list[Cells]) -> bool:
    """As a spreadsheet pastes a cell of several lines."""
    return any("\n" in cell for _, cells in rows for cell in cells)


def sheet_of(rows: Sequence[Sequence[str]], *, has_header: bool = True, known: Collection[str] = ()) -> Table:
    filled = [(line, _trimmed(list(cells))) for line, cells in enumerate(rows, 1) if "".join(cells).strip()]
    samples = {"\t": filled[:SAMPLE_ROWS]}
    shape = (has_header and _with_header(samples, known, True)) or _plain(samples, True, has_header)
    return _table(iter(filled), replace(shape, delimiter="\t"))


def _with_lines(text: str, matches: Iterable[re.Match[str]]) -> Iterator[tuple[int, re.Match[str]]]:
    line, position = 1, 0
    for found in matches:
        line, position = line + text.count("\n", position, found.start()), found.start()
        yield line, found


@cache
def _patterns(delimiter: str) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    mark = re.escape(delimiter)
    cell = rf"[ ]*+(?:{_QUOTED}[ ]*+(?={mark}|\n|\Z)|({_LIST}(?={mark}|\n|\Z)|[^{mark}\n]*+))"
    return re.compile(cell), re.compile(rf"(?:[ \t{mark}]*+\n)*+"), re.compile(rf"[ {mark}]*+(?:\n|\Z)")


def _rows(text: str, delimiter: str, *, is_table: bool = True) -> Iterator[Cells]:
    """Unlike `csv`, this takes a cell that only begins with a quoted word, as spreadsheets paste one."""
    cell, blank_lines, row_end = _patterns(delimiter)
    line, position = 1, 0
    while (blank := blank_lines.match(text, position)) and (start := blank.end()) < len(text):
        line, position, cells = line + text.count("\n", position, start), start, []
        while found := cell.match(text, position):
            cells.append(_cell(found, line, delimiter, is_table))
            if end := row_end.match(text, found.end()):
                position = end.end()
                break
            if len(cells) > MAX_COLUMNS:
                raise Unreadable(f"Line {line} has over {MAX_COLUMNS} cells.")
            position = found.end() + 1
        if cells := _trimmed(cells):
            yield line, cells
        line += text.count("\n", start, position)


def _cell(found: re.Match[str], line: int, delimiter: str, is_table: bool) -> str:
    if found[1] is not None:
        # A spreadsheet quotes a pasted cell only if it must. Other quotes are part of the prompt.
        was_quoted = is_table or "\n" in found[1] or '""' in found[1] or "\t" in found[1]
        return found[1].replace('""', '"') if was_quoted else found[0]
    if delimiter in ",;|" and found[2].startswith('"') and found[2].count('"') == 1:
        raise Unreadable(
            f'Line {line} has a double quote out of place. Inside a quoted cell, write it twice ("").'
        )
    return found[2]


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _sample(text: str, delimiter: str) -> list[Cells]:
    rows: list[Cells] = []
    with suppress(Unreadable):  # If this is the delimiter, reading the whole says so.
        rows.extend(islice(_rows(text[:SAMPLE_CHARACTERS], delimiter), SAMPLE_ROWS))
    return rows


def _with_header(samples: dict[str, list[Cells]], known: Collection[str], is_table: bool) -> Shape | None:
    """The first row that names a prompt's column. Spreadsheets often have a title above it."""
    found = []
    for delimiter, rows in samples.items():
        for above, (line, cells) in enumerate(rows[:ROWS_ABOVE_HEADER]):
            if (is_sure := _is_header(cells, rows[:above], rows[above + 1 :], known, is_table)) is not None:
                rank = line, -len(cells), len(cells[0]), delimiter != NO_DELIMITER
                found.append((rank, Shape(delimiter, above, is_sure)))
                break
    return min(found, key=lambda each: each[0])[1] if found else None


def _is_header(
    cells: list[str], above: list[Cells], below: list[Cells], known: Collection[str], is_table: bool
) -> bool | None:
    """None if it is not, and False if the rows above it may be prompts all the same."""
    called = [name_of(cell.strip()) for cell in cells if cell.strip()]
    prompts = {*names.PROMPT, *map(name_of, known)}
    telling = len({name for name in called if name in names.TELLING})
    has_prompt = bool(prompts.intersection(called))
    if any(len(name.split()) > 6 for name in called) or not (has_prompt or telling):
        return None
    if len(called) == 1:  # Further down, a lone "Question" is more likely a prompt than a column's name.
        is_titled = is_table and len(above) == 1 and len(below) > 1 and not _asks(above)
        return True if has_prompt and (is_titled or not above) else None
    has_columns = bool(below) and sum(len(row) > 1 for _, row in below) >= 0.6 * len(below)
    if has_prompt and telling and not (above and 3 * sum(map(_is_data, cells)) > len(cells)):
        if not is_table and len(above) > 1 and len(above) >= len(below):
            return None
        return len(above) <= (3 if is_table else 1) and not _asks(above)
    if cells[-1].rstrip().endswith(("?", ".", "!")):
        return None
    if not has_prompt:
        is_named = any(name in names.EXPECTED for name in called) and not any(map(_is_data, cells))
        return True if is_named and has_columns and not above else None
    if not above:
        # Prompts about programs begin "input, output" as often as tables do.
        is_plain = not any(name.startswith("input") or len(name.split()) > 2 for name in called)
        is_known = all(name in names.KNOWN for name in called)
        return True if has_columns or is_table or is_plain or is_known else None
    is_titled = has_columns and len(below) > len(above) and not _asks(above)
    return (is_table and len(above) == 1) if is_titled else None


def _asks(rows: list[Cells]) -> bool:
    return any(cell.rstrip().endswith("?") for _, cells in rows for cell in cells)


def _is_data(cell: str) -> bool:
    return (
        len(cell) > 40
        or len(cell.split()) > 4
        or not re.fullmatch(r"|[^\W\d][\w :.()/-]*(?<![.:])", cell.strip())
    )


def _plain(samples: dict[str, list[Cells]], is_table: bool, may_have_header: bool) -> Shape:
    """Where no column has a name that is known."""
    for delimiter, rows in samples.items():
        titles = len(list(takewhile(lambda row: len(row[1]) == 1, rows)))
        below = [cells for _, cells in rows[titles:]]
        if is_table and 0 < titles <= ROWS_ABOVE_HEADER and len(below) > 1 and all(map(is_lettered, below)):
            return Shape(delimiter, None, titles=titles)
        widths = Counter(len(cells) for _, cells in rows)
        width, alike = widths.most_common(1)[0] if rows else (0, 0)
        if width < 2 or alike < 0.8 * len(rows):
            continue
        lettered = sum(is_lettered(cells) for _, cells in rows)
        if lettered >= alike and (is_table or delimiter == "\t" or alike == len(rows)):
            return Shape(delimiter, None)
        if is_table or (delimiter == "\t" and all(cells[0] and len(cells) > 1 for _, cells in rows)):
            is_named = may_have_header and len(rows) > 1 and not any(map(_is_data, rows[0][1]))
            is_sure = any(name_of(cell) in names.KNOWN for cell in rows[0][1])
            return Shape(delimiter, 0, is_sure) if is_named else Shape(delimiter, None)
    if NO_DELIMITER not in samples:
        return Shape("\t", None)
    # A spreadsheet pads a single column with delimiters, and quotes the cells that hold one.
    padded = [
        each for each in ",;" if is_table and all(len(cells) == 1 for _, cells in samples.get(each, []))
    ]
    whole = [each for each in padded if len(samples.get(each, [])) == len(samples[NO_DELIMITER])]
    return Shape(whole[0] if whole else NO_DELIMITER, None)


def is_lettered(cells: Sequence[str]) -> bool:
    """A question, its options, and the letter of one of them."""
    return len(cells) >= 4 and cells[-1].strip().upper() in list(ascii_uppercase[: len(cells) - 2])


def _table(rows: Iterator[Cells], shape: Shape) -> Table:
    if shape.header is None:
        titles = list(islice(rows, shape.titles))
        table = Table.of(
            Record(line, dict(zip(_named([""] * len(cells)), cells, strict=True))) for line, cells in rows
        )
        if len(table.columns) == 1:
            return Table.of(Record(each.line, {"prompt": each.cells["Column 1"]}) for each in table.records)
        table.doubts += [
            f"The line “{cells[0][:60].strip()}” was taken as a title, and not as a prompt."
            for _, cells in titles
        ]
        return table
    above = list(islice(rows, shape.header))
    _, header = next(rows)
    table = Table.of(_records(rows, header, shape.delimiter))
    table.columns = [name for name in _named(header) if name in table.columns] + [
        name for name in table.columns if name not in _named(header)
    ]
    said = table.remarks if shape.is_sure else table.doubts
    if above:
        first = " ".join(above[0][1])[:60].strip()
        more = f" and {len(above) - 1} more above the columns' names were" if len(above) > 1 else " was"
        said.append(f"The line “{first}”{more} taken as a title, and not as a prompt.")
    elif not shape.is_sure:
        said.append(f"The first row (“{', '.join(header)[:80]}”) was taken as the columns' names.")
    return table


def _records(rows: Iterable[Cells], header: list[str], delimiter: str) -> Iterator[Record]:
    columns, called = _named(header), [cell.strip().casefold() for cell in header]
    for line, cells in rows:
        if len(cells) > len(columns) and delimiter != "\t":
            raise Unreadable(
                f"Line {line} has more cells than there are columns. "
                f"Put double quotes round a prompt that holds “{delimiter}”."
            )
        is_rule = delimiter == "|" and not "".join(cells).strip(" :-")  # Of a Markdown table.
        # Pasting two sheets together repeats the header.
        if not is_rule and (
            len(cells) != len(called) or [cell.strip().casefold() for cell in cells] != called
        ):
            named = chain(columns, (f"Column {number + 1}" for number in range(len(columns), len(cells))))
            yield Record(line, {name: cell for name, cell in zip(named, cells, strict=False) if cell.strip()})


def _named(header: list[str]) -> list[str]:
    columns: list[str] = []
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split())[:MAX_NAME] or f"Column {number}"
        columns.append(f"{name} ({number})" if name in columns else name)
    return columns
