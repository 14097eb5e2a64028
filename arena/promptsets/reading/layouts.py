"""Which column plays which part. It is guessed from names and contents, and the owner may change it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from statistics import fmean

from arena.promptsets.reading import cells, names
from arena.promptsets.reading.delimited import is_lettered
from arena.promptsets.reading.names import name_of
from arena.promptsets.reading.records import Table, is_filled
from common.specs import Checks
from judging.checks import BadCheck, Check
from judging.marking import Kind, final_of_key

SAMPLE = 200
MAX_TEMPLATE = 20_000
# One pair of braces is also LaTeX's, so it is no placeholder straight after a word or another pair.
PLACEHOLDER = re.compile(r"\{\{ *([^{}\n]{1,100}?) *\}\}|(?<![\w}\\^])\{([^{}\n]{1,100})\}")
JUDGED = "judge"
MATCHES = {
    "": "Automatic",
    Kind.CONTAINS: "The final answer matches it",
    Kind.EXACT: "The answer is that and nothing else",
    Kind.STRICT: "Letter for letter",
    Kind.PATTERN: "It is a pattern",
    Kind.SCHEMA: "It is a JSON Schema",
    JUDGED: "It is a reference for the judge",
}
NUMBERINGS = {
    "0": "0 is the first option",
    "1": "1 is the first option",
    "text": "It is the option's own text",
}


class Role(StrEnum):
    PROMPT = "prompt"
    CONTEXT = "context"
    INPUT = "input"
    FILLS = "fills"
    SYSTEM = "system"
    HISTORY = "history"
    OPTIONS = "options"
    DISTRACTOR = "distractor"
    EXPECTED = "expected"
    MATCH = "match"
    REFERENCE = "reference"
    RUBRIC = "rubric"
    CATEGORY = "category"
    UNUSED = "unused"
    UNDECIDED = "undecided"  # It is not sent, and may be part of the task.


ROLES = {
    Role.PROMPT: "The prompt",
    Role.CONTEXT: "Sent before it",
    Role.INPUT: "Sent after it",
    Role.FILLS: "Fills the template",
    Role.SYSTEM: "System prompt",
    Role.HISTORY: "Earlier messages",
    Role.OPTIONS: "Options",
    Role.DISTRACTOR: "A wrong option",
    Role.EXPECTED: "Expected answer",
    Role.MATCH: "How to check it",
    Role.REFERENCE: "Judge's reference",
    Role.RUBRIC: "Judge's rubric",
    Role.CATEGORY: "Category",
    Role.UNUSED: "Not sent",
}


@dataclass(frozen=True)
class Layout:
    """Whatever is left blank is worked out."""

    roles: Mapping[str, str] = field(default_factory=dict)  # By column.
    template: str = ""  # In place of a prompt's column, as in "Translate {{text}}".
    match: str = ""  # For the rows that do not say.
    numbering: str = ""  # What a number means as the answer to a question with options.
    check: str = ""  # One of `judging.checks`, for every answer.
    check_text: str = ""
    skips_unreadable: bool = False
    is_confirmed: bool = False  # The owner has read the doubts about how the file was read.

    def columns(self, *roles: Role) -> list[str]:
        return [column for column, role in self.roles.items() if role in roles]


def placeholders(template: str) -> list[str]:
    return [double or single for double, single in PLACEHOLDER.findall(template)]


def is_prose(text: str) -> bool:
    """Too long for any answer to repeat it word for word."""
    words = len(text.split())
    is_sentence = text.endswith((".", "!", "?")) and words >= 7
    return words > 12 or is_sentence or len(text) > 120 or (len(text) > 20 and text.endswith("。"))


def check_layout(table: Table, layout: Layout) -> None:
    with Checks() as checks:
        for column, role in layout.roles.items():
            if column not in table.columns:
                checks.fail("roles", "unknown_choice", f"There is no column “{column[:60]}”.")
            elif role not in list(Role):
                checks.fail("roles", "unknown_choice", f"A column's part is one of {', '.join(ROLES)}.")
        checks.text("template", layout.template, MAX_TEMPLATE)
        known = set(map(name_of, table.columns))
        found = PLACEHOLDER.findall(layout.template)
        listed = ", ".join(f"{{{{{column}}}}}" for column in table.columns[:12])
        if unknown := [
            double for double, _ in found if double and name_of(double) not in known and '"' not in double
        ]:
            checks.fail(
                "template", "unknown_column", f"There is no column “{unknown[0]}”. There are {listed}."
            )
        elif layout.template and not any(name_of(double or single) in known for double, single in found):
            checks.fail("template", "no_column", f"Name a column in it, or every row is the same: {listed}.")
        for name, value, allowed in [
            ("match", layout.match, MATCHES),
            ("numbering", layout.numbering, NUMBERINGS),
        ]:
            if value and value not in allowed:
                checks.fail(name, "unknown_choice", f"This is one of {', '.join(filter(None, allowed))}.")
        if layout.check or layout.check_text.strip():
            try:
                Check(layout.check, layout.check_text).validate()
            except BadCheck as fault:
                checks.fail("check_text", "bad_check", str(fault))


def guess_roles(table: Table, layout: Layout) -> dict[str, str]:
    """The layout's own, and a guess for each other column."""
    return _Guess(table, layout).roles()


