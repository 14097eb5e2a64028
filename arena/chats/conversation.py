"""Starting a chat, sending in it, and asking again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db import transaction
from django.urls import reverse

from accounts.models import User
from accounts.storage import check_quota
from arena.chats import attachments, held_files, versions
from arena.chats.attachments import Excerpt
from arena.chats.specs import MessageSpec, SettingsSpec
from arena.comparisons import comparing
from arena.comparisons.specs import ArenaSpec
from arena.locks import changing, delete_with_room
from arena.models import Attachment, Chat, Exchange, Profile, Question
from arena.runs import ask_models, limit_latest_run
from arena.titles import title_from
from common.locks import locked
from common.refusals import Conflict, Invalid, Refusal
from common.versions import require_version
from files import store
from files.models import File
from providers.catalogue.suggestions import suggested_pair
from streams.models import Reply, Room
from vault.errors import VaultLocked


def usual_model(user: User) -> str:
    latest = user.chats.exclude(connection=None).order_by("-updated_at").first()
    return latest.model if latest else next(iter(suggested_pair(user)), "")


def start_chat(owner: User, settings: SettingsSpec, message: MessageSpec | None = None) -> Chat:
    """If the vault is locked, the chat stays, with the message waiting in it. Other refusals leave none."""
    chat = _create(owner, settings)
    try:
        if message:
            send(chat, message)
    except VaultLocked:
        raise VaultLocked(chat.get_absolute_url(), made_something=True) from None
    except Refusal:
        delete_with_room(chat)
        raise
    return chat


@transaction.atomic
def start_arena(
    owner: User, arena: ArenaSpec, settings: SettingsSpec, images: Sequence[Attachment] = ()
) -> Chat:
    """A new chat whose first prompt will be a comparison. The images wait for that prompt."""
    if not arena.columns:
        raise Invalid("column_count", "Pick at least two models.", field="columns")
    chat = _create(owner, replace(settings, model=arena.columns[0].model))
    attachments.store_images(chat, images)
    comparing.set_arena(chat, arena)
    return chat


def change_settings(chat: Chat, settings: SettingsSpec, opened: str = "") -> None:
    if settings.model or any(getattr(chat, name) != value for name, value in settings.plain_changes.items()):
        with changing(chat):
            link = reverse("arena:settings", args=[chat.pk])
            require_version(opened, chat.settings_version, "One of this chat's settings", link)
            has_grown = len(settings.system_prompt or "") > len(chat.system_prompt)
            _apply(chat, settings)
            if has_grown:
                _save(chat)


def send(chat: Chat, message: MessageSpec, *, from_composer: bool = True) -> None:
    """If the vault is locked or the chat is busy, the message waits in the composer.

    One that comes from elsewhere leaves whatever waits there alone.
    """
    notes = attachments.whole_notes(chat.owner, message.notes)
    images = [*attachments.kept_images(chat, message.kept), *message.images]
    files = store.owned(chat.owner, message.stored)
    passages = attachments.passages_for(chat, message)
    try:
        with changing(chat):
            attachments.store_images(chat, message.images, message.kept if from_composer else None)
            attached = held_files.hold(
                chat, files, spared=[] if from_composer else held_files.waiting_in(chat)
            )
            question = ask(chat, message.prompt, images, notes, passages, attached)
            if contenders := list(chat.contenders.all()):
                comparing.compare(chat, question, contenders, message.samples, message.check)
            elif message.samples > 1 or message.check.kind:
                raise Invalid("not_in_arena", "Samples and checks are for the arena.", field="samples")
            else:
                _answer(chat, question, chat.next_number())
            if message.budget_usd is not None:
                limit_latest_run(chat, message.budget_usd)
            chat.title = chat.title or title_from(message.prompt)
            if from_composer:
                chat.draft = ""
    except (VaultLocked, Conflict):
        if from_composer:
            keep_draft(chat, message)
        raise


def keep_draft(chat: Chat, message: MessageSpec) -> None:
    """A message that was refused waits in the composer."""
    with changing(chat):
        attachments.store_images(chat, message.images, message.kept)
        held_files.keep_waiting(chat, store.owned(chat.owner, message.stored))
        chat.draft = message.prompt
        _save(chat)


def discard_draft(chat: Chat, kept: Sequence[UUID]) -> None:
    """Forget the text of a refused send, and those of its images and files that are not `kept`."""
    with locked(chat, "chat"):
        attachments.store_images(chat, [], kept)
        held_files.keep_waiting(chat, [file for file in held_files.waiting_in(chat) if file.pk in kept])
        Chat.objects.filter(pk=chat.pk).update(draft="")


def delete_chat(chat: Chat) -> None:
    files = list(chat.held_files.values_list("file", flat=True))
    delete_with_room(chat)
    store.release(files)


def regenerate(chat: Chat) -> None:
    """There is no new search, whose passages would go unseen."""
    last = last_exchange(chat)
    sendable = attachments.Sendable(chat, [last.question])
    _ask_again(
        chat, last, last.question.text, sendable.notes(last.question), sendable.passages(last.question)
    )


def edit(chat: Chat, message: MessageSpec, number: int | None = None, *, keeps_notes: bool = True) -> None:
    """Reword the last prompt. `number` is the exchange meant, which another tab may have gone past."""
    last = last_exchange(chat)
    if number not in (None, last.number):
        raise Conflict(
            "chat_moved_on", "The chat has gone on since, so this prompt can no longer be changed."
        )
    if keeps_notes:
        message = replace(message, notes=last.question.note_ids)
    # Those that it had go as they were then, and are passed over if they have been deleted.
    had = {
        UUID(note["id"]): note for note in attachments.Sendable(chat, [last.question]).notes(last.question)
    }
    wanted = [pk for pk in message.notes if pk in had or pk not in last.question.note_ids]
    notes = [had.get(UUID(note["id"]), note) for note in attachments.whole_notes(chat.owner, wanted)]
    _ask_again(chat, last, message.prompt, notes, attachments.passages_for(chat, message))


def show_version(chat: Chat, version: Exchange) -> None:
    """Go on from another version of the last exchange."""
    with changing(chat):
        last = last_exchange(chat)
        if version.number != last.number:
            raise Conflict(
                "chat_moved_on", "The chat has gone on since, so this answer can no longer be changed."
            )
        _retire(chat, last)
        chat.exchanges.filter(pk=version.pk).update(is_current=True, fallback=None)


def last_exchange(chat: Chat) -> Exchange:
    last = chat.exchanges.filter(is_current=True).select_related("question").last()
    if last is None:
        raise Conflict("nothing_sent", "Nothing has been sent in this chat yet.")
    return last


def _retire(chat: Chat, last: Exchange) -> Exchange:
    """Returns the version to come back to."""
    chat.room.runs.lock_live()  # A run that ends may make another version current.
    if chat.contenders.exists():
        raise Conflict("in_arena", "Leave the arena first.")
    latest = last_exchange(chat)
    if latest != last:
        raise Conflict("chat_moved_on", "The chat has gone on since. Look at it, and try again.")
    if latest.answer.is_live or (latest.answer.tool_calls and latest.answer.run.is_live):
        raise Conflict("still_running", "The answer is still being written. Wait for it or stop it.")
    chat.exchanges.filter(pk=last.pk).update(is_current=False)
    return versions.better_of(latest)


@transaction.atomic
def _create(owner: User, settings: SettingsSpec) -> Chat:
    if settings.model is None:
        raise Invalid("required", "Pick a model first.", field="model")
    profile = Profile.of(owner)
    chat = Chat(
        owner=owner,
        room=Room.objects.create(owner=owner),
        system_prompt=profile.system_prompt,
        use_notes=profile.use_notes,
    )
    _apply(chat, settings)
    _save(chat)
    return chat


def _save(chat: Chat) -> None:
    chat.save()
    check_quota(chat.owner_id, chat)


def _apply(chat: Chat, settings: SettingsSpec) -> None:
    if settings.model:
        chat.use_model(settings.model)
    if settings.is_remembered and settings.use_notes not in (None, chat.use_notes):
        Profile.objects.update_or_create(user=chat.owner, defaults={"use_notes": settings.use_notes})
    for name, value in settings.plain_changes.items():
        setattr(chat, name, value)


def _ask_again(
    chat: Chat, last: Exchange, prompt: str, notes: list[Excerpt], passages: list[Excerpt]
) -> None:
    """The earlier version is kept."""
    images = list(last.question.images.defer("data"))
    with changing(chat):
        fallback = _retire(chat, last)
        files = [file for file in held_files.sent_in(chat) if str(file.pk) in last.question.file_ids]
        _answer(chat, ask(chat, prompt, images, notes, passages, files), last.number, fallback)


def ask(
    chat: Chat,
    prompt: str,
    images: list[Attachment],
    notes: list[Excerpt],
    passages: list[Excerpt],
    files: list[File],
    *,
    settings: dict[str, Any] | None = None,
    held: list[File] | None = None,
) -> Question:
    """With the chat's settings and all the files that it holds, unless it is given others."""
    question = Question(
        chat=chat,
        text=prompt,
        memory=Profile.of(chat.owner).memory,
        notes=notes,
        passages=passages,
        **(chat.overrides if settings is None else settings),
    )
    held_files.enclose(question, held_files.sent_in(chat) if held is None else held, files, len(images))
    question.save()
    question.images.add(*images)
    check_quota(chat.owner_id, question)
    return question


def _answer(chat: Chat, question: Question, number: int, fallback: Exchange | None = None) -> None:
    [answer] = ask_models(chat, [chat], Reply.Purpose.ANSWER)
    Exchange.objects.create(
        chat=chat,
        number=number,
        question=question,
        answer=answer,
        use_agent=chat.use_agent,
        fallback=fallback,
    )
