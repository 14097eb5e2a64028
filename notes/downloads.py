"""Notes as Markdown files."""

import zipfile
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import IO

from pathvalidate import sanitize_filename

from notes.models import Note


def file_name(note: Note) -> str:
    return f"{_safe(note.title)}.md"


def file_text(note: Note) -> str:
    return note.markdown.removesuffix("\n") + "\n"


def write_zip(notes: Iterable[Note], target: IO[bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        add_notes(archive, notes)


def add_notes(archive: zipfile.ZipFile, notes: Iterable[Note], folder: str = "") -> None:
    """Imported notes keep their folders, so that the zip opens as the vault that it came from."""
    taken = set()
    for note in notes:
        parts = PurePosixPath(note.path).with_suffix("").parts if note.path else [note.title]
        name = "/".join(map(_safe, parts))
        if name.casefold() in taken:
            name += f" {note.pk.hex[:8]}"
        taken.add(name.casefold())
        archive.writestr(f"{folder}{name}.md", file_text(note))


def _safe(name: str) -> str:
    safe = sanitize_filename(name, replacement_text=" ", max_len=200, fs_encoding="utf-8")
    return " ".join(safe.split()).strip(". ") or "Note"
