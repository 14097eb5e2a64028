"""Finds the answer that a model ends on. None means that it gave no clear one.

Nothing here is told the right answer, so a text cannot be right merely by mentioning it.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from string import ascii_uppercase
from typing import TypeVar

from judging import numbers
from judging.numbers import Number
from judging.phrases import bare, is_denied, places_of

READ_AT_EACH_END = 4000  # Characters.
UNLISTED_OPTIONS = 10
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
_SECOND_THOUGHT = re.compile(
    r"\b(?:actually|wait|correction|sorry|hmm|however|but|so|therefore|thus)\b"
    r"|\b(?:check|look|reconsider|rethink|mistak|instead|in fact)",
    re.I,
)
_NO_OPTION = re.compile(r"(?i:none|neither)\b|\(?[A-Z](?:[.)]|$)")
_NONE_OF_THEM = re.compile(r"none of (?:the above|these|them)$")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{(?!\s*\})")
_EITHER_BOX = re.compile(r"\\boxed\{[^{}]{1,40}\}[$\\) ]{0,4}or[$\\( ]{1,4}boxed\{[^{}]{1,40}\}[^{}]*\Z")
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n+")

_LETTER = (
    r"(?<![A-Za-z\d'’°.-])[(\[]?([A-Z]|(?<=\()[a-z](?=\))|[a-z](?=[.)]?[ ]*$))[)\]]?(?![A-Za-z\d'’+#-]|\.\w)"
)
_NAMED = rf"(?i:(?:option|choice|letter)[ ])?[\"“']?{_LETTER}"
_FILLER = r"(?i:(?:therefore|thus|then|clearly|probably|definitely|most likely|likely|actually),?[ ])?"
_OR_ANOTHER = re.compile(
    r"(?:,? \(?(?:or|and) (?:maybe |possibly |perhaps )?|[,/] ?| & )\(?[A-Z]\)?(?=[.,/]| or | and |\s*$)"
    r"| if [^.\n]{1,80}\b(?:and|or|but) \(?[A-Z]\)? (?:if|otherwise)\b"
)
_CHOSEN = [
    re.compile(pattern, re.MULTILINE)
    for pattern in [
        rf"{_LETTER} is (?:the |a |my )?(?:correct|right|best|better|answer|most (?:likely|accurate))\b"
        r"(?![ -](?:only|if|known)\b)",
        rf"(?i:\bI(?:['’]d|['’]ll| would| will)? (?:choose|pick|select|say|go with) ){_NAMED}",
        rf"(?i:\b(?:so|therefore|thus|hence|actually|leaves|leaving),? (?:it(?:['’]s| is| must be) )?)"
        rf"{_NAMED}(?=[.!]|\s*$)",
    ]
]
_MARKER = re.compile(
    r"^[ #>-]*(?:(?i:option|choice) )?[(\[]?([A-Za-z])(?:[)\].:]+(?!\w)| [-–—] | *$)(.*)", re.M
)
_RULED_OUT = re.compile(
    r"[^.\n]{0,3} (?:is|are|seems|looks) (?:also |clearly )?(?:wrong|incorrect|false|not\b|out\b"
    r"|tempting|a (?:common )?(?:mis|distract|trap))|"
    r" (?:isn['’]t|can['’]t|cannot|does not|doesn['’]t)"
)
_SET_ASIDE = re.compile(r"(?i)\b(?:except|anything but|eliminate|exclude|rules? out) (?:option )?$")
_SEVERAL = re.compile(
    r"[(\[]?[A-Z]{1,10}\b\)?(?:(?:,? and |[,;/] ?| & | )\(?[A-Z]\b\)?){0,25}+\]?"
    r"(?=\.?\s*$|\. [A-Z]\w* |,? (?:because|since|as)\b)"
)
_AS_A_WORD = re.compile(r"[AI] (?!is\b|and\b|or\b|because\b|since\b|seems\b|fits\b)[a-z\d]")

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

_YES_OR_NO = re.compile(
    r"(?<!cannot say )(?<!can't say )(?:\b|(?=n['’]t))((?:not|n['’]t) (?:necessarily |always )?)?"
    r"\b(yes|true|false|no(?! (?!(?:it|they|he|she|there|the|because|since|as)\b)[a-z]))\b",
    re.IGNORECASE,
)
_CONCLUDED = re.compile(r"(?:\bso|\n=|\bevaluates to),? ((?:yes|no|true|false)\W*)\Z", re.IGNORECASE)
_BOTH_WAYS = re.compile(r"\b(?:true|yes) ?(?:or|/|and) ?(?:false|no)\b", re.IGNORECASE)


def boxed(text: str) -> str | None:
    """What the last `\\boxed{…}` holds."""
    if not (boxes := list(_BOX.finditer(text))):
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
    return [text[end : end + 400].partition("\n")[0] for end in reversed(_statements(text))]


def _statements(text: str) -> list[int]:
    """Where each ends. What the answer would be in another case counts only if nothing else is stated."""
    ends = [found.end() for found in _STATEMENT.finditer(text)][-20:]
    meant = [
        end
        for end in ends
        if not _SUPPOSED.search(_SENTENCE_END.split(text[max(end - 200, 0) : end].rstrip())[-1])
    ]
    return meant or ends


def _standing(answer: str, read: Callable[[str], T | None]) -> T | None:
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


def final_choice(answer: str, options: Sequence[str] = ()) -> str | None:
    """Its letter. With the options, an answer may also be given in an option's words."""
    return _standing(answer, lambda text: _choice_in(text, options))


