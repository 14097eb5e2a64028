"""Reads a record's cells by the part that their columns play."""

from typing import Any

from arena.promptsets.reading.cells import answers_of, said_in
from arena.promptsets.reading.layouts import Layout, Role
from arena.promptsets.reading.records import Record, Table, is_filled


class Columns:
    def __init__(self, table: Table, layout: Layout) -> None:
        self.table, self.layout = table, layout
        self._by_role = {role: layout.columns(role) for role in Role}

    def __getitem__(self, role: Role) -> list[str]:
        return self._by_role[role]

    def cells(self, record: Record, role: Role) -> list[tuple[str, Any]]:
        """Those that are filled, each with its column."""
        return [(column, value) for column in self[role] if is_filled(value := record.cells.get(column))]

    def joined(self, record: Record, role: Role, first: str = "", *, labelled: bool = False) -> str:
        labelled = labelled and len(self[role]) > 1
        texts = [f"{column}: " * labelled + said_in(value) for column, value in self.cells(record, role)]
        return "\n\n".join(filter(None, [first, *texts]))

    def answers(self, record: Record) -> list[str]:
        return [answer for _, value in self.cells(record, Role.EXPECTED) for answer in answers_of(value)]
