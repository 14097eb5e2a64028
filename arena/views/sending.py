"""Sending, asking again, and looking at what was sent."""

from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.http import UserRequest
from arena.chats import agent, conversation
from arena.chats.forms import DiscardForm, EditForm, SendForm, SwitchesForm
from arena.chats.mentions import with_hints
from arena.comparisons import samples
from arena.models import Proposal
from arena.views.chats import chat_page
from arena.views.lookups import owned_chat, posted_column
from arena.views.passages import offer_context
from arena.views.sheets import render_sheet
from common.bodies import takes_uploads
from common.http import posted, render_form
from common.refusals import Conflict, Invalid
from notes.search import titles_matching
from streams import commands
from streams.background import as_new_work
from streams.engine.prompt_store import load_prompt
from streams.http import command_done
from streams.models import Reply
from streams.viewers import OWNER
from vault.typed import keeps_typing, typed_before_unlock

MENTIONS = 8


@takes_uploads
@require_POST
@login_required
def send(request: UserRequest, chat_id: UUID) -> HttpResponse:
    with as_new_work(request.user.pk):
        return _send(request, chat_id)


def _send(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    form = SendForm(request.POST, request.FILES)
    switches = SwitchesForm(request.POST)
    if form.is_valid() and switches.is_valid():
        with form.showing_faults():
            message = form.read_message(request.user)
            if not form.errors:
                conversation.change_settings(chat, switches.settings())
                conversation.send(chat, message)
                return command_done(request, chat)
            if not request.htmx:  # With scripts, the page still has it all.
                conversation.keep_draft(chat, message)
    if request.htmx:
        offer = offer_context(request.user, form) if chat.use_notes else {}
        return render_form(request, "arena/composer.html#refused", {"form": form} | offer)
    return chat_page(request, chat, form)


@require_POST
@login_required
def discard(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    form = DiscardForm(request.POST)
    if not form.is_valid():
        raise Invalid("unknown_choice", "Name the images and files to keep by their ids.")
    conversation.discard_draft(chat, form.cleaned_data["kept"])
    return command_done(request, chat)


@require_POST
@login_required
def stop(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    if request.POST.get("column"):
        samples.stop(posted_column(request, chat))
    else:
        commands.stop_all(chat.room)
    return command_done(request, chat)


@require_POST
@login_required
def regenerate(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    conversation.regenerate(chat)
    return command_done(request, chat)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@keeps_typing
def edit(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    last = conversation.last_exchange(chat)
    initial = {"prompt": last.question.text, "number": last.number} | typed_before_unlock(request)
    form = EditForm(posted(request), initial=initial)
    if form.is_valid():
        with form.showing_faults():
            conversation.edit(
                chat, form.message(), form.cleaned_data["number"], keeps_notes="notes" not in form.data
            )
            return command_done(request, chat)
    attached = form.cleaned_data.get("notes", []) if "notes" in form.data else last.question.note_ids
    notes = list(request.user.notes.filter(pk__in=attached).defer("text"))
    offer = offer_context(request.user, form, attached) if chat.use_notes else {}
    return render_sheet(
        request,
        "arena/edit.html",
        {"chat": chat, "form": form, "notes": with_hints(request.user, notes)} | offer,
    )


@require_POST
@login_required
def decide(request: UserRequest, chat_id: UUID, proposal_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    proposal = get_object_or_404(Proposal, exchange__chat=chat, pk=proposal_id)
    decision = request.POST.get("decision")
    if decision not in ("accept", "decline"):
        raise Invalid("unknown_choice", "The decision is “accept” or “decline”.")
    agent.decide(proposal, accept=decision == "accept")
    if request.htmx:
        return render(request, "arena/proposal.html", {"chat": chat, "proposal": proposal, "alone": True})
    return redirect(chat)


@require_safe
@login_required
def sent(request: UserRequest, chat_id: UUID, reply_id: UUID) -> HttpResponse:
    chat = owned_chat(request, chat_id)
    reply = get_object_or_404(Reply, run__room=chat.room, pk=reply_id)
    if not OWNER.see(reply).shows_details:
        raise Conflict(
            "still_blind", "What a blind column was sent could give its model away. Make your pick first."
        )
    prompt = load_prompt(reply)
    turns = prompt.messages if prompt else ()
    stored = {each.digest: each for each in chat.attachments.defer("data")}
    shown = [(turn, [stored[image.digest] for image in turn.images]) for turn in turns]
    return render_sheet(
        request, "arena/sent.html", {"chat": chat, "reply": reply, "prompt": prompt, "turns": shown}
    )


@require_safe
@login_required
def reply_text(request: UserRequest, chat_id: UUID, reply_id: UUID) -> HttpResponse:
    reply = get_object_or_404(Reply, run__room=owned_chat(request, chat_id).room, pk=reply_id)
    return HttpResponse(reply.text, content_type="text/plain; charset=utf-8")


@require_safe
@login_required
@cache_control(private=True, max_age=3600)
def image(request: UserRequest, chat_id: UUID, image_id: UUID) -> HttpResponse:
    attachment = get_object_or_404(owned_chat(request, chat_id).attachments, pk=image_id)
    return HttpResponse(bytes(attachment.data), content_type=attachment.media_type)


@require_safe
@login_required
def mentions(request: UserRequest) -> HttpResponse:
    notes = list(titles_matching(request.user, request.GET.get("q", ""))[:MENTIONS])
    return render(request, "arena/composer.html#mentions", {"notes": with_hints(request.user, notes)})
