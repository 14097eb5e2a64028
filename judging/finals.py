"""Where an answer says what it ends on, and what still stands of it.

The `final_` modules read a choice, a number or a yes from that, and None means that it gave no clear one.
None of them is told the right answer, so a text cannot be right merely by mentioning it.
"""

import re
from collections.abc import Callable
from typing import TypeVar

READ_AT_EACH_END = 4000  # Characters.
T = TypeVar("T")
_STATEMENT = re.compile(
    r"(?<!wrong )(?<!incorrect )(?<!tempting )(?<!find the )(?<!get the )(?<!step )(?<!detailed )"
    r"(?<!other )"
    r"(?:\b(?:(?:final_)?answers?|(?:correct|right|best) (?:option|choice)s?|(?<=\")choice(?=\"))\b"
    r"(?: to [^\n.:]{1,60}?| here|, (?:therefore|then),)?[*_\"]{0,3}"
    r"(?: ?(?:is|are|(?:would|should|must|will) (?:therefore |then )?be)\b ?:?| ?[:=]| [-–—] )"
    r"|^[#* ]{0,8}final answer[* ]{0,4}$"
    r"|答案(?:是|为|:)+|^####(?= *[-$]?[\d.,/]+ *$))"
    r"(?![*_ ]{0,4}(?:not|n't)\b)(?:[\s*_✅]|\\\[|\$\$\n){0,10}+",
    re.IGNORECASE | re.MULTILINE,
)
_SUPPOSED = re.compile(
    r"^\W*note\b|\bif\b.*\banswer would be"
    r"|\b(?:people|some|many|might|may) (?:think|say|assume|believe|guess)\b",
    re.I,
)
_RETRACTION = re.compile(
    r"\b(?:(?:wait|actually)\W{1,3}no\b(?! \w)|no\W{1,3}wait\b|wait\W{1,3}actually\b|correction\W{0,2}:"
    r"|I (?:made an? (?:mistake|error)|mis(?:counted|calculated|read)|was wrong)\b[^.,:;!=\n]{0,80}"
    r"|scratch that\b|(?:wait|sorry|oops|hmm)\W{1,3}that(?:['’]s| is) (?:wrong|incorrect|not right)\b"
    r"|on second thoughts?\b|(?<=actually, )on reflection\b|(?<=\.\.\. )no,(?= \S{1,20}\s*$)"
    r"|(?:actually|(?<=\? )no),? (?=it(?:['’]s| is) (?!not\b)\S{1,20}\s*$))\W{0,3}?[ \n]*",
    re.IGNORECASE,
)
_TAGGED = re.compile(r"<answer>\s*([^<]{1,400})</answer>", re.IGNORECASE)
_DOUBT = re.compile(
    r"(?:(?:n['’]t|not) (?:know|say|tell|sure|certain|determine) (?:if|whether)|\bI do(?:n['’]t| not) think"
    r"|\b(?:(?:al)?though|however,) (?:many|some|most)(?: people| would)? (?:think|assume|believe|argue))\b"
    r"(?:(?! so | but )[^.,;\n]){0,200}",
    re.IGNORECASE,
)
_STRUCK = re.compile(r"~~[^~\n]{1,200}~~")
BOX = re.compile(r"\\(?:boxed|fbox)\s*\{(?!\s*\})")
SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n+")


def boxed(text: str) -> str | None:
    """What the last `\\boxed{…}` holds."""
    if not (boxes := list(BOX.finditer(text))):
        return None
    start, depth = boxes[-1].end(), 1
    for brace in re.finditer(r"\\.|[{}]", text[start:]):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return text[start : start + brace.start()].strip()
    return None


def stated(text: str) -> list[str]:
    """What follows each "The answer is" or similar phrase, to the end of its line. The last comes first."""
    text = ends_of(text)
    return [text[end : end + 400].partition("\n")[0] for end in reversed(statement_ends(text))]


def statement_ends(text: str) -> list[int]:
    """Where each ends. What the answer would be in another case counts only if nothing else is stated."""
    ends = [found.end() for found in _STATEMENT.finditer(text)][-20:]
    meant = [
        end
        for end in ends
        if not _SUPPOSED.search(SENTENCE_END.split(text[max(end - 200, 0) : end].rstrip())[-1])
    ]
    return meant or ends


def standing(answer: str, read: Callable[[str], T | None]) -> T | None:
    """What it says once it has thought aloud and taken back its mistakes."""
    text = _asserted(ends_of(_after_thinking(answer)))
    *earlier, last = _RETRACTION.split(text)
    found = read(last) if earlier else None
    return read(text) if found is None else found


def final_text(answer: str) -> str:
    """Without what it thought aloud or took back. A long one is left whole, since any part may answer."""
    text = _asserted(_after_thinking(answer))
    *earlier, last = _RETRACTION.split(text)
    is_replaced = any(earlier) and re.search(r"\w", last) and not re.match(r"(?i)\W*yes\b", last)
    return (last if is_replaced else text).strip()


def _after_thinking(answer: str) -> str:
    """Thinking that never ends has come to no answer."""
    text = answer.rpartition("</think>")[2].strip() or answer
    return "" if text.lstrip().startswith("<think>") and "</think>" not in text else text


def _asserted(text: str) -> str:
    return _STRUCK.sub("", _DOUBT.sub("", _TAGGED.sub(r"\nAnswer: \1\n", text)))


def ends_of(text: str) -> str:
    text = text.strip()
    is_short = len(text) <= 2 * READ_AT_EACH_END
    return text if is_short else f"{text[:READ_AT_EACH_END]}\n{text[-READ_AT_EACH_END:]}"
