"""Marks an answer against a row's keys. A choice or a number is compared by value, and text as text."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from string import ascii_uppercase

from judging import checks, dates, finals, numbers
from judging.checking import results_of
from judging.checks import Check, Result
from judging.phrases import bare, is_denied, loose, places_of

MAX_TAKEN = 200
NO_FINAL_ANSWER = "It gives no clear final answer."
TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_LETTER = re.compile(r"\(([A-Za-z])\)|([A-Ja-j])[.)]?")
_LISTED = re.compile(r"^\(?([A-Z])[.):] +(.+)", re.MULTILINE)
_ARTICLE = re.compile(r"^(?:the|an?) (?=\w{3})", re.IGNORECASE)
_NAMED_OUTRIGHT = re.compile(r"\b[Tt]he answer is \**((?:[A-Z]\w+ ){0,2}[A-Z]\w{3,})\**\.(?:\s|$)")
_MEASURE = re.compile(r"(.{0,40}?\d) ?([a-z]{1,12})")
_UNITS = """kg kilogram, g gram, mg milligram,
km kilometre kilometer, m metre meter, cm centimetre centimeter,
mm millimetre millimeter, l litre liter, ml millilitre milliliter, h hr hour, min minute, s sec second, day,
week, month, year, mi mile, lb pound, ft foot feet, inch inches, dollar usd, euro eur, degree"""
UNITS = {name: names.split()[0] for names in _UNITS.split(",") for name in names.split()}


class Kind(StrEnum):
    CONTAINS = "contains"  # A choice, a number, yes or no, and a formula must be the final answer.
    EXACT = "exact"  # The same, but nothing else may be said.
    CHOICE = "choice"
    FORMULA = "formula"
    STRICT = "strict"
    PATTERN = "pattern"
    JSON = "json"
    SCHEMA = "schema"
    SUBSTRING = "substring"
    ANY_CASE = "any_case"  # A substring, in capitals or not.
    PREFIX = "prefix"


CHECKS = {
    Kind.STRICT: checks.EXACT,
    Kind.PATTERN: checks.PATTERN,
    Kind.JSON: checks.JSON,
    Kind.SCHEMA: checks.SCHEMA,
}


class Verdict(StrEnum):
    """The worst comes first."""

    WRONG = "wrong"
    UNCLEAR = "unclear"  # It counts as wrong.
    UNCHECKED = "unchecked"  # The check could not tell, so it is left out.
    RIGHT = "right"


@dataclass(frozen=True)
class Key:
    kind: str
    values: Sequence[str] = ("",)  # Any one of them will do.
    negated: bool = False

    @property
    def checks(self) -> list[Check]:
        return [Check(CHECKS[Kind(self.kind)], value) for value in self.values] if self.kind in CHECKS else []

    @property
    def may_be_slow(self) -> bool:
        return any(check.may_be_slow for check in self.checks)


@dataclass(frozen=True)
class Mark:
    verdict: Verdict
    taken: str = ""  # What was read as its final answer.
    reason: str = ""


@dataclass(frozen=True)
class Attempt:
    answer: str
    keys: Sequence[Key]  # It must fit them all.
    question: str = ""
    options: Sequence[str] = ()


def marks_of(attempts: Sequence[Attempt]) -> list[Mark]:
    """Pass many at once: each distinct pattern or schema starts a process."""
    answers = defaultdict(list)
    for attempt in attempts:
        for check in (check for key in attempt.keys for check in key.checks):
            answers[check].append(attempt.answer)
    results = {check: results_of(check, texts) for check, texts in answers.items()}
    return [_worst([_by_key(each, key, results) for key in each.keys]) for each in attempts]


def final_of_key(expected: str) -> str | None:
    """The result at the end of a worked solution, as GSM8K and MATH write it."""
    found = re.search(r"(?:^|\s)####[ ]*(\S[^\n]{0,99})\Z", expected[-200:].strip())
    return found[1] if found else finals.boxed(expected)


def _worst(marks: list[Mark]) -> Mark:
    return min(marks, key=lambda mark: list(Verdict).index(mark.verdict))


def _by_key(attempt: Attempt, key: Key, results: Mapping[Check, Mapping[str, Result]]) -> Mark:
    marks = [_of_result(results[check][attempt.answer]) for check in key.checks]
    marks = marks or [_by_value(attempt, key.kind, value) for value in key.values]
    liking = [Verdict.RIGHT, Verdict.UNCHECKED, Verdict.WRONG, Verdict.UNCLEAR]
    best = min(marks, key=lambda mark: (liking.index(mark.verdict), not mark.taken))
    if not key.negated or best.verdict == Verdict.UNCHECKED:
        return best
    return (
        Mark(Verdict.WRONG, "", "It fits what it must not.") if best.verdict == Verdict.RIGHT else _is(True)
    )


def _of_result(result: Result) -> Mark:
    verdicts = {True: Verdict.RIGHT, False: Verdict.WRONG, None: Verdict.UNCHECKED}
    return Mark(verdicts[result.passes], "", result.reason)


def _by_value(attempt: Attempt, kind: str, value: str) -> Mark:
    answer = attempt.answer.strip()
    match kind:
        case Kind.SUBSTRING:
            return _is(value in answer)
        case Kind.ANY_CASE:
            return _is(value.casefold() in answer.casefold())
        case Kind.PREFIX:
            return _is(answer.startswith(value))
        case Kind.CHOICE:
            return _choice(attempt, value)
        case Kind.EXACT:
            return _exact(answer, value)
    value = final_of_key(value) or value
    if number := numbers.as_number(value):
        found = finals.final_number(answer, attempt.question)
        return _is(found.equals(number), found.written) if found else _unclear()
    if kind == Kind.FORMULA or (re.search(r"\\[a-z]{2}", value) and re.search(r"[{}^]|\\pi", value)):
        return _formula(answer, value)
    if letter := _LETTER.fullmatch(value):
        return _choice(attempt, (letter[1] or letter[2]).upper())
    if (truth := TRUTHS.get(bare(value))) is not None:
        said = finals.final_yes_or_no(answer)
        words = ("No", "Yes") if bare(value) in ("yes", "no") else ("False", "True")
        return _unclear() if said is None else _is(said == truth, words[said])
    return _measure(attempt, value) or _words(answer, value)


def _measure(attempt: Attempt, value: str) -> Mark | None:
    """If the key is a number with a common unit. The answer may spell the unit another way, or give none."""
    key = _MEASURE.fullmatch(bare(value))
    if not key or not (unit := _unit(key[2])) or not (number := numbers.as_number(key[1])):
        return None
    if not (found := finals.final_number(attempt.answer, attempt.question)):
        return None
    text = numbers.plain(finals.ends_of(attempt.answer))
    following = re.findall(rf"(?<![\d.]){re.escape(found.written)}[ *]*([A-Za-z/]+)", text)
    if not following or unit in (_unit(word.lower()) for word in following):
        return _is(found.equals(number), found.written)
    return None


def _unit(word: str) -> str | None:
    return UNITS.get(word) or (UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


def _choice(attempt: Attempt, right: str) -> Mark:
    letter = finals.final_choice(attempt.answer, attempt.options or _listed_in(attempt.question, right))
    return _is(letter == right, letter) if letter else _unclear()


def _listed_in(question: str, right: str) -> list[str]:
    """Options that were typed into the prompt."""
    listed = dict(_LISTED.findall(finals.ends_of(question)))
    is_list = len(listed) > 1 and "".join(listed) == ascii_uppercase[: len(listed)] and right in listed
    if is_list:
        return list(listed.values())
    return [""] * len(ascii_uppercase) if right not in ascii_uppercase[: finals.UNLISTED_OPTIONS] else []


def _exact(answer: str, value: str) -> Mark:
    if (number := numbers.as_number(value)) and (found := numbers.as_number(answer.strip("`\"' "))):
        return _is(found.equals(number), found.written)
    one, other = _LETTER.fullmatch(bare(answer)), _LETTER.fullmatch(value)
    if one and other:
        return _is((one[1] or one[2]) == (other[1] or other[2]).lower(), (one[1] or one[2]).upper())
    return _is(bare(answer) == (bare(value) or value))


def _formula(answer: str, value: str) -> Mark:
    """Two spellings of one formula are equal. Two formulas of one value, such as 2x and x+x, are not."""
    formulas = re.findall(r"\$\$?([^$]+)\$|\\[(\[](.{1,400}?)\\[)\]]", finals.ends_of(answer), re.DOTALL)
    last = ["".join(formulas[-1])] if formulas else []
    alone = [answer] if len(answer.split()) <= 5 else []
    taken = next(filter(None, [finals.boxed(answer), *finals.stated(answer), *last, *alone]), None)
    if taken is None:
        return _unclear()
    given = {_spelling(taken), _spelling(taken.rpartition("=")[2])}
    return _is(_spelling(re.sub(r"^[a-z] ?= ?", "", value)) in given or _spelling(value) in given, taken)


def _spelling(formula: str) -> str:
    formula = formula[:1000].replace("π", "\\pi").replace("√", "\\sqrt").replace("∞", "\\infty")
    formula = re.sub(r"\\left|\\right|\\displaystyle|\\cdot|[$*°\s]", "", numbers.plain(formula))
    formula = re.sub(r"(?:\\sqrt|(?<!\\)sqrt)(?:\((\w+)\)|\{(\w+)\}|(\d+|\w))", r"√\1\2\3;", formula)
    formula = re.sub(r"([\^_])\{(\w)\}", r"\1\2", formula)
    formula = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)", formula)
    return re.sub(r"\(([\w√;\\]+)\)", r"\1", formula).rstrip(".")


def _words(answer: str, value: str) -> Mark:
    """If it ends by stating its answer, what it considered on the way does not count."""
    last_line = answer.rpartition("\n")[2]
    taken = (
        next(iter(finals.stated(last_line)), "") if re.search(r"(?i)answer\W{0,3}:|final", last_line) else ""
    )
    taken = finals.boxed(answer) or taken
    named = "".join(_NAMED_OUTRIGHT.findall(answer)[-1:])
    if not taken and loose(named) not in loose(value):  # A surname may be followed by the whole name.
        taken = named
    phrase, text = _ARTICLE.sub("", value), taken or answer
    day, said = dates.as_date(bare(value)), bare(text)
    if day and any(each == day and not is_denied(said, at) for at, each in dates.dates_in(said)):
        return _is(True, taken)
    spellings = {loose(phrase), loose(phrase).replace(", ", " ")}
    return _is(
        bool(places_of(phrase, text)) or any(places_of(each, loose(text)) for each in spellings), taken
    )


def _is(is_right: bool, taken: str = "") -> Mark:
    return Mark(Verdict.RIGHT if is_right else Verdict.WRONG, taken.strip()[:MAX_TAKEN])


def _unclear() -> Mark:
    return Mark(Verdict.UNCLEAR, "", NO_FINAL_ANSWER)
