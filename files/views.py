"""A file is uploaded and read as soon as it is picked. The form that it is for then posts its id."""

from uuid import UUID, uuid4

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.http import UserRequest
from common.bodies import takes_uploads
from common.downloads import download_response
from common.refusals import Invalid
from files import sections, store
from files.forms import UploadForm
from files.models import File
from files.progress import Progress, Ticket
from files.quoting import Excerpt, quoted

PAGE_CHARACTERS = 200_000


@takes_uploads
@require_POST
@login_required
def upload(request: UserRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        raise Invalid("required", "Send one file, with a name of at most 255 characters.", field="file")
    sent, ticket = form.cleaned_data["file"], Ticket(request.user.pk, form.cleaned_data["ticket"] or uuid4())
    ticket.write(Progress())
    try:
        file = store.store(request.user, sent.name, sent.read(), ticket.advance)
    except Invalid as refusal:
        ticket.write(Progress(refusal=str(refusal)))
        raise
    ticket.write(Progress(file_id=str(file.pk)))
    return render(request, "files/picker.html#chip", {"file": file}) if request.htmx else redirect(file)


@require_safe
@login_required
def progress(request: UserRequest, ticket: UUID) -> HttpResponse:
    found = Ticket(request.user.pk, ticket).look()
    return JsonResponse(vars(found) if found else {})


@require_safe
@login_required
def chip(request: UserRequest, file_id: UUID) -> HttpResponse:
    return render(request, "files/picker.html#chip", {"file": _owned_file(request, file_id)})


@require_safe
@login_required
def detail(request: UserRequest, file_id: UUID) -> HttpResponse:
    return excerpt_page(request, Excerpt(_owned_file(request, file_id)))


def excerpt_page(request: UserRequest, excerpt: Excerpt) -> HttpResponse:
    """Exactly what the models get, a long stretch at a time."""
    stretches = list(sections.pieces(quoted(excerpt), PAGE_CHARACTERS))
    page = Paginator(stretches, 1).get_page(request.GET.get("page"))
    template = "files/detail.html#sheet" if request.htmx else "files/detail.html"
    return render(request, template, {"file": excerpt.file, "excerpt": excerpt, "page": page})


@require_safe
@login_required
def original(request: UserRequest, file_id: UUID) -> HttpResponse:
    file = _owned_file(request, file_id)
    response = download_response(file.name, "application/octet-stream")
    response.content = bytes(file.content.original.data)
    return response


@require_POST
@login_required
def discard(request: UserRequest, file_id: UUID) -> HttpResponse:
    """Deletes an upload that was not sent after all. One that is in use stays."""
    store.release([_owned_file(request, file_id).pk])
    return HttpResponse(status=204)


def _owned_file(request: UserRequest, file_id: UUID) -> File:
    return get_object_or_404(request.user.files.select_related("content"), pk=file_id)
