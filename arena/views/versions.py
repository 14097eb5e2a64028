"""GET lists every version of an exchange or a column. POST puts the one in the address on show."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_http_methods

from accounts.http import UserRequest
from arena.chats import conversation
from arena.chats.page import every_version, open_board
from arena.chats.versions import Version, versions_of
from arena.comparisons import comparing
from arena.comparisons.checking import check_and_tally
from arena.comparisons.turns import entry_of, question_of
from arena.models import ColumnVersion
from arena.views.lookups import owned_chat
from arena.views.sheets import render_sheet
from streams.http import command_done
from streams.viewers import OWNER


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def of_exchange(request: UserRequest, chat_id: UUID, exchange_id: int) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    exchange = get_object_or_404(chat.exchanges, pk=exchange_id)
    if request.method == "POST":
        conversation.show_version(chat, exchange)
        return command_done(request, chat)
    board = open_board(chat, OWNER)
    versions = versions_of(list(every_version(chat).filter(number=exchange.number)))
    context = {"chat": chat, "versions": versions, "viewer": board.viewer if board else OWNER}
    return render_sheet(request, "arena/versions.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def of_column(request: UserRequest, chat_id: UUID, reply_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    version = get_object_or_404(ColumnVersion, column__comparison__chat=chat, reply=reply_id)
    if request.method == "POST":
        comparing.show_version(chat, version)
        return command_done(request, chat)
    comparison, entry = version.column.comparison, entry_of(version)
    versions = [Version(question_of(version), each, each == entry.reply) for each in entry.tries]
    context = {"chat": chat, "versions": versions, "viewer": OWNER, "back": comparison.get_absolute_url()}
    if entry.is_sampled:
        lost = [each for each in entry.versions if each not in entry.samples]
        context |= {"tally": check_and_tally(entry), "lost": lost}
        return render_sheet(request, "arena/samples.html", context)
    return render_sheet(request, "arena/versions.html", context)
