"""Whether an answer has the form that was asked for. Only the white space around an answer is overlooked."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

JSON, SCHEMA, PATTERN, EXACT = "json", "schema", "pattern", "exact"
KINDS = {JSON: "Valid JSON", SCHEMA: "Fits a JSON Schema", PATTERN: "Matches a pattern", EXACT: "Exact text"}
MAX_CHARACTERS = 20_000
QUOTED_CHARACTERS = 30
MAX_REASON_CHARACTERS = 200
# Compiling a pattern walks through each of its ranges, which past Latin-1 can take 10 ms apiece.
WIDE_RANGE, MAX_WIDE_RANGES = re.compile(r"-(?:[^\x00-\xff]|\\+[uUN])"), 100


class BadCheck(ValueError):
    """Its text says what is wrong, in words for whoever wrote the check."""


@dataclass(frozen=True)
class Result:
    passes: bool | None  # None if the check could not tell.
    reason: str = ""


@dataclass(frozen=True)
class Check:
    kind: str
    text: str = ""  # The schema, the pattern or the exact text.

    def validate(self) -> None:
        """Raises BadCheck."""
        if self.kind not in KINDS:
            raise BadCheck(f"The checks are {', '.join(KINDS)}.")
        if len(self.text) > MAX_CHARACTERS:
            raise BadCheck(f"A check may have {MAX_CHARACTERS:,} characters.")
        if self.kind != JSON and not self.text.strip():
            raise BadCheck(f"Type the {'text' if self.kind == EXACT else self.kind} to check against.")
        if self.kind == SCHEMA:
            read_schema(self.text)
        elif self.kind == PATTERN:
            _require_few_wide_ranges(self.text)
            try:
                re.compile(self.text)
            except (re.error, OverflowError, RecursionError) as error:
                raise BadCheck(f"This is not a valid pattern: {error}.") from None

    @property
    def may_be_slow(self) -> bool:
        return self.kind in (SCHEMA, PATTERN)

    def unbounded(self, answer: str) -> Result:
        """A pattern or a schema can take any time here. Call `judging.checking.results_of` instead."""
        answer = answer.strip()
        if self.kind == EXACT:
            reason = _difference(answer, self.text.strip())
        elif self.kind == PATTERN:
            reason = "" if re.search(self.text, answer) else "The pattern is not found in it."
        else:
            try:
                reason = self._fault_as_json(answer)
            except RecursionError:
                return Result(None, "It is nested too deeply to check, or the schema refers to itself.")
        return Result(not reason, _short(reason, MAX_REASON_CHARACTERS))

    def _fault_as_json(self, answer: str) -> str:
        try:
            value = _parse(answer)
        except ValueError as error:
            return _why_not_json(answer, error)
        if self.kind == JSON:
            return ""
        schema = _parse(self.text)
        # An empty registry, or the library would fetch a reference that is an address.
        validator = validator_for(schema, Draft202012Validator)(schema, registry=Registry())
        fault = best_match(validator.iter_errors(value))
        if fault is None:
            return ""
        said = fault.message.replace(repr(fault.instance), _short(repr(fault.instance), QUOTED_CHARACTERS))
        return f"At {fault.json_path}: {said}." if fault.absolute_path else f"{said}."


def read_schema(text: str) -> dict[str, Any]:
    """Raises BadCheck."""
    try:
        schema = _parse(text)
        if not isinstance(schema, dict):
            raise BadCheck('A schema is a JSON object, such as {"type": "object"}.')
        if not isinstance(schema.get("$schema", ""), str):
            raise BadCheck("In a schema, $schema is a text.")
        _require_few_wide_ranges(json.dumps(schema))
        validator_for(schema, Draft202012Validator).check_schema(schema)
        resource = Resource.from_contents(schema, DRAFT202012)
        _require_references(resource, Registry().resolver_with_root(resource))
    except BadCheck:
        raise
    except SchemaError as error:
        said = _short(error.message, MAX_REASON_CHARACTERS)
        raise BadCheck(f"This is not a valid JSON Schema. At {error.json_path}: {said}.") from None
    except ValueError as error:
        raise BadCheck(f"The schema is not valid JSON. {_why_not_json(text.strip(), error)}") from None
    except (RecursionError, OverflowError):
        raise BadCheck("The schema is nested too deeply, or has too large a number in a pattern.") from None
    return schema


def _require_few_wide_ranges(text: str) -> None:
    if len(WIDE_RANGE.findall(text)) > MAX_WIDE_RANGES:
        raise BadCheck(f"A check may have {MAX_WIDE_RANGES} ranges of characters beyond Latin-1.")


def _require_references(resource: Resource[Any], resolver: Any) -> None:
    for keyword in ["$ref", "$dynamicRef"]:
        if isinstance(resource.contents, dict) and keyword in resource.contents:
            reference = str(resource.contents[keyword])
            try:
                is_schema = isinstance(resolver.lookup(reference).contents, dict | bool)
            except (Unresolvable, ValueError, TypeError):
                is_schema = False
            if not is_schema:
                raise BadCheck(
                    f"The schema refers to {_quote(reference, 100)}, which is not in it. "
                    "Nothing is fetched, so put that part under $defs."
                )
    for inner in resource.subresources():
        _require_references(inner, resolver.in_subresource(inner))


def _parse(text: str) -> Any:
    return json.loads(text, parse_constant=_refuse)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def _why_not_json(text: str, error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return f"{error}."
    if text.startswith(("```", "~~~")):
        return "It is in a code fence, which is not part of JSON."
    if error.pos == 0:
        return f"It begins with {_quote(text)}, which is not JSON."
    if error.msg == "Extra data":
        return f"More text follows the JSON: {_quote(text[error.pos :])}."
    return f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}."


def _difference(answer: str, expected: str) -> str:
    if answer == expected:
        return ""
    if answer.casefold() == expected.casefold():
        return "Its capital letters differ."
    if answer.split() == expected.split():
        return "Its spaces or line breaks differ."
    same = shared_length([answer, expected])
    if same == len(expected):
        return f"It goes on with {_quote(answer[same:])}."
    if same == len(answer):
        return f"It ends before {_quote(expected[same:])}."
    return f"At character {same + 1} it has {_quote(answer[same:])}, not {_quote(expected[same:])}."


def shared_length(texts: Sequence[str]) -> int:
    """How many characters they all begin with."""
    differing = (index for index, each in enumerate(zip(*texts, strict=False)) if len(set(each)) > 1)
    return next(differing, min(map(len, texts)))


def _quote(text: str, most: int = QUOTED_CHARACTERS) -> str:
    return f"“{_short(text, most)}”"


def _short(text: str, most: int) -> str:
    """JSON can spell characters that a database or a page cannot hold."""
    printable = "".join(each if each.isprintable() else repr(each)[1:-1] for each in text[:most])
    return printable + "…" * (len(text) > most)
