"""The one check that a quote was really said, in plain text.

It forgives spaces, case, quote marks, dashes between words and line-end hyphens. Words and numbers match
whole, a number with its sign, comparator, currency and range.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from judging.boundaries import can_cut
from judging.folding import GAPS, LETTER, SOFT_HYPHEN, Folded

MAX_QUOTE = 5000  # Characters. Anything longer is not looked for.
MAX_LEFT_OUT = 300  # Characters that one ellipsis can stand for.

Span = tuple[int, int]

_GAP = f"[{GAPS}]"
_STOPS = ".,;:!?。、"
_OPENING = re.compile(rf"^(?:(?!(?<!\.)\.\d|!=)[{_STOPS}]|{_GAP})+")
_ELLIPSIS = re.compile(r"[\[(] ?\.(?: ?\.){2,} ?[\])]|\.(?: ?\.){2,}")
_PART = re.compile(rf"(?P<word>{LETTER}+)|(?P<number>(?:(?<![\w.])\.)?\d+(?:[.,:]\d+)*)|[^{GAPS}]")


@dataclass(frozen=True)
class Quote:
    """A source's own words, with any that the quoter left out put back."""

    start: int
    text: str
    left_out: tuple[Span, ...] = ()  # Places in `text`.

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def parts(self) -> list[tuple[str, bool]]:
        """The text in stretches, each with whether it was left out."""
        cuts = [0, *(at for span in self.left_out for at in span), len(self.text)]
        return [(self.text[start:end], bool(n % 2)) for n, (start, end) in enumerate(pairwise(cuts))]

    def overlaps(self, other: "Quote") -> bool:
        return self.start < other.end and other.start < self.end


class Source:
    """A text to look for quotes in. Keep it for the next quote: most of the work is done once."""

    def __init__(self, text: str) -> None:
        self.text = text

    def find(self, quoted: str) -> Quote | None:
        if len(quoted) > MAX_QUOTE:
            return None
        whole = _OPENING.sub("", Folded(quoted).text).rstrip(GAPS)
        pieces = [core for piece in _ELLIPSIS.split(whole) if (core := _core(piece))]
        # The dots may be the source's own, and a closing stop may be the quoter's.
        for reading in dict.fromkeys([(whole,), (_core(whole),), tuple(pieces)]):
            if spans := self._find_in_order(reading):
                return self._quote([self._folded.span(*span) for span in spans])
        return None

    @cached_property
    def _folded(self) -> Folded:
        return Folded(self.text)

    @cached_property
    def _squeezed(self) -> str:
        return _without_gaps(self._folded.text)

    def _find_in_order(self, pieces: Sequence[str]) -> list[Span]:
        # Most quotes that are not there are ruled out here, at the speed of a plain search.
        if not pieces or not all(
            _has_words(each) and _without_gaps(each) in self._squeezed for each in pieces
        ):
            return []
        first, *later = map(_pattern, pieces)
        found: list[Span] = []
        for opening in self._matches(first, 0, len(self._folded.text)):
            if found and opening[1] > found[1][0]:
                break
            # A later opening before the same second piece leaves less out.
            found = self._follow(opening, later, pieces[1:]) or found
            if found and not later:
                break
        return found

    def _follow(
        self, opening: Span, patterns: Sequence[re.Pattern[str]], pieces: Sequence[str]
    ) -> list[Span]:
        spans = [opening]
        for pattern, piece in zip(patterns, pieces, strict=True):
            end = spans[-1][1]
            span = next(self._matches(pattern, end, end + 2 * (MAX_LEFT_OUT + len(piece))), None)
            if span is None or span[0] - end > MAX_LEFT_OUT:
                return []
            spans.append(span)
        return spans

    def _matches(self, pattern: re.Pattern[str], start: int, end: int) -> Iterator[Span]:
        text = self._folded.text
        while match := pattern.search(text, start, end):
            if can_cut(text, match.start()) and can_cut(text, match.end()):
                yield match.span()
            start = match.start() + 1

    def _quote(self, spans: Sequence[Span]) -> Quote:
        start = spans[0][0]
        between = [(end, resume) for (_, end), (resume, _) in pairwise(spans)]
        left_out = tuple((a - start, b - start) for a, b in between if self.text[a:b].strip())
        return Quote(start, self.text[start : spans[-1][1]], left_out)


def _core(piece: str) -> str:
    return _OPENING.sub("", piece).rstrip(_STOPS + GAPS)


def _has_words(piece: str) -> bool:
    return any(map(str.isalnum, piece))


def _without_gaps(folded: str) -> str:
    for gap in GAPS:
        folded = folded.replace(gap, "")
    return folded


def _pattern(piece: str) -> re.Pattern[str]:
    parts = list(_PART.finditer(piece))
    pattern = _spelled(parts[0])
    for before, part in pairwise(parts):
        gap = piece[before.end() : part.start()]
        # “not able” is not “notable”, nor “4 0” “40”, nor “3. 5” “3.5”.
        parts_words = before["word"] and part["word"] and gap.strip(SOFT_HYPHEN)
        parts_numbers = part["number"] and gap and re.search(r"(\d[,:]?|\.)$", piece[: before.end()][-2:])
        pattern += _GAP + ("++" if parts_words or parts_numbers else "*+") + _spelled(part)
    return re.compile(pattern)


def _spelled(part: re.Match[str]) -> str:
    return f"{SOFT_HYPHEN}*+".join(part[0]) if part["word"] else re.escape(part[0])
