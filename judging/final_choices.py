"""Finds the option that a model ends on."""

import re
from collections.abc import Iterable, Sequence
from string import ascii_uppercase

from judging import numbers
from judging.finals import SENTENCE_END, boxed, ends_of, standing, stated, statement_ends
from judging.phrases import bare, is_denied, places_of

UNLISTED_OPTIONS = 10
_SECOND_THOUGHT = re.compile(
    r"\b(?:actually|wait|correction|sorry|hmm|however|but|so|therefore|thus)\b"
    r"|\b(?:check|look|reconsider|rethink|mistak|instead|in fact)",
    re.I,
)
_NO_OPTION = re.compile(r"(?i:none|neither)\b|\(?[A-Z](?:[.)]|$)")
_NONE_OF_THEM = re.compile(r"none of (?:the above|these|them)$")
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


def final_choice(answer: str, options: Sequence[str] = ()) -> str | None:
    """Its letter. With the options, an answer may also be given in an option's words."""
    return standing(answer, lambda text: _choice_in(text, options))


def final_choices(answer: str, options: Sequence[str] = ()) -> str | None:
    """Their letters in order, as "A,C", where several options may be right."""
    return standing(answer, lambda text: _choices_in(text, options))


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
    for end in statement_ends(text):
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
    quoted = _quoted(SENTENCE_END.split(tail)[0], options)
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


def _only(letters: Iterable[str]) -> str | None:
    distinct = set(letters)
    return distinct.pop() if len(distinct) == 1 else None
