"""Finds a quote in a turn, forgiving spaces, case, quote marks and Markdown but no change of words."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from streams.markdown.rendering import plain

FORGIVEN = frozenset("\"'`*_~#>\\$“”‘’„‚«»‹›「」『』ʼ")
LOOSE_ENDS = ".,;:!?-。、"
FEWEST_BYTES = 6  # “I agree” and two Chinese characters are quotes. “It” is in every turn.
LONGEST_QUOTE = 400
SENTENCE = re.compile(r"\S.*?(?:[.!?][\"'”’)]*(?=\s)|[。！？؟]|$)", re.MULTILINE)


@dataclass(frozen=True)
class Quote:
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def overlaps(self, other: "Quote") -> bool:
        return self.start < other.end and other.start < self.end


class TurnText:
    """A turn as its reader sees it: the words without the Markdown, a line for each paragraph."""

    def __init__(self, source: str) -> None:
        self.text = plain(source)

    @cached_property
    def _skeleton(self) -> tuple[str, list[int]]:
        return _skeleton(self.text)

    @cached_property
    def sentences(self) -> list[Quote]:
        return [Quote(found.start(), found[0][:LONGEST_QUOTE]) for found in SENTENCE.finditer(self.text)]

    def find(self, quoted: str) -> Quote | None:
        if len(quoted) > 2 * len(self.text) + LONGEST_QUOTE:
            return None
        return self._find(quoted) or self._find(plain(quoted))

    def _find(self, quoted: str) -> Quote | None:
        whole = _skeleton(quoted)[0]
        core = whole.strip(LOOSE_ENDS)
        if len(core.encode(errors="replace")) < FEWEST_BYTES:
            return None
        letters, places = self._skeleton
        for wanted in (whole, core):
            at = letters.find(wanted)
            while at >= 0:
                start, end = places[at], places[at + len(wanted) - 1] + 1
                if not (self._splits_a_word(start) or self._splits_a_word(end)):
                    return Quote(start, self.text[start:end][:LONGEST_QUOTE])
                at = letters.find(wanted, at + 1)
        return None

    def _splits_a_word(self, place: int) -> bool:
        """“possible to” is no quote from “impossible to”. Scripts without case mostly have no spaces."""
        pair = self.text[max(place - 1, 0) : place + 1]
        return len(pair) == 2 and all(each.isdigit() or each.lower() != each.upper() for each in pair)


def _skeleton(text: str) -> tuple[str, list[int]]:
    """The characters that must match, and where in the text each came from."""
    letters, places = [], []
    for place, character in enumerate(text):
        for letter in unicodedata.normalize("NFKD", character).casefold():
            category = unicodedata.category(letter)
            if not (letter.isspace() or letter in FORGIVEN or category == "Cf"):
                letters.append("-" if category == "Pd" else letter)
                places.append(place)
    return "".join(letters), places