def final_choices(answer: str, options: Sequence[str] = ()) -> str | None:
    """Their letters in order, as "A,C", where several options may be right."""
    return _standing(answer, lambda text: _choices_in(text, options))


def _choices_in(answer: str, options: Sequence[str]) -> str | None:
    letters = ascii_uppercase[: len(options) or UNLISTED_OPTIONS]
    text = re.sub(r"[*`$]|__", "", numbers.plain(ends_of(answer)))
    said = numbers.plain(boxed(answer) or "") or next(iter(stated(text)), "")
    if listed := _SEVERAL.match(said) or _SEVERAL.fullmatch(text.rstrip(".")):
        named = re.findall("[A-Z]", listed[0])
    elif re.search(r"\b[A-Z]\)?,? or \(?[A-Z]\b", said or text):
        return None
    else:
        text = said or text
        named = [] if said else _marked(text, options, letters)
        named = named or _mentioned(text, letters) or _quoted(text, options)
    return ",".join(sorted(set(named))) if named and set(named) <= set(letters) else None


def _choice_in(answer: str, options: Sequence[str]) -> str | None:
    letters = ascii_uppercase[: len(options) or UNLISTED_OPTIONS]
    text = ends_of(answer)
    if box := boxed(text):
        text += f"\nAnswer: {box}"
    text, *options = (re.sub(r"[*`$]|__", "", numbers.plain(each)) for each in (text, *options))
    claims: list[tuple[int, str | None]] = []
    for end in _statements(text):
        tail = text[end : end + 400].partition("\n")[0]
        if (named := _named_first(tail, options, letters)) or _NO_OPTION.match(tail):
            claims.append((end, named[0] if len(named) == 1 else None))
    stated_at = claims[-1][0] if claims else len(text)
    for found in (each for pattern in _CHOSEN for each in pattern.finditer(text)):
        # What follows a stated answer explains it, unless the model thinks again.
        explains = found.start() > stated_at and not _SECOND_THOUGHT.search(text, stated_at, found.end())
        if (explains and found.re is _CHOSEN[0]) or is_denied(text, found.start()):
            continue
        if found[1].upper() in letters and not re.search(r"\b(?:if|whether) $", text[: found.start()], re.I):
            is_hedged = _OR_ANOTHER.match(text, found.end()) or re.search(
                r"[A-Z] or $", text[: found.start()]
            )
            claims.append((found.start(1), None if is_hedged else found[1].upper()))
    if claims:
        return max(claims, key=lambda claim: claim[0])[1]
    whole = [letter for letter, option in zip(letters, options, strict=False) if bare(option) == bare(text)]
    if whole and not (len(text) == 1 and text in letters):
        return _only(whole)
    return _only(_marked(text, options, letters) or _mentioned(text, letters) or _quoted(text, options))


