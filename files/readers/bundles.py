"""Gathers the files inside a zip or an email into one document."""

from dataclasses import dataclass, field

from common.refusals import Invalid
from files import limits
from files.documents import Part
from files.readers import faults, formats
from files.readers.sources import Source


@dataclass
class Bundle:
    source: Source
    parts: list[Part] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)
    characters: int = 0

    def add(self, name: str, data: bytes) -> None:
        try:
            if self.source.depth >= limits.MAX_DEPTH:
                raise Invalid("too_deep", "It is packed inside too many other files. Take it out.")
            document = formats.read(Source(name, data, depth=self.source.depth + 1))
        except Invalid as refusal:
            self.leave_out(name, refusal)
            return
        self.parts += [
            Part(", ".join(filter(None, [name, part.place])), part.text) for part in document.parts
        ]
        self.omissions += [f"{name}: {sentence}" for sentence in document.omissions]
        self.characters += sum(len(part.text) for part in document.parts)
        faults.check_characters(self.characters)

    def leave_out(self, name: str, refusal: Invalid) -> None:
        self.omissions.append(f"{name} was not read. {refusal}")
