"""The YAML block that may open a Markdown file."""

import re

import yaml

from files import comments

_BLOCK = re.compile(r"\s*---[ \t]*\n(.{0,10000}?)\n(?:---|\.\.\.)[ \t]*(?:\n+|\Z)", re.DOTALL)
_LINE = re.compile(r"^(\w[\w -]*):[ \t]+(.+)$", re.MULTILINE)
_NAME = re.compile(r"\w[\w -]*:(?:\s|$)")
_BEFORE_A_NAME = re.compile(r"\n(?=\w)")
# A template's {{date}} or <% date %>, and a [[link]], are words to their writer but structure to YAML.
_BRACKETED = re.compile(r"\{\{.{0,200}?\}\}|<%.{0,200}?%>|\[\[[^\[\]\n]{0,300}\]\]")
_SIGNS, _STAND_INS = "{}[]:,#\"'", "".join(map(chr, range(0x10FF00, 0x10FF09)))
_MASK, _UNMASK = str.maketrans(_SIGNS, _STAND_INS), str.maketrans(_STAND_INS, _SIGNS)


def split(markdown: str) -> tuple[str, str]:
    """Front matter and text. Prose between two rules is text."""
    block = _BLOCK.match(markdown)
    return (block[1], markdown[block.end() :]) if block and properties(block[1]) else ("", markdown)


def properties(front_matter: str) -> dict[str, list[str]]:
    masked = _BRACKETED.sub(lambda found: found[0].translate(_MASK), comments.without(front_matter))
    loaded = _load(masked)
    if loaded is None and _NAME.match(masked.lstrip("\n")):
        # People write `title: Dune: a review`, which is not YAML. The other properties still are.
        loaded = {}
        for entry in _BEFORE_A_NAME.split(masked)[:100]:
            loaded |= _load(entry) or dict(_LINE.findall(entry))
    found = list((loaded or {}).items())[:100]
    return {_printable(str(name)).lower(): _strings(value) for name, value in found}


def _load(text: str) -> dict[object, object] | None:
    try:
        # This loader makes only strings, so `title: No` stays a word and `date: 2024-02-30` is no error.
        loaded = yaml.load(text, yaml.BaseLoader) if text else None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None
    return loaded if isinstance(loaded, dict) else None


def aliases(found: dict[str, list[str]]) -> list[str]:
    names = found.get("aliases") or found.get("alias") or []
    return [*names, *names[0].split(",")] if len(names) == 1 else names


def _strings(value: object) -> list[str]:
    values = value[:100] if isinstance(value, list) else [value]
    return [_printable(item) for item in values if isinstance(item, str) and item]


def _printable(text: str) -> str:
    # An escape such as "\0" can spell what no database or page holds.
    return "".join(filter(str.isprintable, " ".join(text[:1000].translate(_UNMASK).split())))
