"""What a reader is given."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TypeVar

Progress = Callable[[int, int], None]  # How much is done, and of how much.
Item = TypeVar("Item")


def unwatched(done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes
    on_progress: Progress = unwatched
    depth: int = 0  # How many zips and emails it is inside.
    as_cells: bool = False  # A workbook's rows are wanted as they are, and not as text to read.

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def counted(self, items: Sequence[Item]) -> Iterator[Item]:
        for done, item in enumerate(items, start=1):
            yield item
            self.on_progress(done, len(items))
