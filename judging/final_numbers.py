"""Finds the number that a model ends on."""

import re
from collections.abc import Sequence

from judging import numbers
from judging.finals import BOX, SENTENCE_END, boxed, ends_of, standing, stated, statement_ends
from judging.numbers import Number
from judging.phrases import is_denied

_EITHER_BOX = re.compile(r"\\boxed\{[^{}]{1,40}\}[$\\) ]{0,4}or[$\\( ]{1,4}boxed\{[^{}]{1,40}\}[^{}]*\Z")
_STEP = re.compile(
    r"^[ #*>-]*(?:step (\d+)\b[.:)]?|(\d{1,2})[.)](?=\**[ ]+\S))", re.IGNORECASE | re.MULTILINE
)
_BOLD = re.compile(r"\*\*([^*\n]{1,80})\*\*")
_ASIDE = re.compile(r"\([^()\n]*\)")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?"
_DAY = re.compile(rf"\b{_MONTH} \d\d?(?:st|nd|rd|th)?(?=,? \d{{4}})|\b\d\d?(?:st|nd|rd|th)? (?={_MONTH}\b)")
_POSITIONS = re.compile(r"\bpositions \d+(?:(?:,|,? and) \d+){1,20}")  # Of the letters that it counted.
_WORKING = re.compile(r"=|\b(?:so|therefore|thus|hence|total|in all|then|actually|wait|finally)\b", re.I)
_CHECKING = re.compile(
    r"\W*(?:check|to (?:check|verify)|verif|note\b|let me know|for (?:comparison|ref)|confidence\W{0,2}:"
    r"|would you like|(?:let(?:['’]s| me| us) )?double.check)",
    re.IGNORECASE,
)
_BELOW_A_CHECK = re.compile(r"(?im)^(\W{0,6}(?:check|verification)[*: ]{1,4})\n+")
_GOES_ON = re.compile(r"(?:=|\b(?:so|therefore|thus|hence)\b)[^\n]{0,80}\d", re.IGNORECASE)
_TURN = re.compile(r"[=≈→]|\b(?:so|but|therefore|actually|equals|giving|leaving|making)\b", re.IGNORECASE)
_LEADS_TO_IT = re.compile(
    r"(?:\b(?:is|are|was|were|be|makes?|made|has|have|gets?|needs?|takes?|costs?|earns?|pays?|gives?|leaves)"
    r"|(?:total|profit) of|['’]s|:) (?:about |approximately |exactly |only )?[$€£¥]?$",
    re.IGNORECASE,
)
_HEDGE = re.compile(r"\d%? ?(?:or|or maybe|to|-|–) ?[$€£¥]?\d|(?:\bis|\bbe|['’]s|where|^) ?between \S+ and ")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th) [a-z]")
_REASON = re.compile(r"\b(?:because|since)\b|, (?:as|from|which)\b")
_LISTED = re.compile(r"(?:,| and) [$€£¥]?-?\d[\d.]*(?:,|\.?$| and )| ?[+×] ?\d[\d.]*$")
_WORDS_IN_MATHS = re.compile(r"\\(?:text\w*|mathrm|mbox)\s*\{[A-Za-z ]*\}")
# As 2x and n - 1 are, but not 5m, "5 a day" or "5 t-shirts".
_FORMULA = re.compile(r"\\[a-z]|[+√π<>≤≥]|\d!|\d ?[abcinrtxyz]\b(?![ -][a-z]{2})|\b[a-z] ?- ?\d")
_BEFORE_A_TERM = re.compile(r"(?:√|sqrt|\b(?:more|less|fewer|greater) than |\b[nxyz] ?[-+<>≤≥] ?)[({]?\$?$")
_AFTER_A_TERM = re.compile(r" ?(?:[π√]|\\(?:pi|sqrt)|[+-] ?\d*i\b)|[a-z] ?[-+] ?\d|[xy]\^")
_ASKS_A_YEAR = re.compile(r"\b(?:(?:what|which) year|^when)\b", re.IGNORECASE)


def final_number(answer: str, question: str = "") -> Number | None:
    """The question tells a result from the figures that it was worked out from."""
    return standing(answer, lambda text: _number_in(text, question))


