"""Where folded text cannot be cut without changing what it says: inside a word or a number."""

import re
import unicodedata
from functools import lru_cache

from judging.folding import (
    ACCENTS,
    APOSTROPHE,
    CURRENCY,
    LETTER_OR_DIGIT,
    MINUS,
    RANGE,
    SOFT_HYPHEN,
    UNSPACED,
)

REACH = 16  # Characters either side of a cut that can bear on it.

_BEFORE = rf"(?:(?<![-=])[<>~≈≠±≮≯≪≫≲≳∼≃≒]=?[ ]*|[{MINUS}+][ ]?|(?:\b[a-z]{{1,3}})?{CURRENCY}[ ]?)"
_DIGITS = r"(?:(?<![\w.])\.)?(?:(?<!\d)\d{1,3}(?:[ ]\d{3})+(?!\d)|\d+)(?:[.,:٫٬]\d+)*"
_SCALE = r"(?:hundred|thousand|[mb]illion|trillion|bn|per[ ]?cent)\b"
_AFTER = rf"(?:[ ]?(?:[%‰٪¼-¾⅐-⅞]|°[cf]?|{CURRENCY}(?!\d))|[ \n]{_SCALE}|[⁰-₎²³¹]|\+(?!\d)|e[-+]?\d+)"
_NUMBER = rf"{_BEFORE}*{_DIGITS}{_AFTER}*"
_NUMERAL = r"[\d〇零一二两兩三四五六七八九十百千万萬亿億]"
# “homme” is in “l'homme”, and “acqua” in “dell'acqua”. But “est” is not in “n'est”, which denies it.
_ELIDED = rf"\b(?:[cdjlmst]|(?:jus|lors|puis|quoi)?qu|un|(?:a|da|de|ne|su|que)ll){APOSTROPHE}(?=[aeiouyhœæ])"
_WHOLES = [
    re.compile(pattern)
    for pattern in [
        # “toxic” is not in “non-toxic”, nor “can” in “can't”, but “the city” is in “the city's”.
        rf"{_ELIDED}|{LETTER_OR_DIGIT}(?:(?:-|{SOFT_HYPHEN}+)?(?!{APOSTROPHE}s\b){LETTER_OR_DIGIT})+",
        rf"{_NUMBER}(?:[ ]?(?:[{RANGE}/^×÷+~]|\*\*?)[ \n]?{_NUMBER})*",
        rf"(?:[负負]|百分之)?{_NUMERAL}+(?:[点點]{_NUMERAL}+)?",
        # Where no spaces mark the words, a negation at least stays with its neighbour.
        rf"(?:[不没沒无無非未勿]|ไม่)+[{UNSPACED}]",
        unicodedata.normalize("NFD", rf"[{UNSPACED}](?:では|じゃ|く)?(?:ない|なかった|(?:あり)?ません)"),
        rf".[{ACCENTS}]+",
    ]
]
_ONE_DIGIT = str.maketrans("123456789", "0" * 9)  # So that the rows of a table share one cached answer.


def can_cut(folded: str, at: int) -> bool:
    start = max(at - REACH, 0)
    return _can_cut(folded[start : at + REACH].translate(_ONE_DIGIT), at - start)


@lru_cache(maxsize=1024)
def _can_cut(nearby: str, at: int) -> bool:
    return not any(found.start() < at < found.end() for whole in _WHOLES for found in whole.finditer(nearby))
