"""Chooses the largest type in which a memo is one sheet of A4 and of Letter. It follows `memo.css`."""

import math
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

SIZES = range(21, 9, -1)  # In half points. Each has a class in the stylesheet.
WIDTH, HEIGHT = 527, 715  # In points, within the margins: A4 is the narrower, and Letter the shorter.
LEADING = 1.25
COLUMN = 0.47  # Of the width.
FIXED_LINES = 11  # The kicker, the labels, the rules and the space between the parts.
HEADING_LINES, POINT_LINES = 2.2, 0.45  # What each adds to its text.
RAGGED_EMS = 2.5  # Lost at the end of a line.

Block = Sequence[tuple[str, float]]  # Paragraphs, each with the size of its type against the body's.


def type_size(across: Block, columns: Sequence[Block]) -> int:
    """`columns` stand two in a row, and a point is two of their paragraphs."""

    def height(points: float) -> float:
        rows = zip_longest(columns[::2], columns[1::2], fillvalue=())
        lines = sum(
            max(
                HEADING_LINES + len(each) / 2 * POINT_LINES + _lines(each, WIDTH * COLUMN / points)
                for each in row
            )
            for row in rows
        )
        return (FIXED_LINES + _lines(across, WIDTH / points) + lines) * points * LEADING

    return next((size for size in SIZES if height(size / 2) <= HEIGHT), SIZES[-1])


def _lines(block: Block, ems: float) -> float:
    return sum(math.ceil(sum(map(_ems, text)) / (ems / scale - RAGGED_EMS)) * scale for text, scale in block)


def _ems(character: str) -> float:
    if not character.isascii():
        return 1.05 if unicodedata.east_asian_width(character) in "WF" else 0.68
    if character in "mwMW@%":
        return 0.9
    return 0.7 if character.isupper() else 0.58 if character.isdigit() else 0.43
