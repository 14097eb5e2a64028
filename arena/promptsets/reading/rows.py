"""Applies a layout to a table: what each row sends, and how its answers are marked."""

import random
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from string import ascii_uppercase
from typing import Any

from arena.promptsets.reading import assertions, cells, names
from arena.promptsets.reading.cells import BadCell, Options, Turn, text_of
from arena.promptsets.reading.layouts import (
    JUDGED,
    MATCHES,
    MAX_TEMPLATE,
    NUMBERINGS,
    PLACEHOLDER,
    ROLES,
    Layout,
    Role,
    guess_roles,
    is_prose,
)
from arena.promptsets.reading.names import name_of
from arena.promptsets.reading.records import Record, Table, Unreadable, is_filled
from common.specs import Checks
from judging.checks import BadCheck, Check
from judging.marking import CHECKS, Key, Kind, final_of_key
from judging.phrases import bare

MAX_CHARACTERS = 120_000  # That one row sends.
MAX_TOTAL_CHARACTERS = 100_000_000  # A template, or a passage that many rows share, is sent with each.
MAX_TURNS = 20
MAX_CATEGORIES, MAX_TAGS = 100, 10
OTHER = "(others)"
ASK_FOR_LETTER = "Choose one option. End with a line that has “Answer:” and its letter."
ASK_FOR_ENDING = "Which option continues the text best?"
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


@dataclass
class Row:
    text: str
    line: int = 0
    system: str = ""
    history: list[Turn] = field(default_factory=list)
    follow_ups: list[str] = field(default_factory=list)  # Each is sent once the model has answered.
    options: list[str] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    reference: str = ""
    rubric: str = ""
    categories: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(map(len, [self.text, self.system, *self.follow_ups, *(said for _, said in self.history)]))


@dataclass(frozen=True)
class Reading:
    layout: Layout  # With a part for every column.
    rows: list[Row]
    faults: list[str]  # Of the rows that are left out, by the owner's leave.
    remarks: list[str]
    questions: list[str]  # Start waits for these.
    numberings: list[str]  # What a number could mean as an answer, if more than one thing.


def read_rows(table: Table, layout: Layout) -> Reading:
    """Raises Invalid. A row that cannot be read refuses the whole, unless the layout leaves such out."""
    _check(table, layout)
    reader = _Reader(table, replace(layout, roles=guess_roles(table, layout)))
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
    return Reading(
        reader.layout, rows, faults, reader.remarks(rows), reader.questions(rows), reader.numberings
    )


def _check(table: Table, layout: Layout) -> None:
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


def _limit_categories(rows: list[Row]) -> None:
    counts = Counter(name for row in rows for name in row.categories)
    kept = dict(counts.most_common(MAX_CATEGORIES))
    for row in rows:
        row.categories = list(dict.fromkeys(name if name in kept else OTHER for name in row.categories))


