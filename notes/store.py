"""The one way in for a note's title and text, so that what is searched is what was written."""

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from accounts.models import User
from accounts.storage import check_quota, size_of_row, size_of_rows
from common import jobs
from common.refusals import Conflict
from common.text import typed_text
from common.versions import require_version
from files.terms import fold
from notes import frontmatter, fulltext, indexing, links
from notes.limits import MAX_NOTES, MAX_TITLE
from notes.models import Note, Section


class NoteDeleted(Conflict):
    def __init__(self) -> None:
        super().__init__("deleted", "This note has been deleted since you opened it.")


def check_room(user: User) -> None:
    if user.notes.count() >= MAX_NOTES:
        message = f"You have {MAX_NOTES:,} notes, which is the limit. Delete some first."
        raise Conflict("too_many_notes", message, link=reverse("notes:index"), link_text="See your notes")


def create_note(user: User, title: str, text: str, *, is_result: bool = False) -> Note:
    """Takes any title and text: a long title is cut, and what a database cannot hold is left out."""
    check_room(user)
    note = Note(owner=user, title=title, text=text, is_result=is_result)
    save_note(note)
    return note


def save_note(note: Note, opened: str = "", *, is_rescue: bool = False) -> None:
    """`opened` is the version that this one was made from. No quota refuses the rescue of an earlier text."""
    note.title = " ".join(typed_text(note.title).split())[:MAX_TITLE] or "Untitled"
    note.text = typed_text(note.text)
    properties = frontmatter.properties(note.front_matter)
    note.folded_title = fold(note.title)
    note.names = links.names_of(note, frontmatter.aliases(properties))
    note.links = links.targets_in(note.markdown)
    pieces = _sections(note)  # Slow for a book, so done before the transaction.
    with transaction.atomic():
        if not note._state.adding:
            _lock(note, opened)
        before = size_of_rows(Note.objects.filter(pk=note.pk)) if not note._state.adding else 0
        note.save()
        note.sections.all().delete()
        Section.objects.bulk_create(pieces, batch_size=200)
        if size_of_row(note) > before and not is_rescue:
            check_quota(note.owner_id, note, *pieces)


def delete_notes(notes: QuerySet[Note]) -> int:
    """A few at a time, so that other writers get their turn."""
    ids = list(notes.values_list("pk", flat=True))
    for start in range(0, len(ids), 100):
        Note.objects.filter(pk__in=ids[start : start + 100]).only("pk").delete()
    jobs.request(fulltext.PURGE_JOB)
    return len(ids)


def _lock(note: Note, opened: str) -> None:
    saved = Note.objects.select_for_update().filter(pk=note.pk).first()
    if saved is None:
        raise NoteDeleted  # Saving would bring it back.
    require_version(opened, saved.version, "This note", note.get_absolute_url())


def _sections(note: Note) -> list[Section]:
    passages = indexing.passages(note.title, note.front_matter, note.text)
    return [Section(note=note, owner_id=note.owner_id, text=text, terms=terms) for text, terms in passages]
