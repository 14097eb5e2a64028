"""What a reader makes of a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    place: str  # As it is cited: "page 12", "slide 3", "sheet Costs". Empty where a file has no such parts.
    text: str


@dataclass(frozen=True)
class Document:
    kind: str  # As users call it: "PDF", "spreadsheet".
    parts: tuple[Part, ...]
    unit: str = ""  # What a part is: "page", "slide", "sheet", "chapter" or "file".
    omissions: tuple[str, ...] = ()  # What could not be read and what to do, a sentence each.
