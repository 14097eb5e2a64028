"""Cuts a text into pieces small enough to go along with a prompt, or to show on one page."""

import re
from collections.abc import Iterator

LONGEST = 1200
# Where to cut, best first: before a heading, between paragraphs, lines, sentences, words.
_BREAKS = [
    re.compile(pattern) for pattern in [r"\n(?=#{1,6} )", r"\n\s*\n", r"\n", r"[.!?]\s|[。！？]", r"\s"]
]


def split(text: str, longest: int = LONGEST) -> Iterator[str]:
    return filter(None, map(str.strip, pieces(text, longest)))


def pieces(text: str, longest: int = LONGEST) -> Iterator[str]:
    """Joined, they are the text again."""
    start = 0
    while start < len(text):
        end = _cut(text, start, longest)
        yield text[start:end]
        start = end


def _cut(text: str, start: int, longest: int) -> int:
    if len(text) - start <= longest:
        return len(text)
    for pattern in _BREAKS:
        if breaks := list(pattern.finditer(text, start + longest // 4, start + longest)):
            return breaks[-1].end()
    return start + longest
