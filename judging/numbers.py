"""Numbers as people and models write them, read as exact values. Nothing is evaluated."""

import math
import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

ROUNDED_PLACES = 3  # With this many, a decimal stands for a fraction that has no last digit.
SCALES = {"hundred": 10**2, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {word: value for value, word in enumerate(_SMALL.split())}
WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}

PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
SUFFIXES = {"k": 10**3, "bn": 10**9, "万": 10**4, "亿": 10**8, "億": 10**8}
_UNITS = """kg kilogram, g gram, mg milligram, km kilometre kilometer, m metre meter,
cm centimetre centimeter, mm millimetre millimeter, l litre liter, ml millilitre milliliter,
h hr hour, min minute, s sec second, day, week, month, year,
mi mile, lb pound, oz ounce, ft foot feet, inch inches, dollar usd, euro eur, cent, degree"""
UNITS = {name: names.split()[0] for names in _UNITS.split(",") for name in names.split()}
# How many of the second make one of the first.
RATIOS = {
    **{("year", "month"): 12, ("week", "day"): 7, ("day", "h"): 24, ("h", "min"): 60, ("h", "m"): 60},
    **{("min", "s"): 60, ("km", "m"): 1000, ("m", "cm"): 100, ("cm", "mm"): 10, ("kg", "g"): 1000},
    **{("l", "ml"): 1000, ("ft", "inch"): 12, ("lb", "oz"): 16, ("dollar", "cent"): 100},
    ("euro", "cent"): 100,
}

# Only what English cannot mean. Alone, 1.234 and 1,234 are read as English.
_WITH_DECIMAL_COMMA = (
    r"[1-9]\d{0,2}(?:(?:[. ]\d{3}){1,10},\d{1,40}|(?:\.\d{3}){2,10}|\.\d{3}(?=[ ]?(?:€|euro)))"
    r"|(?:0|\d{4,40}),\d{1,40}|\d{1,3},(?:\d{4,40}|\d\d?)"
)
_DIGITS = (
    r"(?:[1-9]\d{0,2}(?:,\d\d){0,5}(?:[, '’]\d{3}){1,10}(?!\d)(?:\.\d{1,40})?"
    r"|\d{1,40}(?:\.\d{1,40})?|\.\d{1,40})"
)
_SCALE = rf"(?:hundred[ ])?(?:{'|'.join(SCALES)})\b"
_DIGIT = rf"(?:{'|'.join(_SMALL.split()[:10])})\b"
_NUMBER = re.compile(
    rf"""(?<![a-z\d_^.:/])(?<!\d,)(?P<minus>(?:(?<![)%])-|negative[ ])[$€£¥]?)?
    (?:(?:(?P<whole>\d{{1,9}})[ ])?(?P<over>\d{{1,40}})[ ]?/[ ]?(?P<under>\d{{1,40}})
    |(?P<continental>{_WITH_DECIMAL_COMMA})|(?P<digits>{_DIGITS}))
    (?:(?:e|[ ]?[×x*][ ]?10\^)[({{]?(?P<power>[-+]?\d{{1,2}})[)}}]?)?
    (?![\d^]|[.:/,]\d)
    (?:[ ]?(?P<scale>{_SCALE})|(?P<suffix>(?-i:k|bn)\b|[万亿億])
    |(?P<percent>[ ]?(?:%|per[ ]?cent\b)))?""",
    re.VERBOSE | re.IGNORECASE,
)
_WORD = f"(?:{'|'.join([*WORDS, *SCALES])})\\b"
_SPELT = re.compile(
    rf"""\b(?P<minus>(?:minus|negative)[ ])?(?<!this[ ])(?<!that[ ])(?<!which[ ])(?<!no[ ])
    (?P<words>(?:{"|".join(WORDS)})\b(?:(?:[ -]|(?<=ed)[ ]and[ ]){_WORD}){{0,12}})
    (?:(?:(?P<and_a_half>[ ]and[ ]a[ ]half\b)|[ ]point(?P<decimals>(?:[ ]{_DIGIT}){{1,12}}))
    (?:[ ](?P<scale>{_SCALE}))?|[ -](?P<part>{"|".join(PARTS)})s?\b)?
    (?P<percent>[ ]per[ ]?cent\b)?""",
    re.VERBOSE | re.IGNORECASE,
)
_UNIT = re.compile(r" ?([A-Za-z]{1,12})\b(,? and |,? )?")
_AND_A_HALF = re.compile(rf"(?: [a-z]{{1,12}})? and a half\b(?: (?P<scale>{_SCALE}))?")
_DASH_AS_MINUS = re.compile(r"(?<![\w%)])(?<!\d )–(?=[$€£¥]?\d)|(?:^|(?<=is )|(?<=[:=] ))[Mm]inus (?=\d)")
_RUN_TOGETHER = re.compile(r"\b(\d\d?)h(\d\d?)(?:m|min)?\b|\b(\d)['’] ?(\d\d?)[\"”]")  # 1h30 and 5'6".
_SUM_OF_MONEY = re.compile(r"([$€£¥][\d.,]{1,20})([KMB])\b")  # Without the sign, 5K may be kelvins.
_FRACTION = re.compile(r"(\d?)\\[dt]?frac\s*(?:\{\s*(-?\d+)\s*\}|(\d))\s*(?:\{\s*(\d+)\s*\}|(\d))")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_RAISED = re.compile("[⁻⁰¹²³⁴-⁹]+")
_WRAPPER = re.compile(r"\\(?:text(?:bf|rm|it|normal)?|math(?:bf|rm|it)|mbox|boxed|fbox)\s*\{([^{}]*)\}")
_SPELLINGS = {
    **{"{,}": ",", ",\\!": ",", "\\,": " ", "\\;": " ", "\\ ": " ", "\\!": "", "\\$": "$", "\\%": "%"},
    **{"\\(": "", "\\)": "", "\\[": "", "\\]": "", "\\times": "×", "\\approx": "≈", "−": "-", "⁄": "/"},
    **{"^\\circ": "°", "^{\\circ}": "°"},
}


