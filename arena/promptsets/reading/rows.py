"""Applies a layout to a table, and says what the owner should know or decide before it starts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.promptsets.reading import cells, names
from arena.promptsets.reading.cells import BadCell, text_of
from arena.promptsets.reading.choices import Choices
from arena.promptsets.reading.columns import Columns
from arena.promptsets.reading.keys import Keys, add_rivals
from arena.promptsets.reading.layouts import NUMBERINGS, Layout, Role, check_layout, guess_roles
from arena.promptsets.reading.names import name_of
from arena.promptsets.reading.records import Record, Table, Unreadable
from arena.promptsets.reading.requests import Requests
from arena.promptsets.reading.row import MAX_CHARACTERS, Row
from judging.marking import CHECKS, Key, Kind
from judging.numbers import as_number

MAX_TOTAL_CHARACTERS = 100_000_000  # A template, or a passage that many rows share, is sent with each.
MAX_CATEGORIES, MAX_TAGS = 100, 10
OTHER = "(others)"
_SHEET_ERROR = re.compile(r"#(?:N/A|NV|NAME\?|[A-Z¡/0]{3,8}!)")


@dataclass(frozen=True)
class Reading:
    layout: Layout  # With a part for every column.
    rows: list[Row]
    faults: list[str]  # Of the rows that are left out, as the owner allowed.
    remarks: list[str]
    questions: list[str]  # Start waits for these.
    was_in_doubt: bool  # It would have questions about the file, had the owner not confirmed it.
    numberings: list[str]  # What a number could mean as an answer, if more than one thing.


def read_rows(table: Table, layout: Layout) -> Reading:
    """Raises Invalid. A row that cannot be read refuses the whole, unless the layout leaves such out."""
    check_layout(table, layout)
    reader = _Reader(Columns(table, replace(layout, roles=guess_roles(table, layout))))
    rows, faults, total = [], [], 0
    for record in table.records:
        try:
            rows.append(reader.row(record))
        except BadCell as fault:
            faults.append(f"{'Line' if record.line > 0 else 'Row'} {abs(record.line)} {fault}.")
            continue
        if (total := total + rows[-1].size) > MAX_TOTAL_CHARACTERS:
            raise Unreadable(
                f"The prompts come to over {MAX_TOTAL_CHARACTERS:,} characters. Split the set up."
            )
    if faults and not layout.skips_unreadable:
        more = f" {len(faults) - 1:,} more of its {len(table.records):,} rows cannot be read." * (
            len(faults) > 1
        )
        raise Unreadable(f"{faults[0]}{more}", "unreadable_rows")
    _limit_categories(rows)
    add_rivals(rows)
    return Reading(
        reader.layout,
        rows,
        faults,
        reader.remarks(rows),
        reader.questions(rows),
        bool(reader.doubts(rows)),
        reader.choices.numberings,
    )


def _limit_categories(rows: list[Row]) -> None:
    counts = Counter(name for row in rows for name in row.categories)
    kept = dict(counts.most_common(MAX_CATEGORIES))
    for row in rows:
        row.categories = list(dict.fromkeys(name if name in kept else OTHER for name in row.categories))


def _odd_answers(rows: list[Row]) -> list[str]:
    """Expected answers that would be marked in a way that the owner hardly means."""
    said: dict[str, str] = {}
    for values in (key.values for row in rows for key in row.keys if key.kind == Kind.CONTAINS):
        if _SHEET_ERROR.fullmatch(values[0]):
            said.setdefault("error", f"A row expects “{values[0]}”, which looks like a spreadsheet's error.")
        elif len(values) > 1 and _are_different_numbers(values[:10]):
            listed = ", ".join(values[:10])[:60]
            said.setdefault("list", f"A row expects a list ({listed}). Any one of these counts as right.")
    return list(said.values())


def _are_different_numbers(values: Sequence[str]) -> bool:
    found = list(map(as_number, values))
    return all(found) and len({each.value for each in found if each}) > 1


class _Reader:
    def __init__(self, columns: Columns) -> None:
        self.columns, self.table, self.layout = columns, columns.table, columns.layout
        self.requests, self.choices, self.keys = Requests(columns), Choices(columns), Keys(columns)

    def row(self, record: Record) -> Row:
        row = self.requests.row(record)
        if options := self.choices.options(record):
            self.choices.add_to(row, record, options)
        else:
            self.keys.add_to(row, record)
        if self.layout.check:
            kind = next(kind for kind, check in CHECKS.items() if check == self.layout.check)
            row.keys.append(Key(kind, [self.layout.check_text]))
        self.keys.validate(row.keys)
        row.reference = self.columns.joined(record, Role.REFERENCE, row.reference, labelled=True)
        row.rubric = self.columns.joined(record, Role.RUBRIC, row.rubric)
        for column, value in self.columns.cells(record, Role.CATEGORY):
            row.categories += cells.tags_of(value, is_list=name_of(column).endswith("s"))[:MAX_TAGS]
        if max(row.size, len(row.reference), len(row.rubric), len(str(row.keys))) > MAX_CHARACTERS:
            raise BadCell(f"is longer than {MAX_CHARACTERS:,} characters")
        return row

    def remarks(self, rows: list[Row]) -> list[str]:
        said = list(self.table.remarks)
        if self.choices.shuffles or self.columns[Role.DISTRACTOR]:
            said.append(
                "The options are shuffled, since the file always has the right one in the same place."
            )
        repeated = len(rows) - len(
            {hash((row.text, row.system, *row.follow_ups, *row.history)) for row in rows}
        )
        if repeated:
            said.append(
                f"{repeated:,} of the rows repeat an earlier prompt. Each counts as a row of its own."
            )
        return said

    def doubts(self, rows: list[Row]) -> list[str]:
        return [*self.table.doubts, *self._unexplained_labels(rows), *_odd_answers(rows)]

    def questions(self, rows: list[Row]) -> list[str]:
        asked = [] if self.layout.is_confirmed else self.doubts(rows)
        unsent = self.layout.columns(Role.UNDECIDED, Role.FILLS, *[Role.PROMPT] * bool(self.layout.template))
        asked += [
            f"The column “{column}” is not being sent, and may be part of the task."
            for column in unsent
            if column not in self.requests.placed
        ]
        if self.choices.numberings and self.layout.numbering not in self.choices.numberings:
            meanings = " or that ".join(
                NUMBERINGS[each].replace("It is", "a number is") for each in self.choices.numberings
            )
            asked.append(f"The answers are numbers. They could mean that {meanings}.")
        return asked if rows else [*asked, "No row can be read as the columns stand."]

    def _unexplained_labels(self, rows: list[Row]) -> list[str]:
        """A set for classifiers has bare texts and the numbers of their classes, and asks nothing."""
        is_bare = all(name_of(column) not in names.PROMPT for column in self.columns[Role.PROMPT])
        if self.layout.template or any(row.options or row.system for row in rows):
            return []
        label = re.compile(r"\d+" if is_bare else "[01]")  # Beside a question, others may be its result.
        return [
            f"The column “{column}” holds numbers, and the prompts may not say what they stand for. "
            "A template can ask the question."
            for column in self.columns[Role.EXPECTED]
            if name_of(column) == "label"
            and all(label.fullmatch(text_of(each)) for each in self.table.values(column))
        ]