class _Reader:
    def __init__(self, table: Table, layout: Layout) -> None:
        self.table, self.layout = table, layout
        self.columns = {role: layout.columns(role) for role in Role}
        self.valid: set[Check] = set()
        self.placed: set[str] = set()  # The columns that have filled a place in some prompt.

    def row(self, record: Record) -> Row:
        row = self._request(record)
        row.line = record.line
        if options := self._options(record):
            self._add_options(row, record, options)
        else:
            self._add_keys(row, record)
        if self.layout.check:
            kind = next(kind for kind, check in CHECKS.items() if check == self.layout.check)
            row.keys.append(Key(kind, [self.layout.check_text]))
        self._validate(row.keys)
        row.reference = self._joined(record, Role.REFERENCE, row.reference, labelled=True)
        row.rubric = self._joined(record, Role.RUBRIC, row.rubric)
        for column, value in self._cells(record, Role.CATEGORY):
            row.categories += cells.tags_of(value, is_list=name_of(column).endswith("s"))[:MAX_TAGS]
        if max(row.size, len(row.reference), len(row.rubric), len(str(row.keys))) > MAX_CHARACTERS:
            raise BadCell(f"is longer than {MAX_CHARACTERS:,} characters")
        return row

    def remarks(self, rows: list[Row]) -> list[str]:
        said = list(self.table.remarks)
        if self._shuffles or self.columns[Role.DISTRACTOR]:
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

    def questions(self, rows: list[Row]) -> list[str]:
        asked = [] if self.layout.is_confirmed else [*self.table.doubts, *self._unexplained_labels(rows)]
        unsent = self.layout.columns(Role.UNDECIDED, Role.FILLS, *[Role.PROMPT] * bool(self.layout.template))
        asked += [
            f"The column “{column}” is not being sent, and may be part of the task."
            for column in unsent
            if column not in self.placed
        ]
        if self.numberings and self.layout.numbering not in self.numberings:
            meanings = " or that ".join(
                NUMBERINGS[each].replace("It is", "a number is") for each in self.numberings
            )
            asked.append(f"The answers are numbers. They could mean that {meanings}.")
        return asked if rows else [*asked, "No row can be read as the columns stand."]

    def _unexplained_labels(self, rows: list[Row]) -> list[str]:
        """A set for classifiers has bare texts and the numbers of their classes, and asks nothing."""
        is_bare = all(name_of(column) not in names.PROMPT for column in self.columns[Role.PROMPT])
        if not is_bare or self.layout.template or any(row.options or row.system for row in rows):
            return []
        return [
            f"The column “{column}” holds numbers, and the prompts may not say what they stand for. "
            "A template can ask the question."
            for column in self.columns[Role.EXPECTED]
            if name_of(column) == "label"
            and all(text_of(each).isdigit() for each in self.table.values(column))
        ]

    def _cells(self, record: Record, role: Role) -> list[tuple[str, Any]]:
        return [
            (column, value) for column in self.columns[role] if is_filled(value := record.cells.get(column))
        ]

    def _joined(self, record: Record, role: Role, first: str = "", *, labelled: bool = False) -> str:
        labelled = labelled and len(self.columns[role]) > 1
        texts = [f"{column}: " * labelled + text_of(value) for column, value in self._cells(record, role)]
        return "\n\n".join(filter(None, [first, *texts]))

    def _request(self, record: Record) -> Row:
        used: set[str] = set()
        turns = [turn for _, value in self._cells(record, Role.HISTORY) for turn in _history(value)]
        asked = self._asked(record, used)
        self.placed |= used
        system = [
            self._joined(record, Role.SYSTEM),
            *(said for who, said in turns + asked if who == "system"),
        ]
        turns, asked = ([turn for turn in each if turn[0] != "system"] for each in (turns, asked))
        reference = ""
        while asked and asked[-1][0] == "assistant":  # As in a file for fine-tuning.
            reference = asked.pop()[1]
        first = max((index + 1 for index, (who, _) in enumerate(asked) if who == "assistant"), default=0)
        texts = [said for _, said in asked[first:]] or [""]
        if not self._takes_turns(record):
            texts = ["\n\n".join(texts)]
        before, after = (
            [text_of(value) for column, value in self._cells(record, role) if column not in used]
            for role in (Role.CONTEXT, Role.INPUT)
        )
        text = "\n\n".join(filter(None, [*before, texts[0], *after]))
        if not (texts[0] or after):
            if not any(system[1:]):
                raise BadCell("has no “prompt”")
            text = "\n\n".join(
                filter(None, [*before, system.pop()])
            )  # No vendor takes a system prompt alone.
        if len(texts) > MAX_TURNS:
            raise BadCell(f"has over {MAX_TURNS} turns")
        system_text = "\n\n".join(filter(None, system))
        return Row(text, 0, system_text, turns + asked[:first], texts[1:], reference=reference)

    def _takes_turns(self, record: Record) -> bool:
        """Whether its texts are sent one by one, each after the answer to the last."""
        return any(
            name_of(column) in names.CONVERSATION or isinstance(value, list)
            for column, value in self._cells(record, Role.PROMPT)
        )

    def _asked(self, record: Record, used: set[str]) -> list[Turn]:
        if self.layout.template:
            text = self._filled(self.layout.template, record, used, self.table.columns)
            return [("user", text)] if any(is_filled(record.cells.get(column)) for column in used) else []
        turns = []
        spare = self.layout.columns(Role.FILLS, Role.UNDECIDED, Role.CONTEXT, Role.INPUT, Role.CATEGORY)
        spare = [column for column in spare if name_of(column) not in names.EXPECTED]
        for column, value in self._cells(record, Role.PROMPT):
            inner, is_named = cells.unpacked(value), name_of(column) in names.CONVERSATION
            if (
                cells.is_conversation(inner)
                and (is_named or not isinstance(value, str) or "role" in value[:20])
            ) or (is_named and isinstance(inner, list)):
                turns += cells.turns_of(inner)
            elif isinstance(value, list | dict):
                raise BadCell(
                    f"has a list or an object as its “{column}”. For several turns, call it “turns”"
                )
            else:
                turns.append(("user", self._filled(text_of(value), record, used, spare)))
        return turns

    def _filled(self, template: str, record: Record, used: set[str], columns: list[str]) -> str:
        by_name, size = {name_of(column): column for column in columns}, len(template)

        def value(found: re.Match[str]) -> str:
            nonlocal size
            if not (column := by_name.get(name_of(found[1] or found[2]))):
                return found[0]
            used.add(column)
            text = text_of(record.cells.get(column))
            if (size := size + len(text)) > 2 * MAX_CHARACTERS:
                raise BadCell(f"is longer than {MAX_CHARACTERS:,} characters")
            return text

        return PLACEHOLDER.sub(value, template).strip()

    def _answers(self, record: Record) -> list[str]:
        return [
            answer for _, value in self._cells(record, Role.EXPECTED) for answer in cells.answers_of(value)
        ]

    def _options(self, record: Record) -> Options | None:
        if wrong := [text_of(value) for _, value in self._cells(record, Role.DISTRACTOR)]:
            if not (right := self._answers(record)):
                raise BadCell("has wrong options and no right answer")
            return _shuffled(replace(cells.options_of([right[0], *wrong]), right=[0]))
        if not self._cells(record, Role.OPTIONS):
            return None
        columns = self.columns[Role.OPTIONS]
        are_scores = name_of(columns[0]).endswith(("scores", "targets"))
        return cells.options_of([record.cells.get(column) for column in columns], are_scores=are_scores)

    @cached_property
    def _questions(self) -> list[tuple[Options, list[str]]]:
        """The options and the answers of each row that has options."""
        found = []
        for record in self.table.records if self.columns[Role.OPTIONS] else ():
            with suppress(BadCell):
                if options := self._options(record):
                    found.append((options, self._answers(record)))
        return found

    @cached_property
    def _shuffles(self) -> bool:
        return len(self._questions) >= 5 and all(options.right == [0] for options, _ in self._questions)

    @cached_property
    def _is_lettered(self) -> bool:
        """Not where the options are themselves letters, such as blood groups, and each answer is one."""
        if all(each in options.texts for options, answers in self._questions for each in answers):
            return False
        return all(
            re.fullmatch(r"\(?[A-Za-z][.)]?", each) for _, answers in self._questions for each in answers
        )

    @cached_property
    def _readings(self) -> dict[str, list[int | None]]:
        """Each thing that a number could mean, and what it then picks. Only those that fit most rows."""
        every = [(options, answer) for options, answers in self._questions for answer in answers]
        numbered = [(options, answer) for options, answer in every if _is_index(options, answer)]
        picks = {
            way: [_by_number(options, answer, way) for options, answer in numbered] for way in NUMBERINGS
        }
        misses = {way: picked.count(None) for way, picked in picks.items()}
        if not misses["text"] and len(numbered) < len(every) and not any(each.labels for each, _ in every):
            return {"text": picks["text"]}  # As the other rows' answers are.
        return {way: picked for way, picked in picks.items() if misses[way] == min(misses.values())}

    @cached_property
    def numberings(self) -> list[str]:
        return list(self._readings) if len({tuple(picked) for picked in self._readings.values()}) > 1 else []

    def _add_options(self, row: Row, record: Record, options: Options) -> None:
        options = _shuffled(options) if self._shuffles else options
        right = options.right or [self._pick(options, answer) for answer in self._answers(record)]
        listed = "\n".join(
            f"{letter}. {text}" for letter, text in zip(ascii_uppercase, options.texts, strict=False)
        )
        is_ending = any(name_of(column).startswith("ending") for column in self.columns[Role.OPTIONS])
        ask = "\n\n".join(["", *[ASK_FOR_ENDING] * is_ending, listed, ASK_FOR_LETTER])
        if row.follow_ups:
            row.follow_ups[-1] += ask
        else:
            row.text += ask
        row.options = options.texts
        row.keys = [Key(Kind.CHOICE, [ascii_uppercase[index] for index in right])] if right else []

    def _pick(self, options: Options, answer: str) -> int:
        def by_letter() -> int | None:
            found = re.fullmatch(r"(?i)(?:option |choice )?\(?([a-z])(?:[.):]\s*(.*))?", answer, re.DOTALL)
            index = ascii_uppercase.find(found[1].upper()) if found else -1
            if not found or not 0 <= index < len(options.texts):
                return None
            return index if not found[2] or bare(found[2]) == bare(options.texts[index]) else None

        def by_column() -> int | None:
            called = list(map(name_of, self.columns[Role.OPTIONS]))[: len(options.texts)]
            return called.index(name_of(answer)) if name_of(answer) in called else None

        ways: list[Callable[[], int | None]] = [
            lambda: _by_number(options, answer, "text"),
            by_letter,
            by_column,
        ]
        if answer.upper() in options.labels:
            return options.labels.index(answer.upper())
        if _is_index(options, answer):
            ways = [lambda: _by_number(options, answer, self.layout.numbering or next(iter(self._readings)))]
        elif self._is_lettered:
            ways.insert(0, by_letter)
        if (index := next((found for way in ways if (found := way()) is not None), None)) is None:
            raise BadCell(
                f"has the answer “{answer[:40]}”, which is none of its {len(options.texts)} options"
            )
        return index

    def _add_keys(self, row: Row, record: Record) -> None:
        written = self._joined(record, Role.MATCH)
        if written and name_of(written) not in SPELLINGS:
            known = ", ".join(dict.fromkeys(SPELLINGS.values()))
            raise BadCell(f"has the match “{written[:40]}”. The matches are {known}")
        match, answers = SPELLINGS[name_of(written)] if written else self.layout.match, []
        for column, value in self._cells(record, Role.EXPECTED):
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
            row.keys.append(Key(Kind.FORMULA if is_maths else match or Kind.CONTAINS, values))

    def _is_maths(self, answer: str, worked: str | None) -> bool:
        return bool(worked and "\\boxed" in answer) or self._has_boxed_solutions

    @cached_property
    def _has_boxed_solutions(self) -> bool:
        solutions = [each for each in self.table.columns if name_of(each) == "solution"]
        return any(
            "\\boxed" in text_of(value) for column in solutions for value in self.table.values(column)[:5]
        )

    def _validate(self, keys: list[Key]) -> None:
        for check in {check for key in keys for check in key.checks} - self.valid:
            try:
                check.validate()
            except BadCheck as fault:
                raise BadCell(f"has a check that cannot be used. {str(fault).rstrip('.')}") from None
            self.valid.add(check)


def _history(value: Any) -> list[Turn]:
    """Texts alone are taken as the user's and the assistant's by turns."""
    value = cells.unpacked(value)
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return [(("user", "assistant")[index % 2], text) for index, text in enumerate(value) if text.strip()]
    return cells.turns_of(value)


def _is_index(options: Options, answer: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,2}(\.0)?", answer)) and answer not in options.labels


def _by_number(options: Options, answer: str, way: str) -> int | None:
    if way == "text":
        exact = [index for index, text in enumerate(options.texts) if text == answer]
        alike = (index for index, text in enumerate(options.texts) if bare(text) == bare(answer))
        return exact[0] if exact else next(alike, None)
    index = int(float(answer)) - int(way)
    return index if 0 <= index < len(options.texts) else None


def _shuffled(options: Options) -> Options:
    """The same way each time, so that two runs of a file can be compared."""
    order = random.Random("\n".join(options.texts)).sample(range(len(options.texts)), len(options.texts))
    return Options(
        [options.texts[index] for index in order], [], [order.index(each) for each in options.right]
    )
