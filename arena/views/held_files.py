"""The files that a chat holds."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts.http import UserRequest
from arena.chats import held_files
from arena.views.lookups import owned_chat
from arena.views.sheets import render_sheet
from files.views import excerpt_page


@require_safe
@login_required
def index(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    return render_sheet(request, "arena/files.html", {"chat": chat, "files": held_files.sent_in(chat)})


@require_POST
@login_required
def take_out(request: UserRequest, chat_id: UUID, file_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    held_files.take_out(chat, get_object_or_404(chat.held_files, file=file_id).file_id)
    if request.htmx:
        return render(request, "arena/files.html#sheet", {"chat": chat, "files": held_files.sent_in(chat)})
    return redirect("arena:files", chat.pk)


@require_safe
@login_required
def excerpt(request: UserRequest, chat_id: UUID, file_id: UUID, question_id: int) -> HttpResponse:
    """It is the same for every column, so a blind comparison may show it."""
    question = get_object_or_404(owned_chat(request, chat_id).questions, pk=question_id)
    for each in held_files.excerpts_of(question):
        if each.file.pk == file_id:
            return excerpt_page(request, each)
    raise Http404
