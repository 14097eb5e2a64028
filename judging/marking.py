"""Marks an answer against a row's keys. A choice or a number is compared by value, and text as text."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from string import ascii_uppercase

from judging import checks, dates, finals, numbers, wording
from judging.checking import results_of
from judging.checks import Check, Result
from judging.final_choices import UNLISTED_OPTIONS, final_choice, final_choices
from judging.final_numbers import final_number
from judging.final_truths import final_yes_or_no
from judging.phrases import bare, has_phrase, is_denied, loose

MAX_TAKEN = 200
MAX_RIVALS = 30
NO_FINAL_ANSWER = "It gives no clear final answer."
TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_LETTER = re.compile(r"\(([A-Za-z])\)|([A-Ja-j])[.)]?")
_LETTERS = re.compile(r"[A-J](?:(?:,? and |[,;] ?)[A-J])+")
_LISTED = re.compile(r"^\(?([A-Z])[.):] +(.+)", re.MULTILINE)
_ARTICLE = re.compile(r"^(?:the|an?) (?=\w{3})", re.IGNORECASE)
_NAMED_OUTRIGHT = re.compile(r"\b[Tt]he answer is \**((?:[A-Z]\w+ ){0,2}[A-Z]\w{3,})\**\.(?:\s|$)")
_ABOVE_THE_LAST_LINE = re.compile(r"(?im)^[#* ]{0,8}final answer[*: ]{0,4}\n+(?=.+\Z)")
_IN_MATHS = re.compile(r"\$([^$]+)\$[a-z .]*")
_UNIT_IN_WORDS = re.compile(r"(?<=\d)\s*\\(?:text|mbox)\{ [a-z ]+\}(?:\^\d)?$")
_UNBRACED_FRACTION = re.compile(r"\\[dt]?frac" + r" ?(\\pi|\w|\{[^{}]*\})" * 2)
_MEASURE = re.compile(r"(.{0,40}?\d) ?([a-z]{1,12})")

# Around one factor, or around a product that is no divisor, power or base: (2x)^2 is not 2x^2.
_NEEDLESS_BRACKETS = re.compile(r"\((\d+|[^\W\d]|\\(?!pi\w)[a-z]+|√\w+;)\)|(?<![/^_])\(([\w√;\\]+)\)(?!\^)")


class Kind(StrEnum):
    CONTAINS = "contains"  # A choice, a number, yes or no, and a formula must be the final answer.
    EXACT = "exact"  # The same, but nothing else may be said.
    CHOICE = "choice"
    CHOICES = "choices"  # All of these letters and no other, as in "A,C".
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
    rivals: Sequence[str] = ()  # The set's other answers, where it has only a few, as labels are.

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
    marks = marks or [_by_value(attempt, key, value) for value in key.values]
    best_first = [Verdict.RIGHT, Verdict.UNCHECKED, Verdict.WRONG, Verdict.UNCLEAR]
    best = min(marks, key=lambda mark: (best_first.index(mark.verdict), not mark.taken))
    if not key.negated or best.verdict == Verdict.UNCHECKED:
        return best
    return (
        Mark(Verdict.WRONG, "", "It fits what it must not.") if best.verdict == Verdict.RIGHT else _is(True)
    )


def _of_result(result: Result) -> Mark:
    verdicts = {True: Verdict.RIGHT, False: Verdict.WRONG, None: Verdict.UNCHECKED}
    return Mark(verdicts[result.passes], "", result.reason)


def _by_value(attempt: Attempt, key: Key, value: str) -> Mark:
    answer = attempt.answer.strip()
    match key.kind:
        case Kind.SUBSTRING:
            return _is(value in answer)
        case Kind.ANY_CASE:
            return _is(value.casefold() in answer.casefold())
        case Kind.PREFIX:
            return _is(answer.startswith(value))
        case Kind.CHOICE:
            return _choice(attempt, value)
        case Kind.CHOICES:
            return _choices(attempt, value)
        case Kind.EXACT:
            return _exact(answer, value)
    value = final_of_key(value) or value
    if number := numbers.as_number(value):
        found = final_number(answer, attempt.question)
        return _is(found.equals(number), found.written) if found else _unclear()
    if key.kind == Kind.FORMULA or (re.search(r"\\[a-z]{2}", value) and re.search(r"[{}^]|\\pi", value)):
        return _formula(answer, value)
    if letter := _LETTER.fullmatch(value):
        return _choice(attempt, (letter[1] or letter[2]).upper())
    if _LETTERS.fullmatch(value) and (options := _listed_in(attempt.question, "A")):
        return _choices(replace(attempt, options=options), value)
    if (truth := TRUTHS.get(bare(value))) is not None:
        said = final_yes_or_no(answer)
        words = ("No", "Yes") if bare(value) in ("yes", "no") else ("False", "True")
        return _unclear() if said is None else _is(said == truth, words[said])
    return _measure(attempt, value) or _words(attempt, value, key.rivals)


def _measure(attempt: Attempt, value: str) -> Mark | None:
    """If the key is a number with a common unit. The answer may spell the unit another way, or give none."""
    key = _MEASURE.fullmatch(bare(value))
    if not key or not (unit := numbers.unit_of(key[2])) or not (number := numbers.as_number(key[1])):
        return None
    if not (found := final_number(attempt.answer, attempt.question)):
        return None
    if found.units:
        values = dict(zip(found.units, [found.value, *found.in_smaller_units], strict=True))
        return _is(numbers.Number(values[unit], "").equals(number), found.written) if unit in values else None
    text = numbers.plain(finals.ends_of(attempt.answer))
    following = re.findall(rf"(?<![\d.]){re.escape(found.written)}[ *]*([A-Za-z/]+)", text)
    if not following or unit in map(numbers.unit_of, following):
        return _is(found.equals(number), found.written)
    return None


def _choice(attempt: Attempt, right: str) -> Mark:
    letter = final_choice(attempt.answer, attempt.options or _listed_in(attempt.question, right))
    return _is(letter == right, letter) if letter else _unclear()


def _choices(attempt: Attempt, right: str) -> Mark:
    letters = final_choices(attempt.answer, attempt.options)
    return _is(letters == ",".join(sorted(re.findall("[A-Z]", right))), letters) if letters else _unclear()


def _listed_in(question: str, right: str) -> list[str]:
    """Options that were typed into the prompt."""
    listed = dict(_LISTED.findall(finals.ends_of(question)))
    is_list = len(listed) > 1 and "".join(listed) == ascii_uppercase[: len(listed)] and right in listed
    if is_list:
        return list(listed.values())
    return [""] * len(ascii_uppercase) if right not in ascii_uppercase[:UNLISTED_OPTIONS] else []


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
    taken = found[1] if (found := _IN_MATHS.fullmatch(taken)) else taken
    if re.fullmatch(r"\\text\{[A-Za-z ]{2,}\}", value):  # A word, whose case says nothing.
        return _is(_spelling(taken).casefold() == _spelling(value).casefold(), taken)
    given = {_spelling(taken), _spelling(taken.rpartition("=")[2])}
    meant = [value, re.sub(r"^[a-z] ?(?:=|\\in\b) ?", "", value), _UNIT_IN_WORDS.sub("", value)]
    return _is(not given.isdisjoint(map(_spelling, meant)), taken)


def _spelling(formula: str) -> str:
    formula = formula[:1000].replace("π", "\\pi").replace("√", "\\sqrt").replace("∞", "\\infty")
    formula = _UNBRACED_FRACTION.sub(_braced, formula.replace("\\\\", ";"))
    formula = re.sub(r"\\left|\\right|\\displaystyle|[$°\s]", "", numbers.plain(formula))
    formula = re.sub(r"\\cdot|\*", "", re.sub(r"(?<=\d)(?:\\cdot|\*)(?=\d)", "×", formula))
    formula = re.sub(r"(?:\\sqrt|(?<!\\)sqrt)(?:\((\w+)\)|\{(\w+)\}|(\d+|\w))", r"√\1\2\3;", formula)
    for _ in range(2):  # Either may be inside the other.
        formula = re.sub(r"([\^_])\{([^{}]*)\}", r"\1(\2)", formula)
        formula = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)", formula)
    formula = re.sub(r"\^\((-\w|-\d+)\)", r"^\1", formula)
    return _NEEDLESS_BRACKETS.sub(r"\1\2", formula).rstrip(".")


def _braced(fraction: re.Match[str]) -> str:
    return "\\frac" + "".join(f"{{{part.strip('{}')}}}" for part in fraction.groups())


def _words(attempt: Attempt, value: str, rivals: Sequence[str]) -> Mark:
    """What it considers on the way to its answer does not count."""
    answer = finals.final_text(attempt.answer)
    taken = _stated_words(answer, value)
    phrase, text = _ARTICLE.sub("", value), taken or answer
    day, said = dates.as_date(bare(value)), bare(text)
    if day and any(each == day and not is_denied(said, at) for at, each in dates.dates_in(said)):
        return _is(True, taken)
    if not has_phrase(phrase, text):
        phrase, text = _without_latex(phrase), _without_latex(text)
        if not has_phrase(phrase, text):
            return _is(False, taken)
    question, text = finals.ends_of(attempt.question), finals.ends_of(text)
    known = {_ARTICLE.sub("", each) for each in rivals}
    groups = (group for group in wording.alternatives(question) if bare(phrase) in map(bare, group))
    guessed = {wording.concluded(text), *(each for group in groups for each in group[:MAX_RIVALS])}
    others = {each for each in guessed if each and not has_phrase(each, phrase)} | known
    final = wording.final_phrases(text, [phrase, *sorted(others - {phrase})], question)
    if final and not any(
        each == phrase or (each not in known and has_phrase(phrase, each)) for each in final
    ):
        return _is(False, " or ".join(final))
    if known.intersection(final) - {phrase} or wording.is_hedged(text, phrase):
        return _unclear()
    return _is(True, taken)


def _without_latex(text: str) -> str:
    return re.sub(r"_\{?(\d+)\}?", r"\1", numbers.plain(text))


def _stated_words(answer: str, value: str) -> str:
    """If it ends by stating its answer."""
    last_line = _ABOVE_THE_LAST_LINE.sub("Final answer: ", answer).rpartition("\n")[2]
    is_stated = re.search(r"(?i)answer\W{0,3}:|final", last_line)
    if taken := finals.boxed(answer) or next(iter(finals.stated(last_line) if is_stated else []), ""):
        return taken
    named = "".join(_NAMED_OUTRIGHT.findall(answer)[-1:])
    return "" if loose(named) in loose(value) else named  # A surname may be followed by the whole name.


def _is(is_right: bool, taken: str = "") -> Mark:
    return Mark(Verdict.RIGHT if is_right else Verdict.WRONG, taken.strip()[:MAX_TAKEN])


def _unclear() -> Mark:
    return Mark(Verdict.UNCLEAR, "", NO_FINAL_ANSWER)
