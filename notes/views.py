from functools import partial
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django.views.decorators.vary import vary_on_headers

from accounts.http import UserRequest
from common.bodies import takes_uploads
from common.downloads import MARKDOWN, download_response, zip_response
from common.http import posted, render_form
from common.refusals import Conflict
from common.text import typed_text
from files import sections
from notes import downloads, frontmatter, links
from notes.forms import NoteForm
from notes.limits import MAX_TITLE
from notes.listing import Listing
from notes.models import Import, Note
from notes.store import NoteDeleted, delete_notes
from notes.writing import write_note

NOTES_A_PAGE = 30
CHARACTERS_A_PAGE = 100_000
MAX_BACKLINKS = 100


@require_safe
@login_required
@vary_on_headers("HX-Request")
def index(request: UserRequest) -> HttpResponse:
    query = typed_text(request.GET.get("q", "")).strip()[:MAX_TITLE]
    listing = Listing(request.user, query)
    page = Paginator(listing.notes, NOTES_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "query": query,
        "page": page,
        "rows": listing.rows(list(page)),
        "only_close": bool(listing.passages),
        "importing": request.user.note_imports.filter(status=Import.Status.READING),
    }
    return render(request, "notes/index.html#results" if request.htmx else "notes/index.html", context)


@require_safe
@login_required
def detail(request: UserRequest, note_id: UUID) -> HttpResponse:
    note = get_object_or_404(request.user.notes, pk=note_id)
    text = note.shown_text
    parts = list(sections.split(text, CHARACTERS_A_PAGE))
    page = Paginator(parts, 1).get_page(request.GET.get("page"))
    properties = frontmatter.properties(note.front_matter)
    context = {
        "note": note,
        "page": page,
        "has_comments": text != note.text,
        "body": links.render(note, "".join(page)),
        "properties": [(name, values) for name, values in properties.items() if values and name != "title"],
        "backlinks": links.linking_to(note)[:MAX_BACKLINKS],
    }
    return render(request, "notes/detail.html", context)


@takes_uploads
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def write(request: UserRequest, note_id: UUID | None = None) -> HttpResponse:
    if note_id and request.POST.get("version") and not Note.objects.filter(pk=note_id).exists():
        note_id = None  # It was deleted while it was being edited. The form offers to keep the text.
    if note_id:
        note = get_object_or_404(request.user.notes, pk=note_id)
    else:
        note = Note(owner=request.user, title=request.GET.get("title", "")[:MAX_TITLE])
    form = NoteForm(posted(request), note)
    if form.is_valid():
        try:
            with form.showing_faults():
                return redirect(write_note(request.user, form.spec(), note_id))
        except Conflict as conflict:
            form.show(conflict)
            if isinstance(conflict, NoteDeleted):
                note_id = None
    return render_form(request, "notes/write.html", {"form": form, "note": note_id and note})


@require_POST
@login_required
def delete(request: UserRequest, note_id: UUID) -> HttpResponse:
    note = get_object_or_404(request.user.notes, pk=note_id)
    delete_notes(request.user.notes.filter(pk=note.pk))
    messages.success(request, f"Deleted “{note.title}”.")
    return redirect("notes:index")


@require_safe
@login_required
def download(request: UserRequest, note_id: UUID) -> HttpResponse:
    note = get_object_or_404(request.user.notes, pk=note_id)
    return download_response(downloads.file_name(note), MARKDOWN, downloads.file_text(note))


@require_safe
@login_required
def download_all(request: UserRequest) -> FileResponse:
    return zip_response("notes.zip", partial(downloads.add_notes, request.user))
