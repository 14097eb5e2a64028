"""Multiple choice: the options that a row sends, and which of them its answer names."""

import random
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from string import ascii_uppercase

from arena.promptsets.reading import cells
from arena.promptsets.reading.cells import BadCell, Options
from arena.promptsets.reading.columns import Columns
from arena.promptsets.reading.layouts import NUMBERINGS, Role
from arena.promptsets.reading.names import name_of
from arena.promptsets.reading.records import Record
from arena.promptsets.reading.row import Row
from judging.marking import Key, Kind
from judging.phrases import bare

ASK_FOR_LETTER = "Choose one option. End with a line that has “Answer:” and its letter."
ASK_FOR_LETTERS = "Choose every option that is right. End with a line that has “Answer:” and their letters."
ASK_FOR_ENDING = "Which option continues the text best?"
_SEVERAL = re.compile(r"(?:[A-Za-z]|\d\d?)(?:(?:,? and | ?[,;|&] ?| )(?:[A-Za-z]|\d\d?))+")


class Choices:
    def __init__(self, columns: Columns) -> None:
        self.columns, self.table, self.layout = columns, columns.table, columns.layout

    def options(self, record: Record) -> Options | None:
        listed = [value for _, value in self.columns.cells(record, Role.DISTRACTOR)]
        if wrong := [each for value in listed for each in cells.answers_of(value)]:
            if not (right := self.columns.answers(record)):
                raise BadCell("has wrong options and no right answer")
            return _shuffled(replace(cells.options_of([right[0], *wrong]), right=[0]))
        if not self.columns.cells(record, Role.OPTIONS):
            return None
        columns = self.columns[Role.OPTIONS]
        are_scores = name_of(columns[0]).endswith(("scores", "targets"))
        return cells.options_of([record.cells.get(column) for column in columns], are_scores=are_scores)

    @cached_property
    def _as_written(self) -> list[tuple[Options, list[str]]]:
        """The options and the answers of each row that has options."""
        found = []
        for record in self.table.records if self.columns[Role.OPTIONS] else ():
            with suppress(BadCell):
                if options := self.options(record):
                    found.append((options, self.columns.answers(record)))
        return found

    @cached_property
    def _questions(self) -> list[tuple[Options, list[str]]]:
        """The same, with each answer naming one option."""
        return [(options, _all_parts(options, answers)) for options, answers in self._as_written]

    @cached_property
    def _asks_for_several(self) -> bool:
        """If one row does, all do. Or the request would give away which have only one right option."""
        return any(
            len(_parts(options, answer)) > 1 for options, answers in self._as_written for answer in answers
        )

    @cached_property
    def shuffles(self) -> bool:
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

    def add_to(self, row: Row, record: Record, options: Options) -> None:
        options = _shuffled(options) if self.shuffles else options
        answers = _all_parts(options, self.columns.answers(record))
        right = [
            ascii_uppercase[each] for each in options.right or [self._pick(options, each) for each in answers]
        ]
        key = (
            Key(Kind.CHOICES, [",".join(sorted(set(right)))])
            if self._asks_for_several
            else Key(Kind.CHOICE, right)
        )
        listed = "\n".join(
            f"{letter}. {text}" for letter, text in zip(ascii_uppercase, options.texts, strict=False)
        )
        is_ending = any(name_of(column).startswith("ending") for column in self.columns[Role.OPTIONS])
        ask = "\n\n".join(
            [
                "",
                *[ASK_FOR_ENDING] * is_ending,
                listed,
                ASK_FOR_LETTERS if self._asks_for_several else ASK_FOR_LETTER,
            ]
        )
        if row.follow_ups:
            row.follow_ups[-1] += ask
        else:
            row.text += ask
        row.options = options.texts
        row.keys = [key] if right else []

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


def _parts(options: Options, answer: str) -> list[str]:
    """An answer such as "A,C", "0;2" or "AC" names several options, unless it is one option's text."""
    if _by_number(options, answer, "text") is not None:
        return [answer]
    if _SEVERAL.fullmatch(answer):
        return [each for each in re.findall(r"\w+", answer) if each != "and"]
    is_run = re.fullmatch("[A-J]{2,}", answer) and list(answer) == sorted(set(answer))
    return list(answer) if is_run else [answer]


def _all_parts(options: Options, answers: list[str]) -> list[str]:
    return [part for answer in answers for part in _parts(options, answer)]
