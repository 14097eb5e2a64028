"""What a row sends: its prompt or its filled template, with what comes before and after."""

import re
from typing import Any

from arena.promptsets.reading import cells, names
from arena.promptsets.reading.cells import BadCell, Turn, text_of
from arena.promptsets.reading.columns import Columns
from arena.promptsets.reading.layouts import PLACEHOLDER, Role
from arena.promptsets.reading.names import name_of
from arena.promptsets.reading.records import Record, is_filled
from arena.promptsets.reading.row import MAX_CHARACTERS, Row

MAX_TURNS = 20


class Requests:
    def __init__(self, columns: Columns) -> None:
        self.columns, self.table, self.layout = columns, columns.table, columns.layout
        self.placed: set[str] = set()  # The columns that have filled a place in some prompt.

    def row(self, record: Record) -> Row:
        used: set[str] = set()
        turns = [turn for _, value in self.columns.cells(record, Role.HISTORY) for turn in _history(value)]
        asked = self._asked(record, used)
        self.placed |= used
        system = [
            self.columns.joined(record, Role.SYSTEM),
            *(said for who, said in turns + asked if who == "system"),
        ]
        turns, asked = ([turn for turn in each if turn[0] != "system"] for each in (turns, asked))
        reference = ""
        while asked and asked[-1][0] == "assistant":  # As in a file for fine-tuning.
            reference = asked.pop()[1]
        first = max((index + 1 for index, (who, _) in enumerate(asked) if who == "assistant"), default=0)
        texts = [said for _, said in asked[first:]] or [""]
        if not self._takes_turns(record):
            texts = ["\n\n".join(texts)]
        before, after = (
            [text_of(value) for column, value in self.columns.cells(record, role) if column not in used]
            for role in (Role.CONTEXT, Role.INPUT)
        )
        text = "\n\n".join(filter(None, [*before, texts[0], *after]))
        if not (texts[0] or after):
            if not any(system[1:]):
                raise BadCell("has no “prompt”")
            text = "\n\n".join(
                filter(None, [*before, system.pop()])
            )  # No vendor takes a system prompt alone.
        if len(texts) > MAX_TURNS:
            raise BadCell(f"has over {MAX_TURNS} turns")
        system_text = "\n\n".join(filter(None, system))
        return Row(text, record.line, system_text, turns + asked[:first], texts[1:], reference=reference)

    def _takes_turns(self, record: Record) -> bool:
        """Whether its texts are sent one by one, each after the answer to the last."""
        return any(
            name_of(column) in names.CONVERSATION or isinstance(value, list)
            for column, value in self.columns.cells(record, Role.PROMPT)
        )

    def _asked(self, record: Record, used: set[str]) -> list[Turn]:
        if self.layout.template:
            text = self._filled(self.layout.template, record, used, self.table.columns)
            return [("user", text)] if any(is_filled(record.cells.get(column)) for column in used) else []
        turns = []
        spare = self.layout.columns(Role.FILLS, Role.UNDECIDED, Role.CONTEXT, Role.INPUT, Role.CATEGORY)
        spare = [column for column in spare if name_of(column) not in names.EXPECTED]
        for column, value in self.columns.cells(record, Role.PROMPT):
            inner, is_named = cells.unpacked(value), name_of(column) in names.CONVERSATION
            if (
                cells.is_conversation(inner)
                and (is_named or not isinstance(value, str) or "role" in value[:20])
            ) or (is_named and isinstance(inner, list)):
                turns += cells.turns_of(inner)
            elif isinstance(value, list | dict):
                raise BadCell(
                    f"has a list or an object as its “{column}”. For several turns, call it “turns”"
                )
            else:
                turns.append(("user", self._filled(text_of(value), record, used, spare)))
        return turns

    def _filled(self, template: str, record: Record, used: set[str], columns: list[str]) -> str:
        by_name, size = {name_of(column): column for column in columns}, len(template)

        def value(found: re.Match[str]) -> str:
            nonlocal size
            if not (column := by_name.get(name_of(found[1] or found[2]))):
                return found[0]
            used.add(column)
            text = text_of(record.cells.get(column))
            if (size := size + len(text)) > 2 * MAX_CHARACTERS:
                raise BadCell(f"is longer than {MAX_CHARACTERS:,} characters")
            return text

        return PLACEHOLDER.sub(value, template).strip()


def _history(value: Any) -> list[Turn]:
    """Texts alone are taken as the user's and the assistant's by turns."""
    value = cells.unpacked(value)
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return [(("user", "assistant")[index % 2], text) for index, text in enumerate(value) if text.strip()]
    return cells.turns_of(value)
