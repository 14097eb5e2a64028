"""Which files and notes a fight has."""

from collections.abc import Sequence
from uuid import UUID

from accounts.models import User
from accounts.storage import check_quota
from common.refusals import Invalid
from common.specs import Checks
from fights.models import Exhibit, Fight
from files import store
from files.models import File

MAX_EXHIBITS = 20


def from_file(file: File) -> Exhibit:
    """Not saved, and of no fight yet. One that another exhibit made from a note is still that note."""
    if earlier := file.exhibits.first():
        return Exhibit(file=file, name=earlier.name, note_id=earlier.note_id)
    return Exhibit(file=file, name=file.name)


def from_note(owner: User, note_id: UUID) -> Exhibit:
    """It stores the note's text as it is now, so call it outside a transaction."""
    note = owner.notes.filter(pk=note_id).first()
    if note is None:
        raise Invalid("gone", "One of the notes is no longer there. Pick it again.", field="notes")
    if not (text := note.shown_text).strip():
        raise Invalid("empty", f"The note “{note}” has no text to give the fighters.", field="notes")
    file = store.store(owner, f"{note.title}.md", text.encode())
    return Exhibit(file=file, name=store.plain_name(note.title), note_id=note.pk)


def in_order(exhibits: Sequence[Exhibit]) -> list[Exhibit]:
    """Files first. One that is given twice keeps its first place, and a note its latest text."""
    once = {each.note_id or (each.file.content_id, each.name): each for each in exhibits}
    return sorted(once.values(), key=lambda each: each.note_id is not None)


def check_count(checks: Checks, count: int) -> None:
    if count > MAX_EXHIBITS:
        message = (
            f"A fight takes {MAX_EXHIBITS} exhibits, and this has {count}. A zip of files counts as one."
        )
        checks.fail("files", "too_many_exhibits", message)


def exhibits_of(fight: Fight) -> list[Exhibit]:
    return list(Exhibit.objects.filter(fight=fight).select_related("file__content"))


def attach(draft: Fight, exhibits: Sequence[Exhibit]) -> None:
    """In place of any that the draft had."""
    had = file_ids(draft)
    draft.exhibits.all().delete()
    store.owned(draft.owner, [each.file_id for each in exhibits])
    rows = Exhibit.objects.bulk_create(
        Exhibit(
            fight=draft,
            number=number,
            name=each.name,
            file=each.file,
            note_id=each.note_id,
            excerpt=each.excerpt,
        )
        for number, each in enumerate(in_order(exhibits), 1)
    )
    if rows:
        check_quota(draft.owner_id, *rows)
    if had:
        store.release(had)


def file_ids(fight: Fight) -> list[UUID]:
    return list(fight.exhibits.values_list("file", flat=True))
