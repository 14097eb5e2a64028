"""JSON Lines, a JSON array, or an object that holds the rows somewhere inside it."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from arena.promptsets.reading import names, promptfoo
from arena.promptsets.reading.cells import is_conversation
from arena.promptsets.reading.names import name_of
from arena.promptsets.reading.records import MAX_NAME, Record, Table, Unreadable
from common.text import typed_text

MAX_DEPTH = 20
MAX_VALUES = 3_000_000  # Each takes far more memory than it does room in the file.
# What the rows inside an object get from it. The rest, such as a task's name, describes the file.
INHERITED = {*names.CONTEXT, *names.SYSTEM, *names.CATEGORY[:3], *names.PROMPT, "definition"}
KEPT_WHOLE = {*names.OPTIONS, *names.EXPECTED, *names.ASIDE, *names.CONTEXT} - {"metadata"}
WRAPPERS = ("vars", "row", "doc", "data", "item", "inputs", "input", "outputs")
_START = re.compile(r'(?:\s*+(?://|#)[^\n]*+\n)*+\s*+(?:\[\s*+)*+\{\s*+"')
_BETWEEN_VALUES = re.compile(r"(?:[\s,]+|(?://|#).*)*+")
_SPACE = re.compile(r"[\s,]*+")
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False)


def looks_like_json(text: str) -> bool:
    return bool(
        _START.match(text) or (re.match(r'\s*+\[\s*+"', text) and re.search(r'"\s*\]\s*\Z', text[-200:]))
    )


def table_of(text: str, *, has_lines: bool = True) -> Table:
    """Without `has_lines`, the text's lines are not those of the owner's file."""
    if sum(map(text.count, "{[,")) > MAX_VALUES:
        raise Unreadable("This holds too many separate values. Take out the fields that are not needed.")
    remarks: list[str] = []
    table = Table.of(
        Record(line, _flat(_clean(cells, line)))
        for line, value in _values(text)
        for cells in _rows_in(value, {}, remarks)
    )
    if not has_lines or len({record.line for record in table.records}) < len(table.records):
        table.records = [Record(-number, each.cells) for number, each in enumerate(table.records, 1)]
    table.doubts = list(dict.fromkeys(remarks))[:10]
    return table


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """An array is read an item at a time, so that one that is far too long is refused early."""
    position, counted, line, in_array = 0, 0, 1, False
    while (gap := (_SPACE if in_array else _BETWEEN_VALUES).match(text, position)) and gap.end() < len(text):
        start = gap.end()
        line, counted = line + text.count("\n", counted, start), start
        is_chat = re.compile(r'\[\s*\{\s*"role"').match(text, start)
        if text[start] == "[]"[in_array] and not is_chat:
            position, in_array = start + 1, not in_array
            continue
        try:
            value, position = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise Unreadable(
                f"Line {getattr(error, 'lineno', line)} is not valid JSON. Check its quotes and commas."
            ) from None
        yield line, value
    if in_array:
        raise Unreadable(
            "This is not valid JSON: it ends before its list is closed. It may have been cut short."
        )


def _rows_in(
    value: Any, inherited: dict[str, Any], doubts: list[str], depth: int = 0
) -> Iterator[dict[str, Any]]:
    if not isinstance(value, dict):
        yield inherited | {"prompt": value}
        return
    if promptfoo.is_config(value):
        yield from promptfoo.rows_of(value, doubts)
        return
    if promptfoo.is_test(value):
        yield inherited | promptfoo.row_of(value, {})
        return
    if not depth and (rows := _of_frame(value)):
        yield from rows
        return
    lists = {key: each for key, each in value.items() if _holds_rows(key, each, value, depth)}
    if not lists or depth > 3:
        yield inherited | value
        return
    largest = max(lists, key=lambda key: len(lists[key]))
    doubts += [f"The list “{key[:60]}” is not read. “{largest[:60]}” is." for key in lists if key != largest]
    doubts += [
        f"“{key[:60]}” is not read, since it is outside the rows of “{largest[:60]}”."
        for key in value
        if name_of(key) in names.EXPECTED and key not in lists
    ]
    shared = {key: each for key, each in value.items() if name_of(key) in INHERITED and key not in lists}
    if isinstance(prompts := shared.get("prompts"), list) and len(prompts) == 1:
        shared["prompts"] = prompts[0]
    for item in lists[largest]:
        yield from _rows_in(item, inherited | shared, doubts, depth + 1)


def _of_frame(value: dict[str, Any]) -> list[dict[str, Any]]:
    """A table as pandas writes one (by column, by row, or split), or rows under their ids."""
    columns, data = value.get("columns"), value.get("data")
    if isinstance(columns, list) and isinstance(data, list):
        is_split = all(isinstance(row, list) and len(row) == len(columns) for row in data)
        return [dict(zip(map(str, columns), row, strict=True)) for row in data] if is_split else []
    parts = list(value.values())
    if not parts or not all(isinstance(part, dict) for part in parts):
        return []
    if _has_prompt(value):
        labels = parts[0].keys()
        is_frame = all(map(str.isdigit, labels)) and all(part.keys() == labels for part in parts)
        return [{name: part[label] for name, part in value.items()} for label in labels] if is_frame else []
    is_keyed = len(parts) > 1 and all(map(_has_prompt, parts)) and all(re.search(r"\d", key) for key in value)
    return parts if is_keyed else []


def _holds_rows(key: str, value: Any, parent: dict[str, Any], depth: int) -> bool:
    if not isinstance(value, list) or not value:
        return False
    called = name_of(key)
    if not isinstance(value[0], dict):
        return (
            called in ("prompts", "questions", "examples")
            and not _has_prompt(parent.keys() - {key})
            and "tests" not in parent
        )
    if called in ("examples", "data", "rows", "tests", "questions", "prompts", "qas", "paragraphs", "items"):
        # Beside a prompt of its own, such a list is part of one row.
        return called == "qas" or not _has_prompt(parent.keys() - {key, "prompts"})
    has_prompt = any(name_of(other) in names.PROMPT + names.MAYBE_PROMPT for other in parent)
    return not depth and not has_prompt and _has_prompt(value[0])


def _clean(value: Any, line: int, depth: int = 0) -> Any:
    """JSON can spell characters that a database cannot hold."""
    if depth > MAX_DEPTH:
        raise Unreadable(f"Line {line} is nested too deeply.")
    if isinstance(value, dict):
        return {typed_text(key): _clean(each, line, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_clean(each, line, depth + 1) for each in value]
    return typed_text(value) if isinstance(value, str) else value


def _flat(cells: dict[str, Any]) -> dict[str, Any]:
    """`{"question": {"stem": …}}` has the column `question.stem`. A wrapper such as `vars` adds no name."""
    flat: dict[str, Any] = {}
    for key, value in cells.items():
        if isinstance(value, dict) and name_of(key) not in KEPT_WHOLE and "role" not in value:
            prefix = "" if key in WRAPPERS and not (value.keys() - {key}) & cells.keys() else f"{key}."
            flat |= {f"{prefix}{inner}"[:MAX_NAME]: each for inner, each in value.items()}
        elif key == "contents" and is_conversation(value) and "messages" not in cells:  # Gemini's name.
            flat["messages"] = value
        else:
            flat[key[:MAX_NAME] or "(no name)"] = value
    return flat


def _has_prompt(keys: Iterable[str]) -> bool:
    return any(name_of(key) in names.PROMPT for key in keys)
