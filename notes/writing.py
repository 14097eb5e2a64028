"""A user writes a note, or edits one."""

from dataclasses import dataclass
from uuid import UUID

from accounts.models import User
from common.specs import Checks
from notes import frontmatter
from notes.limits import MAX_TEXT, MAX_TITLE
from notes.models import Note
from notes.store import NoteDeleted, check_room, save_note


@dataclass(frozen=True)
class NoteSpec:
    title: str
    text: str = ""  # Markdown, with its front matter if it has any.
    version: str = ""  # Of the note as it was opened. With none, whatever is there is replaced.

    def __post_init__(self) -> None:
        with Checks() as check:
            check.text("title", self.title, MAX_TITLE, required=True)
            check.text("text", self.text, MAX_TEXT)


def write_note(owner: User, spec: NoteSpec, note_id: UUID | None = None) -> Note:
    """With no id, a new note."""
    note = owner.notes.filter(pk=note_id).first() if note_id else None
    if note is None:
        if note_id or spec.version:
            raise NoteDeleted
        check_room(owner)
        note = Note(owner=owner)
    note.edited_since_import |= bool(note.path) and (spec.title, spec.text) != (note.title, note.markdown)
    note.title = spec.title
    note.front_matter, note.text = frontmatter.split(spec.text)
    save_note(note, spec.version)
    return note