@dataclass(frozen=True)
class Number:
    value: Fraction
    written: str
    start: int = 0
    is_percent: bool = False
    in_smaller_units: tuple[Fraction, ...] = ()  # 2 hours 30 minutes is 2.5, and also 150.
    units: tuple[str, ...] = ()  # Of such a measure, the largest first.

    def equals(self, other: "Number") -> bool:
        """50% is both 50 and 0.5, since keys are written either way."""
        if self.is_percent != other.is_percent:
            percent, bare = (self, other) if self.is_percent else (other, self)
            if percent.value / 100 == bare.value:
                return True
        if self.value in other.in_smaller_units or other.value in self.in_smaller_units:
            return True
        return self.value == other.value or self._rounds(other) or other._rounds(self)

    def _rounds(self, exact: "Number") -> bool:
        decimals = re.search(r"\.(\d+) ?%?$", self.written)
        scale = 100 if self.is_percent and not exact.is_percent and abs(exact.value) < 1 else 1
        places = len(decimals[1]) + 2 * (scale > 1) if decimals else 0
        if places < ROUNDED_PLACES or not 10**60 % exact.value.denominator:
            return False
        return round(exact.value, places) == self.value / scale


def plain(text: str) -> str:
    """Without the LaTeX and the typography that a number may be set in."""
    text = _VULGAR.sub(r" \g<0>", text)
    text = unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", text))
    for written, meant in _SPELLINGS.items():
        text = text.replace(written, meant)
    text = _DASH_AS_MINUS.sub("-", text)
    text = _RUN_TOGETHER.sub(lambda m: f"{m[1]} h {m[2]} min" if m[1] else f"{m[3]} ft {m[4]} inch", text)
    text = _SUM_OF_MONEY.sub(lambda m: m[1] + {"K": "k", "M": " million", "B": " billion"}[m[2]], text)
    text = _FRACTION.sub(lambda m: f"{m[1] and m[1] + ' '}{m[2] or m[3]}/{m[4] or m[5]}", text)
    return _WRAPPER.sub(r"\1", _WRAPPER.sub(r"\1", text))


