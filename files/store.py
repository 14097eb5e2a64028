"""Storing a file, finding it again, and removing it once nothing uses it."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import PurePosixPath
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from accounts.models import User
from accounts.storage import check_quota
from common.database import release_connection, repeated_after_races
from common.refusals import Invalid
from files import comments, quoting, reading
from files.documents import Document
from files.models import MAX_NAME, Content, File, Original, Passage
from files.passages import passages_of
from providers.calling.tokens import ample_tokens, likely_tokens

UNUSED_DAYS = 2
ROWS_AT_ONCE = 500


def store(owner: User, name: str, data: bytes, on_progress: Callable[[int, int], None] | None = None) -> File:
    """Reads the file, unless its owner has it already. That takes time, so call it outside a transaction."""
    name = plain_name(name)
    digest = hashlib.sha256(PurePosixPath(name).suffix.lower().encode() + b"\0")
    digest.update(data)
    same = Content.objects.filter(owner=owner, digest=digest.hexdigest())
    with transaction.atomic():
        if content := same.select_for_update().first():
            return _name(content, name)
    release_connection()
    try:
        document = _without_comments(reading.read(name, data, on_progress, owner.pk))
    except Invalid as refusal:
        raise Invalid(refusal.code, f"“{name}” was not attached. {refusal}", field="files") from None
    passages, measures = list(passages_of(document)), _measures(document)
    with transaction.atomic():
        content, is_new = same.get_or_create(owner=owner, digest=digest.hexdigest(), defaults=measures)
        if not is_new:
            return _name(content, name)
        for passage in passages:
            passage.content = content
        Passage.objects.bulk_create(passages, ROWS_AT_ONCE)
        return _name(content, name, Original.objects.create(content=content, data=data), *passages)


def plain_name(name: str) -> str:
    """A long one loses its beginning, since its end says what kind of file it is."""
    return "".join(filter(str.isprintable, " ".join(name.split())))[-MAX_NAME:] or "file"


def owned(owner: User, ids: Sequence[UUID]) -> list[File]:
    """In the order given."""
    found = owner.files.select_related("content").in_bulk(ids)
    if len(found) < len(set(ids)):
        raise Invalid("gone", "An attached file is no longer there. Attach it again.", field="files")
    return [found[pk] for pk in dict.fromkeys(ids)]


def release(ids: Iterable[UUID]) -> None:
    """Call it once something has stopped using these files. Those that nothing else uses are deleted."""
    if released := list(ids):
        _delete_unused(File.objects.filter(pk__in=released))


def sweep() -> None:
    """Uploads that were never sent."""
    _delete_unused(File.objects.filter(created_at__lt=timezone.now() - timedelta(days=UNUSED_DAYS)))


def _without_comments(document: Document) -> Document:
    """A note is as private when it is attached as a file, or in a zip, as when it is in Notes."""
    parts = tuple(
        replace(part, text=comments.without(part.text))
        if document.kind == "Markdown" or part.place.lower().endswith(".md")
        else part
        for part in document.parts
    )
    if parts == document.parts:
        return document
    remark = "Left out as private: %%comments%% in Markdown. To send them, save the file as .txt."
    return replace(document, parts=parts, omissions=(remark, *document.omissions))


def _measures(document: Document) -> dict[str, object]:
    text = quoting.whole_text(document.parts)
    return {
        "kind": document.kind,
        "unit": document.unit,
        "part_count": len(document.parts),
        "omissions": list(document.omissions),
        "tokens": likely_tokens(text),
        "room": ample_tokens(text),
    }


def _name(content: Content, name: str, *saved: Original | Passage) -> File:
    file = File.objects.create(owner_id=content.owner_id, name=name, content=content)
    check_quota(content.owner_id, file, *saved)
    return file


@repeated_after_races
@transaction.atomic
def _delete_unused(files: QuerySet[File]) -> None:
    for use in File._meta.get_fields(include_hidden=True):
        if use.auto_created and (use.one_to_many or use.one_to_one):
            users = use.related_model._base_manager.filter(**{use.remote_field.name: OuterRef("pk")})  # type: ignore[union-attr]
            files = files.exclude(Exists(users))
    # Locked, so that an upload of the same bytes either comes first and keeps them, or stores them anew.
    contents = Content.objects.filter(pk__in=files.values("content")).order_by("pk").select_for_update()
    ids = list(contents.values_list("pk", flat=True))
    files.delete()
    Content.objects.filter(pk__in=ids, files=None).delete()
