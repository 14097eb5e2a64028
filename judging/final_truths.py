"""Finds the yes or no that a model ends on."""

import re

from judging import numbers
from judging.finals import boxed, ends_of, standing, stated

_YES_OR_NO = re.compile(
    r"(?<!cannot say )(?<!can't say )(?:\b|(?=n['’]t))((?:not|n['’]t) (?:necessarily |always )?)?"
    r"\b(yes|true|false|no(?! (?!(?:it|they|he|she|there|the|because|since|as)\b)[a-z]))\b",
    re.IGNORECASE,
)
_CONCLUDED = re.compile(r"(?:\bso|\n=|\bevaluates to),? ((?:yes|no|true|false)\W*)\Z", re.IGNORECASE)
_BOTH_WAYS = re.compile(r"\b(?:true|yes) ?(?:or|/|and) ?(?:false|no)\b", re.IGNORECASE)


def final_yes_or_no(answer: str) -> bool | None:
    """True and yes are one answer."""
    return standing(answer, _yes_or_no_in)


def _yes_or_no_in(answer: str) -> bool | None:
    text = _BOTH_WAYS.sub("", re.sub(r"[*_`\"]", "", numbers.plain(ends_of(answer)))).lstrip(" :?\n")
    for stretch in [boxed(answer) or "", *stated(text), *_CONCLUDED.findall(text), text]:
        if found := _YES_OR_NO.match(numbers.plain(stretch)):
            return _affirms(found)
    said = {_affirms(found) for found in _YES_OR_NO.finditer(text)}
    return said.pop() if len(said) == 1 else None


def _affirms(found: re.Match[str]) -> bool:
    return (found[2].casefold() in ("yes", "true")) != bool(found[1])
