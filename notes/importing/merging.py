"""Decides what one imported file does to the user's notes."""

import hashlib
import re

from django.db.models import Exists, OuterRef

from common.refusals import Invalid
from files.limits import MAX_PATH
from notes.importing.likeness import share_kept
from notes.importing.reading import Draft, read
from notes.limits import MAX_NOTES, MAX_TITLE
from notes.models import ImportedFile, Note, ReplacedVersion
from notes.store import save_note

Result = ImportedFile.Result
MOST = 0.5
NAMESAKES = 20  # The latest of a path that a file is compared with.
NAMESAKE = "Another note came from a file of this name, with other text. Both are kept."
# A saved comparison or prompt set that was downloaded, and is coming back.
_RESULT = re.compile(r"\A## Prompt\n.*\n## A: \S+/|\| Model \| Win rate \| 95% interval \|", re.DOTALL)


def merge(file: ImportedFile, *, has_room: bool) -> None:
    """Sets the file's result, remark and note. Safe to repeat."""
    upload = file.upload
    document = read(file.path, bytes(file.content), upload.owner_id)
    for number, text in enumerate(document.sequels, start=2):
        path = f"{file.path} (part {number}).md"[-MAX_PATH:]
        upload.files.get_or_create(path=path, defaults={"content": text.encode()})
    digest = hashlib.sha256(
        f"{document.title}\0{document.front_matter}\0{document.text}".encode()
    ).hexdigest()
    note = _note_for(file, document, digest)
    file.note, file.remark = note, document.remark
    opened = note.version if note else ""
    if not note:
        if not has_room:
            message = f"You have {MAX_NOTES:,} notes, which is the limit. Delete some first."
            raise Invalid("too_many_notes", message)
        file.note = note = Note(owner_id=upload.owner_id)
        file.result = Result.ADDED
        if Note.objects.filter(owner=upload.owner_id, path=file.path).exclude(path="").exists():
            _add_remark(file, NAMESAKE)
    elif note.uploaded_at and note.uploaded_at > upload.created_at:
        file.result, file.remark = Result.UNCHANGED, "A later import has brought a newer copy."
        return
    elif note.digest != digest:
        _report(file, _keep_for_undo(file, note, digest))
    elif replaced := ReplacedVersion.objects.filter(file=file).first():  # A worker was lost after saving it.
        _report(file, replaced)
    else:
        file.result = Result.UNCHANGED
        Note.objects.filter(pk=note.pk).update(uploaded_at=upload.created_at)
        if note.path == file.path:
            return
    if note.digest != digest:
        _fill(note, document)
    note.path, note.digest, note.uploaded_at = file.path, digest, upload.created_at
    save_note(note, opened)


def keep_as_note(version: Note | ReplacedVersion, of: Note, remark: str) -> Note:
    title = f"{version.title[: MAX_TITLE - len(remark) - 3]} ({remark})"
    copy = Note(owner_id=of.owner_id, title=title, is_result=of.is_result)
    copy.front_matter, copy.text = version.front_matter, version.text
    save_note(copy, is_rescue=True)
    return copy


def _note_for(file: ImportedFile, document: Draft, digest: str) -> Note | None:
    """The note that this file is a version of."""
    notes = Note.objects.filter(owner=file.upload.owner_id).exclude(path="").order_by()
    namesakes = notes.filter(path=file.path)
    if same := next(iter(namesakes.filter(digest=digest)), None):
        return same
    text = document.text or document.front_matter
    latest = namesakes.order_by("-updated_at")[:NAMESAKES].iterator(1)
    shares = ((share_kept(note.text or note.front_matter, text), note) for note in latest)
    share, closest = max(shares, key=lambda pair: pair[0], default=(0, None))
    if share >= MOST:
        return closest
    # The same note under a path that this upload lacks: it, or a folder above it, was moved or renamed.
    moved = notes.filter(digest=digest).exclude(Exists(file.upload.files.filter(path=OuterRef("path"))))
    return next(iter(moved[:1]), None) if document.text else None


def _keep_for_undo(file: ImportedFile, note: Note, digest: str) -> ReplacedVersion:
    fields = {name: getattr(note, name) for name in ReplacedVersion.NOTE_FIELDS}
    kept_as = keep_as_note(note, note, "as edited here") if note.edited_since_import else None
    defaults = fields | {"note": note, "replaced_by": digest, "kept_as": kept_as}
    return ReplacedVersion.objects.update_or_create(file=file, defaults=defaults)[0]


def _report(file: ImportedFile, replaced: ReplacedVersion) -> None:
    file.result = Result.UPDATED
    _add_remark(file, f"It replaced the text of “{replaced.title}”. Undo brings that back.")
    if replaced.kept_as:
        _add_remark(file, f"You had edited it here too. That version is kept as “{replaced.kept_as}”.")


def _add_remark(file: ImportedFile, remark: str) -> None:
    file.remark = f"{file.remark} {remark}".strip()


def _fill(note: Note, document: Draft) -> None:
    note.title, note.front_matter, note.text = document.title, document.front_matter, document.text
    note.edited_since_import = False
    note.is_result |= bool(_RESULT.search(document.text))
