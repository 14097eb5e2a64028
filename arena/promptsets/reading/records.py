"""What a file holds, before any column has been given a part."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

from common.refusals import Invalid
from common.text import storable
from files.terms import fold

MAX_ROWS = 10_000
MAX_COLUMNS = 200
MAX_NAME = 100
NO_PROMPTS = "no_prompts"


class Unreadable(Invalid):
    def __init__(self, message: str, code: str = "unreadable") -> None:
        super().__init__(code, storable(message), field="prompts")


@dataclass(frozen=True)
class Record:
    line: int  # Where it starts in the file. Where lines tell no rows apart, minus its number.
    cells: dict[str, Any]  # Texts, booleans, lists and objects. A number is the text that it was written as.


@dataclass
class Table:
    columns: list[str]
    records: list[Record]
    remarks: list[str] = field(default_factory=list)  # What the draft says of how it was read.
    doubts: list[str] = field(
        default_factory=list
    )  # The same, but the owner must confirm these before Start.
    has_semicolons: bool = False  # As spreadsheets save CSV where the comma is the decimal mark.

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Table":
        kept = list(islice(records, MAX_ROWS + 1))
        if len(kept) > MAX_ROWS:
            raise Unreadable(
                f"This has over {MAX_ROWS:,} rows, which is the most that a set takes. Split it up."
            )
        if not kept:
            raise Unreadable("There are no prompts in this.", NO_PROMPTS)
        columns = list(dict.fromkeys(name for record in kept for name in record.cells))
        if len(columns) > MAX_COLUMNS:
            raise Unreadable(f"This has over {MAX_COLUMNS} columns. Take out those that are not needed.")
        return cls(columns, kept)

    def make_storable(self) -> None:
        for texts in (self.columns, self.remarks, self.doubts):
            texts[:] = map(storable, texts)
        for index, record in enumerate(self.records):
            cells = {
                storable(name): storable(each) if isinstance(each, str) else each
                for name, each in record.cells.items()
            }
            self.records[index] = Record(record.line, cells)

    def values(self, column: str) -> list[Any]:
        return [value for record in self.records if is_filled(value := record.cells.get(column))]


def is_filled(value: Any) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value not in (None, [], {})


@lru_cache(maxsize=1024)
def plain_name(column: str) -> str:
    """`answerKey`, `Answer_Key` and `ANSWER KEY` are one name, and so are `option1` and `Option 1`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", column[:200])
    return " ".join(re.findall(r"[^\W_]+", fold(spaced)))
