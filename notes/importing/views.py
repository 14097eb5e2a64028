from collections import Counter
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Case, Count, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from accounts.http import UserRequest
from common import submissions
from common.bodies import takes_uploads
from common.http import render_form
from files.limits import MAX_FILE_BYTES
from notes import limits
from notes.importing import imports, undoing
from notes.importing.receiving import Upload, received
from notes.models import Import, ImportedFile

Result = ImportedFile.Result
FILES_A_PAGE = 100


@takes_uploads
@csrf_exempt  # Only until the body has been read; see `receiving`.
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def new(request: UserRequest) -> HttpResponse:
    with received(request) as uploads:
        files = ((upload.name, upload.chunks()) for upload in uploads)
        return submissions.earlier_answer(request, files) or _new(request, uploads)


@csrf_protect
def _new(request: UserRequest, uploads: list[Upload]) -> HttpResponse:
    if request.method == "POST" and uploads:
        return redirect(imports.begin(request.user, uploads))
    context = {
        "limits": limits,
        "largest": settings.MAX_REQUEST_BYTES,
        "largest_file": MAX_FILE_BYTES,
        "earlier": request.user.note_imports.exclude(status=Import.Status.RECEIVING)[:10],
    }
    return render_form(request, "notes/import.html", context)


@require_safe
@login_required
def report(request: UserRequest, import_id: UUID) -> HttpResponse:
    upload = get_object_or_404(request.user.note_imports, pk=import_id)
    if request.htmx and upload.is_finished:
        return HttpResponseClientRefresh()
    counts = Counter(dict(upload.files.values_list("result").annotate(Count("pk"))))
    context = {"upload": upload, "counts": dict(counts), "total": counts.total()}
    context["done"] = counts.total() - counts[Result.WAITING]
    if request.htmx:
        return render(request, "notes/report.html#progress", context)
    problems_first = Case(
        When(result=Result.REFUSED, then=0),
        When(result=Result.SKIPPED, then=2),
        When(remark="", then=3),
        default=1,
    )
    files = upload.files.exclude(result=Result.WAITING).defer("content").order_by(problems_first, "pk")
    context["page"] = Paginator(files, FILES_A_PAGE).get_page(request.GET.get("page"))
    context["can_undo"] = undoing.can_undo(upload)
    return render(request, "notes/report.html", context)


@require_POST
@login_required
def stop(request: UserRequest, import_id: UUID) -> HttpResponse:
    upload = get_object_or_404(request.user.note_imports, pk=import_id)
    imports.stop(upload)
    return redirect(upload)


@require_POST
@login_required
def undo(request: UserRequest, import_id: UUID) -> HttpResponse:
    upload = get_object_or_404(request.user.note_imports, pk=import_id)
    deleted, restored = undoing.undo(upload)
    done = f"Deleted {deleted:,} note{pluralize(deleted)}"
    messages.success(request, f"{done}, and brought back {restored:,}." if restored else f"{done}.")
    return redirect("notes:index")