def numbers_in(text: str) -> list[Number]:
    """Those in digits, in a text that is `plain`."""
    return _joined([number for found in _NUMBER.finditer(text) if (number := _read(found))], text)


def spelt_in(text: str) -> list[Number]:
    """Those in English words."""
    return _joined([_spelt(found) for found in _SPELT.finditer(text)], text)


def unit_of(word: str) -> str | None:
    word = word.lower()
    return UNITS.get(word) or (UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


def _joined(found: list[Number], text: str) -> list[Number]:
    """A measure such as "18 hours 30 minutes" or "18 and a half" is one number, and it is not 18."""
    joined: list[Number] = []
    last_unit, scales, resumes_at = "", [1], -1
    for number in found:
        end = number.start + len(number.written)
        if half := _AND_A_HALF.match(text, end):
            value = (number.value + Fraction(-1 if number.value < 0 else 1, 2)) * _scale(half)
            number, end = Number(value, text[number.start : half.end()], number.start), half.end()
        after = _UNIT.match(text, end)
        unit = (unit_of(after[1]) if after else None) or ""
        ratio = RATIOS.get((last_unit, unit), 0) if number.start == resumes_at else 0
        if after and 0 <= number.value < ratio:
            first = joined.pop()
            scales.append(scales[-1] * ratio)
            value = first.value + number.value / scales[-1]
            smaller = tuple(value * scale for scale in scales[1:])
            units = (*(first.units or [last_unit]), "min" if last_unit == "h" else unit)
            written = text[first.start : after.end(1)]
            number = Number(value, written, first.start, in_smaller_units=smaller, units=units)
        else:
            scales = [1]
        joined.append(number)
        last_unit, resumes_at = unit, after.end() if after else -1
    return joined


def as_number(text: str) -> Number | None:
    """If the text is a number and nothing else, but for a currency sign and a full stop."""
    if len(text) > 200:
        return None
    text = plain(text).strip("$€£¥°*+ \n").removesuffix(".").strip("$* ")
    found = numbers_in(text) or spelt_in(text)
    return found[0] if found and found[0].written == text else None


def _read(found: re.Match[str]) -> Number | None:
    if found["digits"]:
        value = Fraction(re.sub(r"[, '’]", "", found["digits"]))
    elif found["continental"]:
        value = Fraction(re.sub(r"[. ]", "", found["continental"]).replace(",", "."))
    elif int(found["under"]):
        value = int(found["whole"] or 0) + Fraction(int(found["over"]), int(found["under"]))
    else:
        return None
    value *= Fraction(10) ** int(found["power"] or 0) * _scale(found)
    value *= SUFFIXES.get(found["suffix"], 1)
    return Number(-value if found["minus"] else value, found[0], found.start(), bool(found["percent"]))


def _scale(found: re.Match[str]) -> int:
    return math.prod(SCALES.get(word, 1) for word in (found["scale"] or "").casefold().split())


def _spelt(found: re.Match[str]) -> Number:
    total = group = 0
    for word in re.split("[ -]", found["words"].casefold()):
        if word == "hundred":
            group *= 100
        elif word in SCALES:
            total, group = total + group * SCALES[word], 0
        else:
            group += WORDS.get(word, 0)
    value = Fraction(total + group, PARTS.get((found["part"] or "").casefold(), 1))
    value += Fraction(bool(found["and_a_half"]), 2)
    for place, word in enumerate((found["decimals"] or "").casefold().split(), 1):
        value += Fraction(WORDS.get(word, 0), 10**place)
    value *= _scale(found)
    return Number(-value if found["minus"] else value, found[0], found.start(), bool(found["percent"]))
