"""promptfoo's assertions, as keys. One that would run code or needs a service is refused by its name."""

import json
import re
from typing import Any

from arena.promptsets.reading.cells import BadCell, text_of
from judging.marking import Key, Kind

KINDS = {
    "equals": Kind.STRICT,
    "contains": Kind.SUBSTRING,
    "icontains": Kind.ANY_CASE,
    "starts-with": Kind.PREFIX,
    "regex": Kind.PATTERN,
    "is-json": Kind.JSON,
}
JUDGED = {
    **dict.fromkeys(["llm-rubric", "grade", "model-graded-closedqa", "g-eval"], "{}"),
    **dict.fromkeys(["factuality", "model-graded-factuality"], "It agrees with these facts: {}"),
}
CODE = ("javascript", "fn", "eval", "python", "ruby", "file", "webhook", "package")
OTHERS = (
    *("similar", "levenshtein", "rouge-n", "bleu", "gleu", "meteor", "cost", "latency", "perplexity"),
    *("classifier", "moderation", "answer-relevance", "select-best", "word-count", "finish-reason"),
)
_WRITTEN = re.compile(r"(not-)?([a-z][a-z-]*)(?:\([\d.]+\))?(?::(.*))?", re.DOTALL)
_FAMILY = re.compile(r"(?:is|i?contains|context|model-graded|perplexity|trace)-[a-z-]+")


def is_assertion(text: str) -> bool:
    """For a column that is not promptfoo's own, where "cost: low" is only an answer."""
    found = _WRITTEN.fullmatch(text)
    if not found or found[2] == "grade":
        return False
    return found[2] == "is-json" or (
        bool(found[3]) and re.sub("-a(ny|ll)$", "", found[2]) in {*KINDS, *JUDGED}
    )


def read(value: Any) -> tuple[list[Key], list[str]]:
    """Its keys, all of which must fit, and what it asks of a judge."""
    keys, rubrics = [], []
    for item in value if isinstance(value, list) else [value]:
        negated, name, argument = _parts(item)
        if name in JUDGED and not negated:
            rubrics.append(JUDGED[name].format(text_of(argument)))
        else:
            keys += _keys(name, argument, negated)
    return keys, rubrics


def _parts(item: Any) -> tuple[bool, str, Any]:
    if isinstance(item, dict):
        name = text_of(item.get("type"))
        if item.get("transform"):
            raise BadCell(
                "has a check with a “transform”, which is code. Sparring never runs code from a file"
            )
        return name.startswith("not-"), name.removeprefix("not-"), item.get("value")
    found = _WRITTEN.fullmatch(text := text_of(item))
    is_named = found and (
        _FAMILY.fullmatch(found[2])
        or (found[3] is not None and found[2] in (*KINDS, *JUDGED, *CODE, *OTHERS))
    )
    return (
        (bool(found[1]), found[2], (found[3] or "").strip())
        if found and is_named
        else (False, "equals", text)
    )


def _keys(name: str, argument: Any, negated: bool) -> list[Key]:
    if name in CODE or text_of(argument).startswith("file://"):
        raise BadCell(
            f"has the check “{name}”, which needs code or another file. Sparring never runs code from a file"
        )
    base, _, several = name.rpartition("-")
    if base in ("contains", "icontains") and several in ("any", "all"):
        listed = argument if isinstance(argument, list) else text_of(argument).split(",")
        values = [text for each in listed if (text := text_of(each))]
        if values and several == "any":
            return [Key(KINDS[base], values, negated)]
        if values and not negated:
            return [Key(KINDS[base], [value]) for value in values]
    elif name == "is-json" and argument:
        return [Key(Kind.SCHEMA, [_schema(argument)], negated)]
    elif name == "is-json" or (name in KINDS and text_of(argument)):
        return [Key(KINDS[name], [text_of(argument)], negated)]
    elif name in KINDS:
        raise BadCell(f"has the check “{name}” with nothing to check against")
    raise BadCell(
        f"has the check “{'not-' * negated}{name[:40]}”, which Sparring does not have. "
        f"It has {', '.join(KINDS)} and llm-rubric"
    )


def _schema(argument: Any) -> str:
    """A file's numbers were read as text, and a schema's limits must be numbers again."""
    if isinstance(argument, str):
        return argument
    limits = r'("(?:min|max|exclusiveM|multipleOf)\w*": )"(-?[\d.]+)"'
    return re.sub(limits, r"\1\2", json.dumps(argument, ensure_ascii=False))
