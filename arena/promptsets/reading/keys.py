"""How the answers to a row without options are marked: by keys, or by a judge with a reference."""

import re
from dataclasses import replace
from functools import cached_property

from arena.promptsets.reading import assertions, cells, names
from arena.promptsets.reading.cells import BadCell, text_of
from arena.promptsets.reading.columns import Columns
from arena.promptsets.reading.layouts import JUDGED, Role, is_prose
from arena.promptsets.reading.names import name_of
from arena.promptsets.reading.records import Record
from arena.promptsets.reading.row import Row
from judging.checks import BadCheck, Check
from judging.marking import CHECKS, MAX_RIVALS, Key, Kind, final_of_key
from judging.phrases import loose

SPELLINGS = {
    **dict.fromkeys(
        ["contains", "contain", "contained", "includes", "number", "numeric", "choice"], "contains"
    ),
    **dict.fromkeys(["exact", "exactly", "equals"], "exact"),
    **dict.fromkeys(["strict", "strict text", "exact text"], "strict"),
    **dict.fromkeys(["pattern", "regex", "regexp"], "pattern"),
    **dict.fromkeys(["json", "is json", "valid json"], "json"),
    **dict.fromkeys(["schema", "json schema"], "schema"),
    **dict.fromkeys([JUDGED, "reference"], JUDGED),
}


class Keys:
    def __init__(self, columns: Columns) -> None:
        self.columns, self.table, self.layout = columns, columns.table, columns.layout
        self._valid: set[Check] = set()

    def add_to(self, row: Row, record: Record) -> None:
        written = self.columns.joined(record, Role.MATCH)
        if written and name_of(written) not in SPELLINGS:
            known = ", ".join(dict.fromkeys(SPELLINGS.values()))
            raise BadCell(f"has the match “{written[:40]}”. The matches are {known}")
        match, answers = SPELLINGS[name_of(written)] if written else self.layout.match, []
        for column, value in self.columns.cells(record, Role.EXPECTED):
            if names.ASSERTIONS.fullmatch(column) or (not match and assertions.is_assertion(text_of(value))):
                keys, rubrics = assertions.read(value)
                row.keys += keys
                row.rubric = "\n".join(filter(None, [row.rubric, *rubrics]))
            else:
                match = match or (name_of(column) if name_of(column) in ("exact", "contains") else "")
                answers += [text_of(value)] if match == Kind.SCHEMA else cells.answers_of(value)
        if match == Kind.JSON:
            row.keys.append(Key(Kind.JSON))
        if not answers:
            return
        worked = [None if match in CHECKS else final_of_key(answer) for answer in answers]
        if match == JUDGED or not (match or any(worked) or not all(map(is_prose, answers))):
            row.reference = "\n\nOr:\n\n".join(answers)
        elif match != Kind.JSON:
            is_maths = not match and any(map(self._is_maths, answers, worked))
            values = [final or answer for final, answer in zip(worked, answers, strict=True)]
            if match not in CHECKS and self._has_decimal_commas:
                values = list(map(_in_english, values))
            row.keys.append(Key(Kind.FORMULA if is_maths else match or Kind.CONTAINS, values))

    def _is_maths(self, answer: str, worked: str | None) -> bool:
        return bool(worked and "\\boxed" in answer) or self._has_boxed_solutions

    @cached_property
    def _has_boxed_solutions(self) -> bool:
        solutions = [each for each in self.table.columns if name_of(each) == "solution"]
        return any(
            "\\boxed" in text_of(value) for column in solutions for value in self.table.values(column)[:5]
        )

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Then 1,125 is a little over one, as the 2,5 in another row shows."""
        columns = self.columns[Role.EXPECTED] if self.table.has_semicolons else []
        written = [text_of(value) for column in columns for value in self.table.values(column)]
        marks = {found[1] for each in written if (found := re.fullmatch(r"-?\d+([.,])\d\d?", each))}
        return marks == {","}

    def validate(self, keys: list[Key]) -> None:
        for check in {check for key in keys for check in key.checks} - self._valid:
            try:
                check.validate()
            except BadCheck as fault:
                raise BadCell(f"has a check that cannot be used. {str(fault).rstrip('.')}") from None
            self._valid.add(check)


def _in_english(value: str) -> str:
    is_ambiguous = re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", value)
    return value.replace(".", "").replace(",", ".") if is_ambiguous else value


def add_rivals(rows: list[Row]) -> None:
    """Where a few labels answer all the rows, an answer must choose among them, and not list them."""
    labelled = [row for row in rows if row.keys and row.keys[0].kind == Kind.CONTAINS]
    labels = sorted({loose(value) for row in labelled for value in row.keys[0].values})
    worded = [label for label in labels if 2 < len(label) <= 40 and label[0].isalpha()]
    if len(labels) > MAX_RIVALS or 2 * len(labels) > len(labelled):
        return
    for row in labelled:
        own = set(map(loose, row.keys[0].values))
        row.keys[0] = replace(row.keys[0], rivals=[label for label in worded if label not in own])
