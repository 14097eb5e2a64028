"""Cuts what was read into passages that can be searched and quoted alone."""

import re
from collections.abc import Iterator

from files import sections
from files.documents import Document
from files.models import Passage
from files.terms import terms_of
from providers.calling.tokens import ample_tokens

LONGEST_TABLE_HEAD = 600
MARK_TOKENS = 6  # For the brackets and blank lines around a place.

_TABLE_HEAD = re.compile(r"^\|.*\n\|[-:| ]+\|$", re.MULTILINE)


def passages_of(document: Document) -> Iterator[Passage]:
    """Not saved, and of no content yet. A part with no text has one too, so that it keeps its place."""
    number = 0
    for index, part in enumerate(document.parts):
        for table_head, text in _pieces(part.text) if part.text else [("", "")]:
            yield Passage(
                number=number,
                part=index,
                place=part.place,
                room=ample_tokens(part.place + table_head + text) + MARK_TOKENS,
                table_head=table_head,
                terms=" ".join(terms_of(text)),
                text=text,
            )
            number += 1


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Rows mean little without the names of their columns, so each piece comes with those."""
    heads = _TABLE_HEAD.finditer(text)
    latest, coming, start = "", next(heads, None), 0
    for piece in sections.pieces(text):
        while coming and coming.start() <= start:
            latest, coming = coming[0] if len(coming[0]) <= LONGEST_TABLE_HEAD else "", next(heads, None)
        yield latest if piece.startswith("|") and not piece.startswith(latest) else "", piece
        start += len(piece)
