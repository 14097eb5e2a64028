"""What tells apart notes with one title, where a prompt names them."""

from collections import Counter
from collections.abc import Collection
from pathlib import PurePosixPath
from uuid import UUID

from django.utils.formats import date_format
from django.utils.text import Truncator

from accounts.models import User
from notes.models import Note

OPENING_WORDS = 8


def hints_for(owner: User, notes: Collection[Note]) -> dict[UUID, str]:
    """Only for those whose title another note has too: the folder, the first words and the day."""
    same = owner.notes.filter(folded_title__in={note.folded_title for note in notes})
    counts = Counter(same.values_list("folded_title", flat=True))
    return {note.pk: _hint(note) for note in notes if counts[note.folded_title] > 1}


def _hint(note: Note) -> str:
    texts = note.sections.exclude(text="").order_by("pk").values_list("text", flat=True)
    lines = [line for line in (texts.first() or "").splitlines() if line.lstrip("# ") != note.title]
    opening = Truncator(Truncator(" ".join(lines)).words(OPENING_WORDS)).chars(60)
    folder = "/".join(PurePosixPath(note.path).parts[:-1])
    return " · ".join(filter(None, [folder, opening, date_format(note.updated_at, "j M Y")]))


def with_hints(owner: User, notes: list[Note]) -> list[tuple[Note, str]]:
    hints = hints_for(owner, notes) if notes else {}
    return [(note, hints.get(note.pk, "")) for note in notes]
