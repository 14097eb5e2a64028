from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts.http import UserRequest
from arena.comparisons.checking import check_and_show
from arena.models import Chat
from arena.previews.finding import PreviewedAnswer
from arena.previews.sandbox import sandboxed, sheet_context
from arena.views.lookups import owned_chat, owned_comparisons
from arena.views.sheets import render_sheet
from streams.models import Reply
from streams.viewers import OWNER


@require_safe
@login_required
def of_comparison(request: UserRequest, comparison_id: UUID) -> HttpResponse:
    comparison = get_object_or_404(owned_comparisons(request), pk=comparison_id)
    board, chat = check_and_show(comparison, OWNER), comparison.chat
    answers = []
    for shown in board.side_by_side:
        column, reply = shown.entry.column, shown.entry.reply
        answers.append(PreviewedAnswer(str(column), board.viewer.see(reply), _sandbox(chat, reply), shown))
    return _sheet(request, chat, answers, comparison=comparison, back=comparison.get_absolute_url())


@require_safe
@login_required
def of_reply(request: UserRequest, chat_id: UUID, reply_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    reply = get_object_or_404(Reply, run__room=chat.room, pk=reply_id)
    # No name: that of one answer could give away a blind comparison beside it.
    return _sheet(request, chat, [PreviewedAnswer("", OWNER.blinded().see(reply), _sandbox(chat, reply))])


@require_safe
@login_required
def sandbox(request: UserRequest, chat_id: UUID, reply_id: UUID) -> HttpResponse:
    reply = get_object_or_404(Reply, run__room=owned_chat(request, chat_id).room, pk=reply_id)
    return sandboxed(request, reply.text)


def _sandbox(chat: Chat, reply: Reply) -> str:
    return reverse("arena:sandbox", args=[chat.pk, reply.pk])


def _sheet(request: UserRequest, chat: Chat, answers: list[PreviewedAnswer], **more: object) -> HttpResponse:
    context = {"chat": chat, "answers": answers, **sheet_context(request), **more}
    return render_sheet(request, "arena/previews/sheet.html", context)
