"""Whether a text holds a phrase, whatever its case, spacing and emphasis."""

import re
import unicodedata

from judging.folding import UNSPACED

_TYPOGRAPHY = str.maketrans("‘’“”−–", "''\"\"--")
_EMPHASIS = re.compile(r"```\w*\n|`|\*\*")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_AROUND = " \"'*_。"
_LETTER = re.compile(rf"[^\W_{UNSPACED}\uac00-\ud7a3]")  # Korean joins its endings to a word.
_DENIAL = re.compile(
    r"(?:\bnot|n['’]t|\brather than|\binstead of|\bneither|\bnor) "
    r"(?:necessarily |logically |actually |really )?"
    r"(?:be |in |at |on )?(?:the |an? |option )?[$(]?$|\bnon[- ]$",
    re.IGNORECASE,
)
_RULED_OUT = re.compile(r" is (?:wrong|incorrect)\b")
_JOINER = re.compile(r"(?<=[^\W\d_])[-_](?=[^\W\d_])")
_INITIAL = re.compile(r"(?:(?<=\b[a-z])|(?<=\b(?:st|mt|dr|mr|jr)))\.")
_LATIN_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_NOT_PLURAL = re.compile(r"(?:ss|us|is|ics|\bnews|\bmeans|\bgoods|\b\w{0,2}s)$")


def bare(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().translate(_TYPOGRAPHY)
    text = _THOUSANDS.sub("", text)
    return " ".join(_EMPHASIS.sub("", text).split()).lstrip(_AROUND).rstrip(f"{_AROUND}.!")


def loose(text: str) -> str:
    """As a name is the same with or without its accents, hyphens and the stops of its initials."""
    text = _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", bare(text)))
    return _INITIAL.sub("", _JOINER.sub(" ", text)).replace(" & ", " and ").replace(" °", "°")


def has_phrase(phrase: str, text: str) -> bool:
    """However it is spelt, and as one or as many: "plant life" has "Plants"."""
    spellings, said = {loose(phrase), loose(phrase).replace(", ", " ")}, loose(text)
    if places_of(phrase, text) or any(places_of(each, said) for each in spellings):
        return True
    # A name has no plural: William is not Williams.
    is_brief = re.fullmatch(r"\W*\w+ [a-z]+\W*", text)
    return any(
        places_of(form, said) and (is_brief or form.rpartition(" ")[2] in text)
        for form in _other_numbers(loose(phrase))
    )


def _other_numbers(phrase: str) -> list[str]:
    """Its plural or its singular, by the regular rules of English."""
    if not re.search(r"[a-z]{3}$", phrase):
        return []
    if phrase.endswith("s") and not _NOT_PLURAL.search(phrase):
        return [phrase[:-1], re.sub(r"ies$", "y", re.sub(r"(ch|sh|ss|x|o)es$", r"\1", phrase))]
    forms = [f"{phrase}s", re.sub(r"(?<![aeiou])y$", "ies", re.sub(r"(ch|sh|s|x|o)$", r"\1es", phrase))]
    return [form for form in forms if not _NOT_PLURAL.search(form)]


def places_of(phrase: str, text: str) -> list[tuple[int, int]]:
    """Where the bare text has it and does not deny it. "no" is not in "know", nor 4 in 42, 4.5 or -4."""
    phrase, text = bare(phrase) or phrase, bare(text)
    places, start = [], text.find(phrase) if phrase else -1
    while start >= 0:
        end = start + len(phrase)
        is_whole = _is_whole(phrase, text[max(start - 2, 0) : start], text[end : end + 4])
        if is_whole and not is_denied(text, start) and not _RULED_OUT.match(text, end):
            places.append((start, end))
        start = text.find(phrase, end)
    return places


def is_denied(text: str, start: int) -> bool:
    """As Lima is in "Quito, not Lima"."""
    return bool(_DENIAL.search(text[max(start - 30, 0) : start]))


def _is_whole(phrase: str, before: str, after: str) -> bool:
    if _LETTER.match(phrase[0]) and _LETTER.match(before[-1:]):
        return False
    if phrase[0].isdigit() and re.search(r"\d[.,]$|(?<!\w)-$", before):
        return False
    if phrase[-1].isdigit():  # A unit may follow, as in 4kg.
        return not re.match(r"\d|[.,](?!0{1,2}\b)\d", after)
    return not (_LETTER.match(phrase[-1]) and _LETTER.match(after))
