"""Plain text as sentences, each of which would pass the quote check."""

import re
from collections.abc import Iterator

from judging.boundaries import REACH, can_cut
from judging.folding import Folded
from judging.quotes import Quote

_END = re.compile(r"[.!?][\"'”’)]*(?=[^\S\n]+(?P<next>\S))|[。！？؟][”’」』]*|$", re.MULTILINE)
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[A-Z]|(?:[^\W\d]\.)+[^\W\d]|St|Mt|Ft|Mrs?|Ms|Mme|Dr|Prof|Sr|Jr|Gen|Gov|Sen|Rep|Rev|Capt"
    r"|Lt|Col|Sgt|vs?|cf|ca|approx|bzw)$"
)
_BEFORE_A_NUMBER = re.compile(
    r"(?i)\b(?:n[or]s?|pp?|fig|art|sec|ch|vol|eq|est|jan|feb|aug|sept?|oct|nov|dec)$"
)


def sentences(text: str, longest: int) -> Iterator[Quote]:
    """One of more than `longest` characters is given by its beginning."""
    start = 0
    for stop in _END.finditer(text):
        if _goes_on(text, stop):
            continue
        sentence = text[start : stop.end()].lstrip()
        if sentence:
            yield Quote(stop.end() - len(sentence), _beginning(sentence, longest).rstrip())
        start = stop.end()


def _goes_on(text: str, stop: re.Match[str]) -> bool:
    if not stop["next"]:
        return False
    before = text[max(stop.start() - REACH, 0) : stop.start()]
    is_abbreviated = _ABBREVIATION.search(before) or (
        stop["next"].isdigit() and _BEFORE_A_NUMBER.search(before)
    )
    return stop["next"].islower() or (stop[0] == "." and bool(is_abbreviated))


def _beginning(sentence: str, longest: int) -> str:
    if len(sentence) <= longest:
        return sentence
    folded = Folded(sentence[: longest + REACH])
    ends = (folded.span(0, at)[1] for at in range(len(folded.text), 0, -1) if can_cut(folded.text, at))
    return sentence[: next((end for end in ends if end <= longest), longest)]
