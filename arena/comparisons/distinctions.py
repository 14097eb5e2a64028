"""In a few words: what sets a column apart from the others, and a run from the one before it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena.models import Column, ColumnSettings, Comparison
from judging.checks import shared_length

EXCERPT_CHARACTERS = 48
SAME_HEADLINE = 100  # Prompts that begin with as many same characters look alike in a list.
NAMES = {"json_mode": "JSON mode", "system_prompt": "system prompt", "stop": "stop sequences"}


@dataclass(frozen=True)
class Label:
    text: str
    title: str = ""


def labels_of(row: ColumnSettings, among: Sequence[ColumnSettings] = ()) -> list[Label]:
    """Without the settings that all of `among` share."""
    shared = _shared(among)
    return [
        _label(name, value, [each.own_settings.get(name) for each in among])
        for name, value in row.own_settings.items()
        if name not in shared
    ]


def shared_labels(rows: Sequence[ColumnSettings]) -> list[Label]:
    return [_label(name, value, []) for name, value in _shared(rows).items()]


def _shared(rows: Sequence[ColumnSettings]) -> dict[str, Any]:
    first, *others = [row.own_settings for row in rows] or [{}]
    return {name: value for name, value in first.items() if all(each.get(name) == value for each in others)}


def _label(name: str, value: Any, rivals: list[Any]) -> Label:
    match name:
        case "temperature":
            return Label(f"temperature {value:g}")
        case "effort":
            return Label(f"{value} effort")
        case "json_mode":
            return Label("JSON mode")
        case "system_prompt" | "schema":
            kind = "own system prompt" if name == "system_prompt" else "schema"
            others = [each for each in rivals if each and each != value]
            start = max((shared_length([value, each]) for each in others), default=0)
            return Label(f"{kind}: {_excerpt(value, start)}", value[:1000])
        case "stop":
            return Label("stops at " + ", ".join(json.dumps(each[:20], ensure_ascii=False) for each in value))
    return Label(f"{name} {value}")


def _excerpt(text: str, start: int = 0, end: int | None = None) -> str:
    """From the word in which `start` lies."""
    start = max(start - EXCERPT_CHARACTERS // 3, *(text.rfind(blank, 0, start) + 1 for blank in " \n"))
    end = min(len(text) if end is None else end, start + EXCERPT_CHARACTERS)
    return f"“{'…' * (start > 0)}{' '.join(text[start:end].split())}{'…' * (end < len(text))}”"


def change_between(old: Comparison, new: Comparison, *, is_rerun: bool) -> str:
    """Nothing if the new one is another prompt altogether. It tells nothing of a blind one's columns."""
    before, after = old.question, new.question
    if not is_rerun and before.text[:SAME_HEADLINE] != after.text[:SAME_HEADLINE]:
        return ""
    changes = [
        _edit("the prompt", before.text, after.text),
        _edit("the system prompt", before.system_prompt, after.system_prompt),
    ]
    olds, news = (
        list(each.columns.filter(merged_question=None).select_related("reply")) for each in (old, new)
    )
    if old.is_concealed or new.blind:
        changes.append("" if _contents(olds) == _contents(news) else "other models or settings")
    else:
        changes += map(_column_change, olds, news)
        changes += [f"column {each} added" for each in news[len(olds) :]]
        changes += [f"column {each} left out" for each in olds[len(news) :]]
    said = "; ".join(filter(None, changes))
    return f"Changed: {said}" if said else "The same prompt and settings again"


def _contents(columns: list[Column]) -> list[str]:
    return sorted(repr((each.reply.model, each.own_settings)) for each in columns)


def _column_change(old: Column, new: Column) -> str:
    before, after = old.own_settings, new.own_settings
    changes = ["another model"] if old.reply.model != new.reply.model else []
    for name in before | after:
        if name not in after:
            changes.append(f"no {NAMES.get(name, name)} of its own")
        elif before.get(name) != after[name]:
            changes.append(_label(name, after[name], [before.get(name)]).text)
    return f"{new} has {', '.join(changes)}" if changes else ""


def _edit(subject: str, before: str, after: str) -> str:
    if before == after:
        return ""
    start = shared_length([before, after])
    tail = shared_length([before[start:][::-1], after[start:][::-1]])
    if len(after) - tail == start:
        return f"{subject} lost {_excerpt(before, start, len(before) - tail)}"
    end = after.find(" ", len(after) - tail)
    return f"{subject} now has {_excerpt(after, start, None if end < 0 else end)}"
