"""Takes an import back, and loses nothing that was written after it."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from common.refusals import Conflict
from notes.importing.merging import keep_as_note
from notes.models import Import, ImportedFile, Note, ReplacedVersion
from notes.store import delete_notes, save_note

Result = ImportedFile.Result


def can_undo(upload: Import) -> bool:
    return _added(upload).exists() or ReplacedVersion.objects.filter(file__upload=upload).exists()


def undo(upload: Import) -> tuple[int, int]:
    """How many notes were deleted, and how many brought back."""
    if not upload.is_finished:
        raise Conflict("still_running", "This import is still being read. Stop it first.")
    replaced = ReplacedVersion.objects.filter(file__upload=upload).order_by("-pk")
    restored = sum(_bring_back(pk) for pk in list(replaced.values_list("pk", flat=True)))
    deleted = delete_notes(_added(upload))
    upload.files.filter(result=Result.ADDED, note=None).update(result=Result.UNDONE, remark="")
    return deleted, restored


def _added(upload: Import) -> QuerySet[Note]:
    """Those that neither the user nor a later import has changed."""
    added = upload.files.filter(result=Result.ADDED).values("note")
    updated = Exists(ReplacedVersion.objects.filter(note=OuterRef("pk")))
    return Note.objects.filter(~updated, pk__in=added, edited_since_import=False)


@transaction.atomic
def _bring_back(version_id: int) -> bool:
    """In its place if the note is as the import left it, and otherwise beside it."""
    version = ReplacedVersion.objects.select_for_update().filter(pk=version_id).first()
    if version is None:
        return False
    note, copy = Note.objects.select_for_update().get(pk=version.note_id), version.kept_as
    if copy and (copy.front_matter, copy.text) != (version.front_matter, version.text):
        copy = None
    is_taken = Note.objects.filter(owner=note.owner_id, path=note.path, digest=version.digest).exists()
    if note.edited_since_import or note.digest != version.replaced_by or is_taken:
        copy = copy or keep_as_note(version, note, "before the import")
        remark = f"The note has changed since, so its earlier text is kept as “{copy}”."
    else:
        for name in ReplacedVersion.NOTE_FIELDS:
            setattr(note, name, getattr(version, name))
        save_note(note, is_rescue=True)
        remark = "Its earlier text is back."
        if copy:
            copy.delete()
    ImportedFile.objects.filter(pk=version.file_id).update(result=Result.UNDONE, remark=remark)
    version.delete()
    return True
