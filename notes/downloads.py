"""Notes as Markdown files."""

import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath

from pathvalidate import sanitize_filename

from accounts.models import User
from common.downloads import ROWS_AT_ONCE
from notes.models import Note


def file_name(note: Note) -> str:
    return f"{_safe(note.title)}.md"


def file_text(note: Note) -> str:
    return note.markdown.removesuffix("\n") + "\n"


def add_notes(user: User, archive: zipfile.ZipFile, folder: str = "") -> None:
    """Imported notes keep their folders, so that the zip opens as the vault that it came from."""
    taken = set()
    for note in _oldest_first(user):
        parts = PurePosixPath(note.path).with_suffix("").parts if note.path else [note.title]
        name = "/".join(map(_safe, parts))
        if name.casefold() in taken:
            name += f" {note.pk.hex[:8]}"
        taken.add(name.casefold())
        archive.writestr(f"{folder}{name}.md", file_text(note))


def _oldest_first(user: User) -> Iterator[Note]:
    """Only the ids are sorted, since sorting whole notes takes memory in step with them."""
    ordered = Note.objects.order_by("created_at")
    ids = list(ordered.filter(owner=user).values_list("pk", flat=True))
    for start in range(0, len(ids), ROWS_AT_ONCE):
        yield from ordered.filter(pk__in=ids[start : start + ROWS_AT_ONCE])


def _safe(name: str) -> str:
    safe = sanitize_filename(name, replacement_text=" ", max_len=200, fs_encoding="utf-8")
    return " ".join(safe.split()).strip(". ") or "Note"