def _number_in(answer: str, question: str) -> Number | None:
    text = ends_of(answer)
    if _EITHER_BOX.search(text):
        return None
    is_restated = any(map(numbers.as_number, stated(BOX.split(text)[-1])))
    if (box := boxed(text)) is not None and not is_restated:
        if _FORMULA.search(numbers.plain(_WORDS_IN_MATHS.sub(" ", box)).rpartition("=")[2]):
            return None
        return _single(numbers.numbers_in(numbers.plain(box).rpartition("=")[2]))
    text, question = numbers.plain(text), numbers.plain(ends_of(question))
    for end in reversed(statement_ends(text)):
        tail = text[end : end + 400].partition("\n")[0]
        sentence = SENTENCE_END.split(tail.replace("*", ""))[0]
        if _opens_working(text, end, sentence):
            break
        if found := numbers.numbers_in(sentence) or numbers.spelt_in(sentence):
            claim = _REASON.split(_ASIDE.sub("", sentence))[0]
            if found[0].start > 1 or "=" in claim or _HEDGE.search(claim):
                return _in_sentence(sentence, question)
            is_listed = _LISTED.match(sentence, found[0].start + len(found[0].written))
            return None if is_listed or _is_a_term(found[0], sentence) else found[0]
    text = _DAY.sub("", _BELOW_A_CHECK.sub(r"\1 ", _without_steps(text)))
    text = _POSITIONS.sub("positions", text)
    read = numbers.numbers_in if numbers.numbers_in(text) else numbers.spelt_in
    sentences = [each for each in SENTENCE_END.split(text) if read(each)]
    sentences = [each for each in sentences if not _CHECKING.match(each)] or sentences
    if not sentences:
        return None
    is_corrected = re.search(r"(?i)\b(?:actually|wait|correction|sorry)\b", text)
    if text.startswith(sentences[0]) and not is_corrected and (alone := numbers.as_number(sentences[0])):
        return alone
    for stretch in (sentences[-1], "" if is_corrected else sentences[0] if len(sentences) > 1 else ""):
        stressed = [each for bold in _BOLD.findall(stretch) for each in read(bold.rpartition("=")[2])]
        if (one := _single(stressed)) and len(
            _BOLD.findall(text if stretch != sentences[-1] else stretch)
        ) == 1:
            return one
    if not (_WORKING.search(text) or numbers.numbers_in(question)):
        # A fact comes in the sentence that takes up the question, and may be followed by others.
        asked = _words(question)
        return _in_sentence(max(reversed(sentences), key=lambda each: len(asked & _words(each))), question)
    return _in_sentence(sentences[-1], question)


def _opens_working(text: str, start: int, sentence: str) -> bool:
    """A reply may begin "Answer:" and only then work the answer out."""
    if not re.fullmatch(r"(?i)\W*answer\W*:\W*", text[:start]):
        return False
    if sentence == "1.":
        return len(_STEP.findall(text)) > 1
    rest = [each for each in SENTENCE_END.split(text[start:])[1:] if not _CHECKING.match(each)]
    is_prose = re.match(r"[A-Za-z]+ [a-z]+ ", sentence) and not _BOLD.search(text, start)
    return bool(is_prose and any(map(_GOES_ON.search, rest)))


def _without_steps(text: str) -> str:
    """A list's numbers are no answers. But "7. It is prime." is not a list."""
    first = _STEP.search(text)
    is_list = first and (first[1] or first[2] == "1")
    rest = _STEP.sub("", text) if is_list else text
    return rest if len(_STEP.findall(text)) > 1 or numbers.numbers_in(rest) else text


def _in_sentence(sentence: str, question: str) -> Number | None:
    sentence = sentence.replace("**", "")
    read = numbers.numbers_in if numbers.numbers_in(sentence) else numbers.spelt_in
    if read(without := _ASIDE.sub("", sentence)):
        sentence = without
    clauses = [clause for clause in _TURN.split(sentence) if read(clause)]
    clauses = [each for each in clauses if not all(is_denied(each, one.start) for one in read(each))]
    if not clauses or _HEDGE.search(clause := clauses[-1]):
        return None
    found = [each for each in read(clause) if not is_denied(clause, each.start)]
    if _is_a_term(found[0], clause):
        return None
    if re.search(r"[=≈]\s*[$€£¥]?$", sentence[: sentence.rfind(clause)] + clause[: found[0].start]):
        return found[0]
    given = {each.value for each in [*numbers.numbers_in(question), *numbers.spelt_in(question)]}
    years = [each for each in found if re.fullmatch(r"\d{4}", each.written)]
    return (
        _single(found)
        or _single(years if _ASKS_A_YEAR.search(question) else [])
        or _single([each for each in found if each.value not in given])
        or _single([each for each in found if _LEADS_TO_IT.search(clause[: each.start][-40:])])
        or _single([each for each in found if not _ORDINAL.match(clause, each.start)])
    )


def _is_a_term(number: Number, text: str) -> bool:
    """As 2 is in 2π, √2 and "more than 2", none of which is 2."""
    end = number.start + len(number.written)
    return bool(_BEFORE_A_TERM.search(text[: number.start][-20:]) or _AFTER_A_TERM.match(text, end))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))


def _single(found: Sequence[Number]) -> Number | None:
    return found[0] if found and all(found[0].equals(each) for each in found) else None
