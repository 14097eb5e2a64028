from functools import partial
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import File as Uploaded
from ninja import Query, Router, UploadedFile

from api.access import ApiRequest
from api.answers import Export, answer, deleted, identity, page_of
from api.schemas import documents as schemas
from api.schemas.base import Page, Paging, Search
from common.refusals import Conflict
from common.specs import Checks
from files import store
from files.models import File
from notes.listing import Listing
from notes.models import Note
from notes.store import delete_notes
from notes.writing import NoteSpec, write_note

router = Router(tags=["Files and notes"])


@router.post("files", response={201: schemas.File})
def upload_file(request: ApiRequest, file: Uploaded[UploadedFile]) -> HttpResponse:
    """Reads a document. Give its id to a fight or a chat: one that nothing uses is deleted after two days."""
    with Checks() as checks, checks.on("file"):
        stored = store.store(request.user, file.name or "", file.read())
    return answer(_file(request, stored), 201)


@router.get("files", response=Page[schemas.File])
def list_files(request: ApiRequest, query: Query[Paging]) -> HttpResponse:
    """Your files, newest first."""
    files = request.user.files.select_related("content").order_by("-created_at", "pk")
    return page_of(request, files, query, partial(_file, request))


@router.get("files/{uuid:file_id}", response=schemas.File)
def get_file(request: ApiRequest, file_id: UUID) -> HttpResponse:
    """What was read of a file."""
    return answer(_file(request, get_object_or_404(request.user.files, pk=file_id)))


@router.delete("files/{uuid:file_id}", response={204: None})
def delete_file(request: ApiRequest, file_id: UUID) -> HttpResponse:
    """Deletes a file. 409 while a fight or a chat has it."""
    store.release([get_object_or_404(request.user.files, pk=file_id).pk])
    if request.user.files.filter(pk=file_id).exists():
        raise Conflict("in_use", "A fight or a chat has this file. It is deleted with the last of them.")
    return deleted()


@router.post("notes", response={201: schemas.Note})
def create_note(request: ApiRequest, body: schemas.NoteInput) -> HttpResponse:
    """Writes a note."""
    return answer(_note(request, write_note(request.user, NoteSpec(body.title, body.text))), 201)


@router.get("notes", response=Page[schemas.ListedNote])
def list_notes(request: ApiRequest, query: Query[Search]) -> HttpResponse:
    """Your notes, without their text."""
    return page_of(request, Listing(request.user, query.q).notes, query, partial(_listed_note, request))


@router.get("notes/{uuid:note_id}", response=schemas.Note)
def get_note(request: ApiRequest, note_id: UUID) -> HttpResponse:
    """A note as it was written, with its front matter and its comments."""
    return answer(_note(request, get_object_or_404(request.user.notes, pk=note_id)))


@router.put("notes/{uuid:note_id}", response=schemas.Note)
def replace_note(request: ApiRequest, note_id: UUID, body: schemas.NoteInput) -> HttpResponse:
    """Replaces a note's title and text."""
    note = get_object_or_404(request.user.notes, pk=note_id)
    return answer(_note(request, write_note(request.user, NoteSpec(**dict(body)), note.pk)))


@router.delete("notes/{uuid:note_id}", response={204: None})
def delete_note(request: ApiRequest, note_id: UUID) -> HttpResponse:
    """Deletes a note."""
    delete_notes(request.user.notes.filter(pk=get_object_or_404(request.user.notes, pk=note_id).pk))
    return deleted()


def _file(request: ApiRequest, file: File) -> Export:
    content = file.content
    read = {"kind": content.kind, "tokens": content.tokens, "omissions": content.omissions}
    return identity(request, file) | {"name": file.name, **read, "created_at": file.created_at}


def _listed_note(request: ApiRequest, note: Note) -> Export:
    return identity(request, note) | {"title": note.title, "updated_at": note.updated_at}


def _note(request: ApiRequest, note: Note) -> Export:
    return _listed_note(request, note) | {"text": note.markdown, "version": note.version}
