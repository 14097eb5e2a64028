"""Carries an import from upload to report. A small one is read in its request, and the rest by workers."""

import logging
import time
from datetime import timedelta
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.db.models.functions import Now

from accounts.models import User
from accounts.storage import Full, check_quota
from common import jobs
from common.database import DATABASE_AWAY
from common.refusals import Conflict, Invalid
from common.versions import Changed
from files.limits import MAX_SECONDS, MEGABYTE
from files.readers.zips import clean_path
from notes import limits
from notes.importing.merging import merge
from notes.importing.receiving import Upload
from notes.importing.unpacking import Unpacker
from notes.models import Import, ImportedFile, Note
from notes.store import NoteDeleted

logger = logging.getLogger(__name__)
Result = ImportedFile.Result

JOB = "notes.import"
SMALL_FILES, SMALL_BYTES = 200, 5 * MEGABYTE
REQUEST_SECONDS = 15
TURN_SECONDS = 3  # Then a worker turns to whichever import has waited longest.
SPARE_SECONDS = 15
BATCH_FILES, BATCH_BYTES = 200, 4 * MEGABYTE
REPORTS_KEPT = timedelta(days=30)


def begin(user: User, uploads: list[Upload]) -> Import:
    unfinished = user.note_imports.filter(status=Import.Status.READING)
    if unfinished.count() >= limits.MAX_UNFINISHED_IMPORTS:
        raise Conflict(
            "too_many_imports",
            f"{limits.MAX_UNFINISHED_IMPORTS} imports are still being read. Send this when one is done.",
            link=unfinished[0].get_absolute_url(),
            link_text="See the latest",
        )
    upload = Import.objects.create(owner=user, label=_label(uploads))
    try:
        unpacker = _store(upload, uploads)
    except Full:
        upload.files.only("pk").delete()
        upload.delete()
        raise
    is_small = unpacker.files <= SMALL_FILES and unpacker.bytes <= SMALL_BYTES
    last_file = 0 if unpacker.is_quick else MAX_SECONDS
    with transaction.atomic():
        Import.objects.filter(pk=upload.pk).update(status=Import.Status.READING)
        job = jobs.reserve(JOB, upload.pk, REQUEST_SECONDS + SPARE_SECONDS + last_file)
    jobs.release(job, again=not is_small or _work(upload, REQUEST_SECONDS))
    return upload


def stop(upload: Import) -> None:
    waiting = upload.files.filter(result=Result.WAITING)
    waiting.update(result=Result.SKIPPED, remark="You stopped the import.", content=b"")
    Import.objects.filter(pk=upload.pk).update(status=Import.Status.FINISHED)


def take_turn(import_id: str) -> bool:
    upload = Import.objects.filter(pk=import_id).first()
    return upload is not None and _work(upload, TURN_SECONDS)


def refuse_next_file(import_id: str) -> bool:
    """Workers keep stopping at it. The files after it are still read."""
    waiting = ImportedFile.objects.filter(upload=UUID(import_id), result=Result.WAITING).order_by("pk")
    ImportedFile.objects.filter(pk__in=waiting.values("pk")[:1]).update(
        result=Result.REFUSED, remark="The server stopped each time that it read this.", content=b""
    )
    return True


def forget_old_imports() -> None:
    cut_off = Q(status=Import.Status.RECEIVING, created_at__lt=Now() - timedelta(hours=1))
    Import.objects.filter(cut_off | Q(created_at__lt=Now() - REPORTS_KEPT)).delete()


def _label(uploads: list[Upload]) -> str:
    tops = list(dict.fromkeys(clean_path(upload.name).partition("/")[0] for upload in uploads))
    return tops[0][:100] + (f" and {len(tops) - 1:,} more" if len(tops) > 1 else "")


def _store(upload: Import, uploads: list[Upload]) -> Unpacker:
    unpacker = Unpacker()
    batch: list[ImportedFile] = []
    stored_bytes = 0
    for row in (row for sent in uploads for row in unpacker.rows(sent)):
        row.upload = upload
        batch.append(row)
        if len(batch) >= BATCH_FILES or unpacker.bytes - stored_bytes >= BATCH_BYTES:
            _save_batch(upload, batch)
            batch, stored_bytes = [], unpacker.bytes
    _save_batch(upload, batch)
    return unpacker


@transaction.atomic
def _save_batch(upload: Import, batch: list[ImportedFile]) -> None:
    check_quota(upload.owner_id, *ImportedFile.objects.bulk_create(batch))


def _work(upload: Import, seconds: float) -> bool:
    """True if files are left when the time is up."""
    deadline = time.monotonic() + seconds
    room = limits.MAX_NOTES - Note.objects.filter(owner=upload.owner_id).count()
    waiting = upload.files.filter(result=Result.WAITING)
    while file := waiting.order_by("pk").first():
        if time.monotonic() > deadline:
            return True
        try:
            _read(file, has_room=room > 0)
        except Full as full:
            waiting.update(result=Result.REFUSED, remark=str(full), content=b"")
            break
        room -= file.result == Result.ADDED
        upload.files.filter(pk=file.pk).update(
            result=file.result, remark=file.remark, note=file.note, content=b""
        )
    Import.objects.filter(pk=upload.pk).update(status=Import.Status.FINISHED)
    return False


def _read(file: ImportedFile, *, has_room: bool) -> None:
    try:
        try:
            merge(file, has_room=has_room)
        except (IntegrityError, Changed, NoteDeleted):  # Another upload, or the user, got there first.
            merge(file, has_room=has_room)
    except Invalid as cause:
        file.result, file.remark, file.note = Result.REFUSED, str(cause), None
    except (Full, *DATABASE_AWAY):
        raise
    except Exception:
        # Or this one file would hold up the rest for ever.
        logger.exception("A file of import %s could not be read", file.upload_id)
        file.result, file.remark, file.note = Result.REFUSED, "Sparring had an internal error in it.", None
