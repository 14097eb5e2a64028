"""Finds what a speech presents as quoted, and the exhibit that it names: `“at most 40 jobs” [2]`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from judging.folding import UNSPACED
from judging.quotes import Span

NEARBY = 160  # Characters of its sentence, either side of a quote.

# Models mix curly and straight marks, and each language turns them its own way.
_CLOSERS = {
    "“": '”"“', '"': '"”', "”": "”", "„": '“”"', "«": "»", "»": "«", "‹": "›",
    "「": "」", "『": "』", "〝": "〞〟", "＂": "＂",
}  # fmt: skip
_MARK = re.compile(f"[{''.join([*_CLOSERS, *_CLOSERS.values()])}]")
_OPENS_BEFORE_A_SPACE = "«‹「『“„"
_BEFORE_AN_OPENING = re.compile(r"[\s(\[“„«「『]|^")
_DEEPEST = 8

_NUMBER = r"\d{1,3}(?!\d)"
_NUMBERS = rf"{_NUMBER}(?:\s?(?:[,;，、&]|and|\]\s?\[)\s?(?:exhibit\s)?{_NUMBER})*"
_IN_ANY_LANGUAGE = r"(?:(?!(?:pp?|pages?|slide|round|turn)\b)[^\W\d]{1,12}\.?\s?)?"
_CITATION = (
    rf"(?:[\[【［]{{1,2}}\s?{_IN_ANY_LANGUAGE}[#^]?|[(（](?:see\s)?(?:exhibits?|ex\.)\s?#?)"
    rf"(?P<numbers>{_NUMBERS})[^\[\]【】［］()（）\n]{{0,60}}[\]】］)）]\]?"
)
_AFTER = re.compile(rf"[\s,.;:!?。，—–-]{{0,4}}{_CITATION}", re.IGNORECASE)
_AT_THE_END = re.compile(rf"\s*(?:[—–-]\s*)?{_CITATION}[\s.。]*\Z", re.IGNORECASE)
_SIGNED = re.compile(rf"\s*[—–-]+\s*exhibit\s(?P<numbers>{_NUMBER})[^\n]{{0,60}}\Z", re.IGNORECASE)
# These marks are apostrophes too, so they count only before a citation.
_SINGLE = re.compile(
    r"(?<!\w)[‘'‚](?=\S)(?:(?!\s[‘'‚])[^\n]){1,1500}?[’'‘](?=[\s,.;:]{0,2}[\[【［(（])(?!\w)"
)
_MENTION = re.compile(rf"(?:\bexhibit\s#?|\[)({_NUMBER})", re.IGNORECASE)
_STOP = re.compile(r"[.!?](?=\s+[^\d\s])|[。！？\n]")


@dataclass(frozen=True)
class Citation:
    start: int  # With its quotation marks and its number.
    end: int
    words: str
    numbers: tuple[int, ...] = ()  # Written straight after it.
    mentioned: tuple[int, ...] = ()  # Elsewhere in its sentence.
    lead_in: str = ""  # Its sentence, up to it.
    follow_on: str = ""  # And after it.

    @property
    def word_count(self) -> int:
        spaced, unspaced = re.subn(f"[{UNSPACED}]", " ", self.words)
        return len(spaced.split()) + unspaced // 2


def citations(text: str, blocks: Sequence[Span] = ()) -> list[Citation]:
    """In order, and none inside another. `blocks` are where the text has block quotes."""
    marked = [_cited(text, start, end, text[start + 1 : end - 1]) for start, end in _pairs(text)]
    marked = [each for each in marked if each.numbers or "\n" not in each.words]
    singles = (_cited(text, *each.span(), each[0][1:-1]) for each in _SINGLE.finditer(text))
    marked += [each for each in singles if each.numbers]
    for start, end in blocks:
        inside = [each for each in marked if start <= each.start < end]
        if not any(each.numbers or (each.start == start and 2 * each.end > start + end) for each in inside):
            marked.append(_cited(text, start, end, text[start:end]))
    found = _outermost([each for each in marked if any(map(str.isalnum, each.words))])
    limits = zip(
        [0, *(each.end for each in found)], [*(each.start for each in found[1:]), len(text)], strict=False
    )
    return [_in_its_sentence(text, each, *limit) for each, limit in zip(found, limits, strict=False)]


def _pairs(text: str) -> Iterator[Span]:
    opened: list[int] = []
    for mark in _MARK.finditer(text):
        at, sign = mark.start(), mark[0]
        before, after = text[max(at - 1, 0) : at], text[at + 1 : at + 2]
        touches_next = bool(after.strip())
        begins_a_word = (
            touches_next and _BEFORE_AN_OPENING.fullmatch(before) and not _AFTER.match(text, at + 1)
        )
        closed = [each for each in opened if sign in _CLOSERS[text[each]]]
        if sign == "“" and closed and text[closed[-1]] == "“" and not _AFTER.match(text, at + 1):
            closed = []
        if closed and not (begins_a_word and sign in '"“'):
            yield closed[-1], at + 1
            del opened[opened.index(closed[-1]) :]
        elif sign in _OPENS_BEFORE_A_SPACE or (sign in _CLOSERS and touches_next and not before.isdigit()):
            opened = [*opened[-_DEEPEST:], at]


def _cited(text: str, start: int, end: int, words: str) -> Citation:
    if after := _AFTER.match(text, end):
        return Citation(start, after.end(), words.strip(), _numbers(after))
    last = max(len(words) - NEARBY, 0)
    if inside := _AT_THE_END.search(words, last) or _SIGNED.search(words, last):
        return Citation(start, end, words[: inside.start()].strip(), _numbers(inside))
    return Citation(start, end, words.strip())


def _numbers(citation: re.Match[str]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(map(int, re.findall(r"\d+", citation["numbers"]))))


def _outermost(found: list[Citation]) -> list[Citation]:
    """But one with a number is never hidden by marks around it that have none."""
    kept: list[Citation] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
        elif each.numbers and not kept[-1].numbers:
            kept[-1] = each
    return kept


def _in_its_sentence(text: str, citation: Citation, first: int, last: int) -> Citation:
    before = text[max(first, citation.start - NEARBY) : citation.start].rstrip()
    lead_in = _STOP.split(f"{before} “")[-1].removesuffix("“").strip()
    is_ended = citation.words.endswith((".", "!", "?", "。"))
    rest = "" if is_ended else _STOP.split(text[citation.end : min(last, citation.end + NEARBY)])[0]
    mentioned = map(int, _MENTION.findall(lead_in)[::-1] + _MENTION.findall(rest))
    return replace(citation, lead_in=lead_in, follow_on=rest, mentioned=tuple(dict.fromkeys(mentioned)))
