"""A chat's pages: the list, the chat itself, its settings and its exports."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django.views.decorators.vary import vary_on_headers

from accounts.http import UserRequest
from accounts.models import User
from arena.chats import conversation, held_files
from arena.chats.branches import waiting_notes
from arena.chats.exports import chat_export, chat_markdown
from arena.chats.forms import SendForm, SettingsForm
from arena.chats.images import MAX_MEGABYTES
from arena.chats.mentions import with_hints
from arena.chats.page import displaced_system_prompt, page_context, stretch_context
from arena.chats.search import chats_matching
from arena.chats.stretches import MAX_NUMBER, Stretch
from arena.limits import MAX_IMAGES
from arena.models import Chat, Profile
from arena.views.lookups import owned_chat
from arena.views.passages import offer_context
from arena.views.sheets import render_sheet
from common.bodies import takes_uploads
from common.downloads import MARKDOWN, download_response
from common.http import next_url, posted, render_form, whole_number
from streams.exports import export_response
from streams.http import command_done
from streams.viewers import OWNER

PAGE_SIZE = 50
STARTERS = [
    "Explain how a bicycle stays upright, in one paragraph.",
    "Write a Python function that merges two sorted lists.",
    "Draft a kind email that declines a meeting.",
]


@require_safe
@login_required
def index(request: UserRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()[:200]
    found = chats_matching(request.user, query)
    if request.htmx:
        return render(request, "arena/sidebar.html#chats", {"chats": found[:PAGE_SIZE], "query": query})
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "arena/index.html", {"page": page, "query": query})


@takes_uploads
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def new(request: UserRequest) -> HttpResponse:
    """A chat is made only when something is posted, and may come with its first prompt."""
    user = request.user
    profile = Profile.of(user)
    initial = {"model": conversation.usual_model(user), "system_prompt": profile.system_prompt}
    settings = SettingsForm(posted(request), user=user, initial=initial)
    has_prompt = request.POST.get("prompt", "").strip() or request.FILES or request.POST.get("stored")
    form = SendForm(request.POST, request.FILES) if has_prompt else SendForm()
    if settings.is_valid() and (not has_prompt or form.is_valid()):
        with (form if has_prompt else settings).showing_faults():
            message = form.read_message(user) if has_prompt else None
            if not form.errors:
                return redirect(conversation.start_chat(user, settings.settings(), message))
    chosen = settings.cleaned_data if "use_notes" in request.POST else {}
    context = _shell_context(user, form, use_notes=chosen.get("use_notes", profile.use_notes))
    template = "arena/composer.html#refused" if request.htmx else "arena/new.html"
    return render_form(request, template, context | {"settings": settings, "starters": STARTERS})


@require_safe
@login_required
def detail(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    if (at := _asked_number(request)) and chat.contenders.exists():
        return redirect(reverse("arena:stretch", args=[chat.pk], query={"at": at}))
    return chat_page(request, chat, SendForm(initial={"prompt": chat.draft}))


@require_safe
@login_required
@vary_on_headers("HX-Request")
def stretch(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    latest = chat.next_number() - 1
    viewer = OWNER.blinded(chat.comparisons.filter(is_open=True, blind=True, verdict="").exists())
    context = stretch_context(chat, viewer, Stretch.around(min(_asked_number(request), latest)))
    if request.htmx:
        return render(request, "arena/exchanges.html", context)
    context |= {"latest": latest, "in_arena": chat.contenders.exists()}
    return render(request, "arena/stretch.html", context)


def _asked_number(request: UserRequest) -> int:
    return whole_number(request.GET.get("at"), MAX_NUMBER) or 0


def chat_page(request: UserRequest, chat: Chat, form: SendForm) -> HttpResponse:
    kept = chat.attachments.filter(questions=None).defer("data")
    shell = _shell_context(request.user, form, use_notes=chat.use_notes)
    files = dict.fromkeys([*held_files.waiting_in(chat), *shell["files"]])
    page = page_context(chat, OWNER, at=_asked_number(request))
    notes = with_hints(request.user, waiting_notes(chat))
    context = page | shell | {"kept": kept, "files": files, "notes": notes, "starters": STARTERS}
    return render_form(request, "arena/chat.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def settings(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    initial = {
        "title": chat.title,
        **chat.overrides,
        "max_tokens": chat.max_tokens,
        "version": chat.settings_version,
    }
    form = SettingsForm(posted(request), user=request.user, initial=initial)
    if form.is_valid():
        with form.showing_faults():
            conversation.change_settings(chat, form.settings(), form.opened)
            return redirect(back) if (back := next_url(request, "")) else command_done(request, chat)
    if form.is_bound:
        # What was not posted is shown as it stands, or saving the form again would blank it.
        form.data = initial | dict(form.data.items())
    context = {
        "chat": chat,
        "form": form,
        "back": next_url(request, ""),
        "displaced": displaced_system_prompt(chat),
    }
    return render_sheet(request, "arena/settings.html", context)


@require_POST
@login_required
def delete(request: UserRequest, chat_id: UUID) -> HttpResponse:
    conversation.delete_chat(owned_chat(request, chat_id))
    messages.success(request, "The chat is deleted.")
    return redirect(next_url(request, "arena:new"))


@require_safe
@login_required
def export_json(request: UserRequest, chat_id: UUID) -> HttpResponse:
    return export_response(chat_export(owned_chat(request, chat_id), OWNER))


@require_safe
@login_required
def export_markdown(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    name = slugify(chat.title, allow_unicode=True) or "chat"
    return download_response(f"{name}.md", MARKDOWN, chat_markdown(chat, OWNER))


def _shell_context(user: User, form: SendForm, *, use_notes: bool) -> dict[str, Any]:
    return (offer_context(user, form) if use_notes else {}) | {
        "use_notes": use_notes,
        "form": form,
        "files": form.stored_files(user),
        "chats": chats_matching(user, "")[:PAGE_SIZE],
        "max_images": MAX_IMAGES,
        "max_megabytes": MAX_MEGABYTES,
    }
