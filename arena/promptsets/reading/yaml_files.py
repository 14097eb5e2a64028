"""YAML, as the JSON that it stands for."""

import json
import re

import yaml

from arena.promptsets.reading.objects import MAX_DEPTH
from arena.promptsets.reading.records import Unreadable
from common.text import storable

MAX_VALUES = 250_000  # The library keeps a large object for each.
MAX_CHARACTERS = 10_000_000
TOO_LARGE = "This is too large for YAML. Save it as CSV or JSON Lines."
_START = re.compile(r"^(?:tests:[ ]*$|[ ]*(?:- )?vars:[ ]*(?:$|\{))", re.MULTILINE)


class _Loader(yaml.CSafeLoader):
    """1.50 and "no" stay as they were written."""


def _truth_or_text(loader: _Loader, node: yaml.ScalarNode) -> bool | str:
    return node.value == "true" if node.value in ("true", "false") else str(node.value)


for _tag in ("bool", "int", "float", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _truth_or_text)


def looks_like_yaml(text: str) -> bool:
    """As promptfoo's tests are written."""
    return bool(_START.search(text[:5000]) and re.match(r"\s*(?:#|---|- \w+:|\w+:)", text[:200]))


def as_json(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(TOO_LARGE)
    text = storable(text)
    try:
        _check_size(text)
        return "\n".join(
            json.dumps(each, ensure_ascii=False) for each in yaml.load_all(text, _Loader) if each
        )
    except (yaml.YAMLError, TypeError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"Line {mark.line + 1}" if mark else "This"
        raise Unreadable(f"{where} is not valid YAML. Check its indentation and quotes.") from None


def _check_size(text: str) -> None:
    """Before anything is built. An alias counts as all that it repeats."""
    values = characters = 0
    opened: list[tuple[str | None, int, int]] = []
    anchors: dict[str | None, tuple[int, int]] = {}
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            anchors[anchor] = values - values_before, characters - characters_before
        elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent):
            if isinstance(event, yaml.ScalarEvent):
                anchors[event.anchor] = 1, len(event.value)
            more, longer = anchors.get(event.anchor, (1, 0))
            values, characters = values + more, characters + longer
        if len(opened) > MAX_DEPTH:
            raise Unreadable("This is nested too deeply.")
        if values > MAX_VALUES or characters > MAX_CHARACTERS:
            raise Unreadable(TOO_LARGE)
