"""One file's bytes as a note's title and text."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from uuid import UUID

from common.refusals import Invalid
from files import comments, reading, sections
from files.documents import Document
from files.readers.text import fenced
from notes import frontmatter
from notes.limits import MAX_TEXT

PROSE_SUFFIXES = ("", ".md", ".markdown", ".mdown", ".mdx", ".txt", ".text", ".rst", ".org", ".adoc")
NAMING_THEMSELVES = ("sheet", "chapter", "cell")


@dataclass(frozen=True)
class Draft:
    title: str
    front_matter: str
    text: str
    remark: str
    sequels: tuple[str, ...] = ()  # The rest of a document that is too long for one note.


def read(path: str, content: bytes, owner_id: UUID | None = None) -> Draft:
    name = PurePosixPath(path)
    is_prose = name.suffix.lower() in PROSE_SUFFIXES
    try:
        document = reading.read(path, content, owner_id=owner_id)
    except Invalid as refusal:
        if refusal.code == "empty" and is_prose:  # A vault has many notes that are only a title.
            return Draft(name.stem, "", "", "")
        raise
    remark = " ".join(document.omissions)
    if document.kind not in ("text", "Markdown", "JSON"):
        first, *rest = sections.split(comments.escaped(_markdown(document)), MAX_TEXT)
        if rest:
            remark = f"It is too long for one note, so it became {len(rest) + 1}. {remark}".strip()
        return Draft(name.stem, "", first, remark, tuple(rest))
    text = document.parts[0].text if is_prose else fenced(document.parts[0].text, name.suffix[1:])
    if len(text) > MAX_TEXT:
        message = f"It has more than {MAX_TEXT:,} characters, the limit for a note. Split it up."
        raise Invalid("too_much_text", message)
    front_matter, text = frontmatter.split(text)
    titles = frontmatter.properties(front_matter).get("title") or [name.stem if is_prose else name.name]
    return Draft(titles[0], front_matter, text.lstrip("\n").rstrip(), remark)


def _markdown(document: Document) -> str:
    """A heading names each page or slide, so that a passage can be cited."""
    parts = [part for part in document.parts if part.text]
    if len(document.parts) == 1 or document.unit in NAMING_THEMSELVES:
        return "\n\n".join(part.text for part in parts)
    return "\n\n".join(f"###### {part.place}\n\n{part.text}" for part in parts)
