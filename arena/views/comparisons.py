"""The arena's commands, and past comparisons."""

from itertools import chain
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.http import UserRequest
from arena.chats import conversation
from arena.chats.exports import save_as_note
from arena.chats.forms import CarriedForm
from arena.chats.images import read_images
from arena.chats.rerunning import has_gone_past
from arena.comparisons import comparing, line_ups
from arena.comparisons.checking import check_and_show
from arena.comparisons.forms import ArenaForm, ThreadsForm
from arena.models import Chat, Column, Comparison
from arena.views.lookups import owned_chat, owned_comparisons, posted_column
from arena.views.sheets import render_sheet
from common.bodies import takes_uploads
from common.http import next_url, posted
from providers.catalogue.suggestions import suggested_pair
from streams.http import command_done
from streams.viewers import OWNER

PAGE_SIZE = 25


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def arena(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    initial = {"threads": chat.threads, "version": chat.arena_version} | _line_up(request, chat)
    form = ArenaForm(posted(request), user=request.user, initial=initial)
    if form.is_valid():
        with form.showing_faults(), transaction.atomic():
            comparing.set_arena(chat, form.spec(), form.opened)
            _save_line_up(form, chat)
            return command_done(request, chat)
    return render_sheet(request, "arena/pick.html", {"chat": chat, "form": form})


@takes_uploads
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def new_arena(request: UserRequest) -> HttpResponse:
    form = ArenaForm(posted(request), user=request.user, initial=_line_up(request, None))
    carried = CarriedForm(request.POST, request.FILES)
    if form.is_valid() and not carried.is_valid():
        form.add_error(None, ValidationError([*chain(*carried.errors.as_data().values())]))
    if form.is_valid():
        with form.showing_faults():
            images = read_images(carried.cleaned_data["images"], request.user.pk)
            with transaction.atomic():
                chat = conversation.start_arena(request.user, form.spec(), carried.settings(), images)
                _save_line_up(form, chat)
            return redirect(chat)
    return render_sheet(request, "arena/pick.html", {"form": form})


@require_POST
@login_required
def set_threads(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    form = ThreadsForm(request.POST)
    comparing.set_threads(chat, keep=form.is_valid() and form.cleaned_data["threads"])
    return command_done(request, chat)


@require_POST
@login_required
def follow_up(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    comparing.ask_as_follow_up(chat)
    return command_done(request, chat)


@require_POST
@login_required
def retry(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    comparing.retry(chat, posted_column(request, chat))
    return command_done(request, chat)


@require_POST
@login_required
def promote(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    comparing.promote(chat, posted_column(request, chat))
    return command_done(request, chat)


@require_safe
@login_required
def index(request: UserRequest) -> HttpResponse:
    comparisons = owned_comparisons(request).order_by("-created_at")
    page = Paginator(comparisons, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(
        request,
        "arena/comparisons.html",
        {"page": page, "boards": [check_and_show(each, OWNER) for each in page]},
    )


@require_safe
@login_required
def detail(request: UserRequest, comparison_id: UUID) -> HttpResponse:
    comparison = get_object_or_404(owned_comparisons(request), pk=comparison_id)
    if comparison.is_open:
        return redirect(comparison.chat)
    return render(
        request,
        "arena/comparison.html",
        {
            "board": check_and_show(comparison, OWNER),
            "chat": comparison.chat,
            "can_go_back": not has_gone_past(comparison),
        },
    )


@require_POST
@login_required
def judge(request: UserRequest, comparison_id: UUID) -> HttpResponse:
    comparison = get_object_or_404(owned_comparisons(request), pk=comparison_id)
    comparing.judge(comparison, request.POST.get("verdict", ""))
    return command_done(request, comparison.chat)


@require_POST
@login_required
def reveal(request: UserRequest, comparison_id: UUID) -> HttpResponse:
    comparison = get_object_or_404(owned_comparisons(request), pk=comparison_id)
    comparing.reveal(comparison)
    return redirect(comparison)


@require_POST
@login_required
def rank(request: UserRequest, comparison_id: UUID, ranked: bool) -> HttpResponse:
    comparison = get_object_or_404(owned_comparisons(request), pk=comparison_id)
    comparing.set_ranked(comparison, ranked=ranked)
    return command_done(request, next_url(request, comparison.get_absolute_url()))


@require_POST
@login_required
def save_note(request: UserRequest, comparison_id: UUID) -> HttpResponse:
    note = save_as_note(get_object_or_404(owned_comparisons(request), pk=comparison_id))
    messages.success(request, "The comparison is saved as a note.")
    return redirect(note)


def _save_line_up(form: ArenaForm, chat: Chat) -> None:
    if name := form.cleaned_data["save_as"]:
        line_ups.save(chat.owner, name, form.spec(), chat.overrides)


def _line_up(request: UserRequest, chat: Chat | None) -> dict[str, Any]:
    """What the picker opens with: the line-up asked for, or the present, or the last, or a suggestion."""
    user = request.user
    if name := request.GET.get("line_up", "").replace("\0", ""):
        saved = get_object_or_404(user.line_ups, name=name)
        columns = line_ups.columns_of(saved)
        return {"columns": columns, "blind": saved.blind, "threads": saved.threads, "saved": saved}
    if chat and chat.blind and not chat.comparisons.filter(is_open=True).exclude(verdict="").exists():
        return {"columns": [], "blind": True, "is_hidden": True}
    if chat and (contenders := chat.contenders.all()):
        rows = [{"model": each.model} | each.own_settings for each in contenders]
        return {"columns": rows, "blind": chat.blind}
    first = chat.model if chat else conversation.usual_model(user)
    last = Comparison.objects.filter(chat__owner=user).order_by("-created_at").first()
    named = Column.objects.filter(comparison=last, merged_question=None, reply__concealed=False)
    usable = named.exclude(reply__connection=None) if last else []
    known = [column.reply.model for column in usable] or suggested_pair(user)
    others = [model for model in known if model != first] or known
    return {"columns": [{"model": model} for model in [first, *others][: max(2, len(known))]]}