def _named_first(tail: str, options: Sequence[str], letters: str) -> list[str]:
    """The options that a statement begins with. Several are a hedge."""
    said = _NONE_OF_THEM.sub("none", bare(tail))
    worded = [
        letter
        for letter, option in zip(letters, options, strict=False)
        if _NONE_OF_THEM.sub("none", bare(option)) == said
    ]
    if len(worded) == 1 and re.search(r"\w\w", said):
        return worded
    found = re.match(_FILLER + _NAMED, tail)
    letter = found[1].upper() if found and found[1].upper() in letters else None
    if found and letter and not _AS_A_WORD.match(tail):
        return [letter, "?"] if _OR_ANOTHER.match(tail, found.end()) else [letter]
    quoted = _quoted(_SENTENCE_END.split(tail)[0], options)
    return quoted or ([letter] if letter and not tail.startswith("I ") else [])


def _marked(text: str, options: Sequence[str], letters: str) -> list[str]:
    """As in "B) Mercury". A list of the options names several, and so does a letter with another's words."""
    lines = [
        found
        for found in _MARKER.finditer(text)
        if found[1].upper() in letters and not re.search(r"(?i)\b(?:wrong|incorrect)\b", found[2][:120])
    ]
    if not lines or (not lines[0].start() and not lines[0][2].strip()):
        return [found[1].upper() for found in lines[:1]]
    named, words = [found[1].upper() for found in lines], bare(lines[0][2])
    meant = [each for each, option in zip(letters, options, strict=False) if words and bare(option) == words]
    return named if named[0] in meant else named + meant


def _mentioned(text: str, letters: str) -> list[str]:
    return [
        found[1].upper()
        for found in re.finditer(_LETTER, text)
        if found[1].upper() in letters
        and not _AS_A_WORD.match(text, found.start())
        and not _RULED_OUT.match(text, found.end())
        and not is_denied(text, found.start())
        and not _SET_ASIDE.search(text[: found.start()][-30:])
    ]


def _quoted(text: str, options: Sequence[str]) -> list[str]:
    """The options whose words it holds. One that is only a part of another's does not count."""
    spans = [
        (letter, span)
        for letter, option in zip(ascii_uppercase, options, strict=False)
        for span in places_of(option, text)[:20]
    ]
    return list(
        dict.fromkeys(
            letter
            for letter, span in spans
            if not any(other != span and other[0] <= span[0] and span[1] <= other[1] for _, other in spans)
        )
    )


def final_number(answer: str, question: str = "") -> Number | None:
    """The question tells a result from the figures that it was worked out from."""
    return _standing(answer, lambda text: _number_in(text, question))


def _number_in(answer: str, question: str) -> Number | None:
    text = ends_of(answer)
    if _EITHER_BOX.search(text):
        return None
    is_restated = any(map(numbers.as_number, stated(_BOX.split(text)[-1])))
    if (box := boxed(text)) is not None and not is_restated:
        if _FORMULA.search(numbers.plain(_WORDS_IN_MATHS.sub(" ", box)).rpartition("=")[2]):
            return None
        return _single(numbers.numbers_in(numbers.plain(box).rpartition("=")[2]))
    text, question = numbers.plain(text), numbers.plain(ends_of(question))
    for end in reversed(_statements(text)):
        tail = text[end : end + 400].partition("\n")[0]
        sentence = _SENTENCE_END.split(tail.replace("*", ""))[0]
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
    sentences = [each for each in _SENTENCE_END.split(text) if read(each)]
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
    rest = [each for each in _SENTENCE_END.split(text[start:])[1:] if not _CHECKING.match(each)]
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


def final_yes_or_no(answer: str) -> bool | None:
    """True and yes are one answer."""
    return _standing(answer, _yes_or_no_in)


def _yes_or_no_in(answer: str) -> bool | None:
    text = _BOTH_WAYS.sub("", re.sub(r"[*_`\"]", "", numbers.plain(ends_of(answer)))).lstrip(" :?\n")
    for stretch in [boxed(answer) or "", *stated(text), *_CONCLUDED.findall(text), text]:
        if found := _YES_OR_NO.match(numbers.plain(stretch)):
            return _affirms(found)
    said = {_affirms(found) for found in _YES_OR_NO.finditer(text)}
    return said.pop() if len(said) == 1 else None


def _affirms(found: re.Match[str]) -> bool:
    return (found[2].casefold() in ("yes", "true")) != bool(found[1])


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))


def _single(found: Sequence[Number]) -> Number | None:
    return found[0] if found and all(found[0].equals(each) for each in found) else None


def _only(letters: Iterable[str]) -> str | None:
    distinct = set(letters)
    return distinct.pop() if len(distinct) == 1 else None