class _Guess:
    def __init__(self, table: Table, layout: Layout) -> None:
        self.table, self.template = table, layout.template
        self.given: dict[str, str] = dict(layout.roles)
        self.free = [column for column in table.columns if column not in self.given]

    def roles(self) -> dict[str, str]:
        self._give(Role.UNUSED, [column for column in self.free if not self.table.values(column)])
        self._headerless()
        self._give(Role.EXPECTED, [column for column in self.free if names.ASSERTIONS.fullmatch(column)])
        templated = set(map(name_of, placeholders(self.template)))
        self._give(Role.FILLS, [column for column in self.free if name_of(column) in templated])
        self._prompt()
        for role, called in [
            (Role.CONTEXT, names.CONTEXT),
            (Role.SYSTEM, names.SYSTEM),
            (Role.HISTORY, names.HISTORY),
            (Role.MATCH, names.MATCH),
            (Role.RUBRIC, names.RUBRIC),
        ]:
            self._give(role, self._called(called))
        if list(map(name_of, self.table.columns)) == ["q", "a"]:
            self._give(Role.EXPECTED, self._called(["a"]))
        self._options()
        self._answers()
        categories = [each for each in self.free if name_of(each).removeprefix("metadata ") in names.CATEGORY]
        self._give(Role.CATEGORY, self._called(names.CATEGORY)[:1] or categories[:1])
        self._give(Role.UNUSED, [column for column in self.free if column in categories])
        self._fall_back()
        used = {name_of(name) for name in self._placeholders()}
        self._give(Role.FILLS, [each for each in self.free if name_of(each) in used])
        aside = [each for each in self.free if self._is_aside(each) and not self._tells_rows_apart(each)]
        self._give(Role.UNUSED, aside)
        self._give(Role.UNDECIDED, list(self.free))
        return {column: self.given[column] for column in self.table.columns}

    def _give(self, role: Role, columns: list[str]) -> None:
        for column in columns:
            self.given[column] = role.value
            self.free.remove(column)

    def _with(self, *roles: Role) -> list[str]:
        return [column for column, role in self.given.items() if role in roles]

    def _called(self, called: list[str]) -> list[str]:
        found = [column for column in self.free if name_of(column) in called]
        return sorted(found, key=lambda column: called.index(name_of(column)))

    def _share(self, column: str, test: Callable[[str], object]) -> float:
        return fmean(bool(test(cells.text_of(value))) for value in self.table.values(column)[:SAMPLE])

    def _overlap(self, one: str, others: list[str]) -> bool:
        rows = (record.cells for record in self.table.records)
        return any(is_filled(row.get(one)) and is_filled(row.get(other)) for row in rows for other in others)

    def _headerless(self) -> None:
        columns = self.table.columns
        if self.given or not all(re.fullmatch(r"Column \d+", column) for column in columns):
            return
        rows = [
            [cells.text_of(record.cells.get(column)) for column in columns] for record in self.table.records
        ]
        numbered = len(columns) >= 5 and all(row[-1] in map(str, range(len(row) - 1)) for row in rows)
        if numbered or sum(map(is_lettered, rows)) >= 0.8 * len(rows):
            self._give(Role.PROMPT, columns[:1])
            self._give(Role.OPTIONS, columns[1:-1])
            self._give(Role.EXPECTED, columns[-1:])

    def _prompt(self) -> None:
        if self.template or self._with(Role.PROMPT):
            return
        for column in self._called(names.PROMPT):
            if not self._overlap(column, self._with(Role.PROMPT)):
                self._give(Role.PROMPT, [column])
        if not self._with(Role.PROMPT):
            self._give(Role.PROMPT, self._called(names.MAYBE_PROMPT)[:1])
        used = {name_of(name) for name in self._placeholders()}
        self._give(Role.INPUT, [each for each in self._called(names.INPUT) if name_of(each) not in used])
        self._give(Role.CONTEXT, self._called(["instruction", "instructions"]))

    def _options(self) -> None:
        if self._with(Role.OPTIONS, Role.DISTRACTOR):
            return
        used = {name_of(name) for name in self._placeholders()}
        several = [column for column in self.free if names.ONE_OPTION.fullmatch(name_of(column))]
        several = [column for column in several if name_of(column) not in used]
        self._give(Role.OPTIONS, self._called(names.OPTIONS)[:1] or (several if len(several) > 1 else []))
        if not self._with(Role.OPTIONS):
            wrong = [each for each in self.free if names.WRONG_OPTION.fullmatch(name_of(each))]
            listed = self._called(["incorrect answers"]) if self._called(["correct answer"]) else []
            are_lists = all(isinstance(value, list) for each in listed for value in self.table.values(each))
            self._give(Role.DISTRACTOR, wrong or (listed if are_lists else []))

    def _answers(self) -> None:
        has_options = bool(self._with(Role.OPTIONS, Role.DISTRACTOR))
        if self._called(["reference", "ground truth"]):  # Beside these, it is what some model once said.
            self._give(Role.UNUSED, self._called(["response"]))
        has_turns = any(name_of(column) == "turns" for column in self._with(Role.PROMPT))
        for column in self._called(names.EXPECTED):
            is_worked = self._share(column, final_of_key) > 0.5
            is_long = not is_worked and not has_options and self._share(column, is_prose) > 0.5
            if name_of(column) in ("reference", "solution") and (is_long or has_turns):
                self._give(Role.REFERENCE, [column])
            else:
                self._give(
                    Role.UNUSED if self._overlap(column, self._with(Role.EXPECTED)) else Role.EXPECTED,
                    [column],
                )
        for column in self._called(names.REFERENCE):
            is_output = name_of(column) in ("output", "completion") and not self._with(Role.EXPECTED)
            is_label = (
                is_output and self._share(column, lambda text: len(text.split()) <= 3 and len(text) < 30) == 1
            )
            self._give(Role.EXPECTED if is_label else Role.REFERENCE, [column])

    def _fall_back(self) -> None:
        """With no better sign, the prompt is the first column, unless another has far more text."""
        if self.template or self._with(Role.PROMPT):
            return
        likely = [each for each in self.free if not self._is_aside(each)] or self._with(Role.CONTEXT)
        likely = likely or self._called(names.MAYBE_SUBJECT)
        if likely:
            sizes = {each: sum(len(str(value)) for value in self.table.values(each)) for each in likely}
            column = max(likely, key=lambda each: sizes[each] * (3 if each == likely[0] else 1))
            self.given[column] = Role.PROMPT.value
            self.free = [each for each in self.free if each != column]

    def _placeholders(self) -> set[str]:
        texts = [value for column in self._with(Role.PROMPT) for value in self.table.values(column)[:SAMPLE]]
        return {
            name for text in [self.template, *texts] if isinstance(text, str) for name in placeholders(text)
        }

    def _tells_rows_apart(self, column: str) -> bool:
        """Whether many rows would send the same without it."""
        if name_of(column) not in names.MAYBE_SUBJECT:
            return False
        sent = self._with(Role.PROMPT, Role.CONTEXT, Role.INPUT, Role.FILLS, Role.OPTIONS, Role.HISTORY)
        without, with_it = (
            len(
                {
                    hash(tuple(cells.text_of(row.cells.get(each)) for each in some))
                    for row in self.table.records
                }
            )
            for some in (sent, [*sent, column])
        )
        return with_it >= 1.5 * without

    def _is_aside(self, column: str) -> bool:
        name = name_of(column)
        if names.MEDIA.fullmatch(name):
            return False
        if name in names.ASIDE or names.AN_ID.fullmatch(name) or column.startswith("__"):
            return True
        if name == "title" and self._with(Role.CONTEXT):  # Of the passage.
            return True
        rows = [record.cells for record in self.table.records if is_filled(record.cells.get(column))]
        written = [cells.text_of(row[column]) for row in rows]
        if not name and all(map(str.isdigit, written)):  # Such as "#".
            return True
        if re.fullmatch(r"Column \d+", column) and written in (
            [str(n + 1) for n in range(len(rows))],
            [str(n) for n in range(len(rows))],
        ):
            return True
        sent = self._with(Role.PROMPT, Role.CONTEXT, Role.INPUT)
        return all(
            any(text.casefold() in cells.text_of(row.get(other)).casefold() for other in sent)
            for row, text in zip(rows, written, strict=True)
        )
