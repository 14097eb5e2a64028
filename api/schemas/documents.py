from datetime import datetime

from api.schemas.base import Exact, Input, Text, Thing


class File(Thing):
    name: str
    kind: str
    tokens: int
    omissions: list[str]
    """What could not be read of it, or was left out."""
    created_at: datetime


class NoteInput(Input):
    title: Text
    text: Exact = ""
    """Markdown."""
    version: Text = ""
    """When changing a note: the one that you read. If the note has changed since, the answer is 409."""


class ListedNote(Thing):
    title: str
    updated_at: datetime


class Note(ListedNote):
    text: str
    version: str
