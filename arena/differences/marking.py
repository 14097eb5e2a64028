"""Two texts as rows side by side, with what only one of them has marked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import zip_longest
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe
from rapidfuzz.distance import Indel

# Aligning takes a bit of memory for each pair of pieces, so 25 MB. More than that are aligned in parts.
MAX_PIECES = 14_000
LOOK_AHEAD = 12  # Lines, for the one that a changed line became.
ALIKE = 0.5
CHANCE = 2  # So few pieces between two longer changes are the same by chance, as “of the” is.
UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"  # Chinese and Japanese.
PUNCTUATION = r"!-/:-@\[-^`{-~" "\u2010-\u2027«»"
WORD = rf"[^\s{PUNCTUATION}{UNSPACED}]+"
CODE_PIECE = re.compile(rf"{WORD}|\s+|.")
LINE_BREAK = re.compile(r"\n\s*")
INSIDE_A_WORD = r"(?:['’]|(?<=\d)[.,:](?=\d))"  # As in “don't”, “1,200.50” and “9:30”.
PROSE_PIECE = re.compile(rf"\n\s*|(?:{WORD}(?:{INSIDE_A_WORD}{WORD})*|.)[^\S\n]*")


class Stretch(NamedTuple):
    text: str
    is_marked: bool = False


class Run(NamedTuple):
    is_same: bool
    old: slice  # Its place among the pieces on the left.
    new: slice

    @property
    def size(self) -> int:
        return max(self.old.stop - self.old.start, self.new.stop - self.new.start)


class Line(NamedTuple):
    number: int
    text: str


@dataclass
class Cell:
    stretches: list[Stretch] = field(default_factory=list)
    number: int | None = None

    def html(self, tag: str) -> SafeString:
        """A template would take seconds over the stretches of a long answer."""
        marked = (f"<{tag}>{escape(text)}</{tag}>" if on else escape(text) for text, on in self.stretches)
        return mark_safe("".join(marked))


@dataclass
class Row:
    left: Cell | None
    right: Cell | None
    is_changed: bool = False
    is_unpaired: bool = False  # Its lines are not versions of each other.

    @property
    def cells(self) -> list[tuple[Cell | None, SafeString]]:
        sides = (self.left, "del"), (self.right, "ins")
        return [(cell, cell.html(tag) if cell else SafeString()) for cell, tag in sides]


def by_line(left: Sequence[Line], right: Sequence[Line]) -> Iterator[Row]:
    for is_same, old, new in _runs([line.text for line in left], [line.text for line in right]):
        if is_same:
            yield from (Row(_cell(a), _cell(b)) for a, b in zip(left[old], right[new], strict=True))
        else:
            yield from _changed_lines(left[old], right[new])


def by_word(left: str, right: str) -> Iterator[Row]:
    """A row ends where both texts begin a line."""
    a, b = PROSE_PIECE.findall(left.strip()), PROSE_PIECE.findall(right.strip())
    cells = Cell(), Cell()
    for is_same, old, new in _word_runs([each.strip() for each in a], [each.strip() for each in b]):
        if not is_same:
            _add(cells, "".join(a[old]), "".join(b[new]), is_marked=True)
            continue
        lines = (LINE_BREAK.split("".join(pieces)) for pieces in (a[old], b[new]))
        for number, texts in enumerate(zip(*lines, strict=True)):
            if number:
                yield _prose_row(cells)
                cells = Cell(), Cell()
            _add(cells, *texts, is_marked=False)
    if a or b:
        yield _prose_row(cells)


def _word_runs(left: list[str], right: list[str]) -> list[Run]:
    """A rewritten sentence is one change, and not a dozen around the small words that it kept."""
    runs: list[Run] = []
    for run in _runs(left, right):
        if not run.is_same and len(runs) > 1:
            before, between = runs[-2:]
            is_line_break = "" in left[between.old]
            is_chance = between.size <= CHANCE and between.size < min(before.size, run.size)
            if is_chance and not before.is_same and not is_line_break:
                del runs[-2:]
                run = Run(False, slice(before.old.start, run.old.stop), slice(before.new.start, run.new.stop))
        runs.append(run)
    return runs


def _runs(left: list[str], right: list[str]) -> Iterator[Run]:
    """By turns what is the same and what is not."""
    at_left = at_right = 0
    for start_left, start_right, size in _matches(left, right):
        if (start_left, start_right) != (at_left, at_right):
            yield Run(False, slice(at_left, start_left), slice(at_right, start_right))
        at_left, at_right = start_left + size, start_right + size
        if size:
            yield Run(True, slice(start_left, at_left), slice(start_right, at_right))


def _matches(left: list[str], right: list[str]) -> Iterator[tuple[int, int, int]]:
    numbers: dict[str, int] = {}
    a, b = ([numbers.setdefault(piece, len(numbers)) for piece in side] for side in (left, right))
    at_a = at_b = 0
    while at_a < len(a) and at_b < len(b):
        start_a, start_b = at_a, at_b
        part_a, part_b = a[at_a : at_a + MAX_PIECES], b[at_b : at_b + MAX_PIECES]
        for match in Indel.editops(part_a, part_b).as_matching_blocks()[:-1]:
            yield start_a + match.a, start_b + match.b, match.size
            at_a, at_b = start_a + match.a + match.size, start_b + match.b + match.size
        # The next parts begin after the last match, unless that would be little progress.
        if at_a - start_a + at_b - start_b < MAX_PIECES // 2:
            at_a, at_b = start_a + len(part_a), start_b + len(part_b)
    yield len(a), len(b), 0


def _changed_lines(left: Sequence[Line], right: Sequence[Line]) -> Iterator[Row]:
    """A line stands beside the one that it most resembles, and their words are compared."""
    unpaired: list[Line] = []
    at = 0
    for line in left:
        likeness = [_likeness(line, other) for other in right[at : at + LOOK_AHEAD]]
        if max(likeness, default=0) < ALIKE:
            unpaired.append(line)
            continue
        partner = at + likeness.index(max(likeness))
        yield from _unpaired(unpaired, right[at:partner])
        yield _paired(line, right[partner])
        unpaired, at = [], partner + 1
    yield from _unpaired(unpaired, right[at:])


def _likeness(one: Line, other: Line) -> float:
    return Indel.normalized_similarity(one.text.strip()[:300], other.text.strip()[:300])


def _unpaired(left: Sequence[Line], right: Sequence[Line]) -> Iterator[Row]:
    for a, b in zip_longest(left, right):
        old, new = (_cell(line, is_marked=True) if line else None for line in (a, b))
        yield Row(old, new, is_changed=True, is_unpaired=True)


def _paired(left: Line, right: Line) -> Row:
    a, b = CODE_PIECE.findall(left.text), CODE_PIECE.findall(right.text)
    cells = Cell(number=left.number), Cell(number=right.number)
    for is_same, old, new in _word_runs(a, b):
        _add(cells, "".join(a[old]), "".join(b[new]), is_marked=not is_same)
    return Row(*cells, is_changed=True)


def _cell(line: Line, *, is_marked: bool = False) -> Cell:
    return Cell([Stretch(line.text, is_marked)], line.number)


def _add(cells: tuple[Cell, Cell], left: str, right: str, *, is_marked: bool) -> None:
    for cell, text in zip(cells, (left, right), strict=True):
        if text:
            cell.stretches.append(Stretch(text, is_marked))


def _prose_row(cells: tuple[Cell, Cell]) -> Row:
    return Row(*cells, is_changed=any(each.is_marked for cell in cells for each in cell.stretches))
