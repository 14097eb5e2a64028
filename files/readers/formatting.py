"""Formatting that changes what a text says, written alike for every format."""

import re

_POWER = re.compile(r"[-+−–]?(?:\d[\d.,–-]*|[kmntxy])")
_LONG_POWER = re.compile(r"(?:[-+−–/]?(?:\d+[kmntxy]?|[kmntxy]))(?:[-+−–/](?:\d+|[kmntxy]))*")
_DIGITS = re.compile(r"(<[^<>]*>|&#\w+;|\]\([^()]*\))|\d+")  # Those of a tag or a link stay.
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_WORTHS = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1]
_NUMERALS = ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"]


def raised(text: str) -> str:
    """Sets a power or a footnote's number apart, or 10² would be 102. The end of 4th stays as it is."""
    core = text.strip()
    if _POWER.fullmatch(core.replace(", ", ",")):
        return text.replace(core, f"^{core}")
    if _LONG_POWER.fullmatch(core):
        return text.replace(core, f"^({core})")
    return f"^{text}" if core[:1].isdigit() else text


def lowered(text: str) -> str:
    """With subscript digits, or 101₂ would be 1012."""
    return _DIGITS.sub(lambda found: found[1] or found[0].translate(_SUBSCRIPTS), text)


def shifted(text: str, position: str) -> str:
    """By its position as Office names it."""
    return raised(text) if position == "superscript" else lowered(text) if position == "subscript" else text


def struck(text: str) -> str:
    return text.replace(text.strip(), f"~~{text.strip()}~~") if text.strip() else text


def spelt(number: int, form: str) -> str:
    """A list item's number, in a form as Word names it, such as lowerRoman."""
    text = ""
    if form.endswith("Letter") and 0 < number < 1000:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif form.endswith("Roman") and 0 < number < 4000:
        for worth, letters in zip(_WORTHS, _NUMERALS, strict=True):
            text += letters * (number // worth)
            number %= worth
    return (text.upper() if form.startswith("upper") else text) or str(number)
