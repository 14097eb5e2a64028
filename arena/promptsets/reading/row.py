from dataclasses import dataclass, field

from arena.promptsets.reading.cells import Turn
from judging.marking import Key

MAX_CHARACTERS = 120_000  # That one row sends.


@dataclass
class Row:
    """What is sent for one record, and how its answers are marked."""

    text: str
    line: int = 0
    system: str = ""
    history: list[Turn] = field(default_factory=list)
    follow_ups: list[str] = field(default_factory=list)  # Each is sent once the model has answered.
    options: list[str] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    reference: str = ""
    rubric: str = ""
    categories: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(map(len, [self.text, self.system, *self.follow_ups, *(said for _, said in self.history)]))
