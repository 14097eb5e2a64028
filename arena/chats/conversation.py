"""Starting a chat, sending in it, and asking again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction

from accounts.models import User
from arena.comparisons import comparing
from arena.locks import changing
from arena.models import Attachment, Chat, Exchange, Profile, Question
from arena.runs import next_number, start_run
from arena.titles import title_from
from common.refusals import Conflict
from notes.search import find_passages
from providers.catalogue.choices import Choice, suggested_pair
from streams import commands
from streams.models import Reply, Room
from vault.errors import VaultLocked

PASSAGES = 4

Excerpt = dict[str, str]


@dataclass(frozen=True)
class Draft:
    text: str
    images: Sequence[Attachment] = ()  # New ones are not saved yet.
    notes: Sequence[Excerpt] = ()


def excerpt(note_id: UUID, title: str, text: str) -> Excerpt:
    return {"id": str(note_id), "title": title, "text": text}


def usual_model(user: User) -> str:
    latest = user.chats.exclude(connection=None).order_by("-updated_at").first()
    return latest.model if latest else next(iter(suggested_pair(user)), "")


@transaction.atomic
def create_chat(owner: User, model: Choice, **settings: Any) -> Chat:
    settings.setdefault("system_prompt", Profile.of(owner).system_prompt)
    chat = Chat(owner=owner, room=Room.objects.create(owner=owner), **settings)
    chat.use_model(model)
    chat.save()
    return chat


def change_settings(chat: Chat, *, model: Choice | None = None, **settings: Any) -> None:
    with changing(chat):
        if model:
            chat.use_model(model)
        for name, value in settings.items():
            setattr(chat, name, value)


def send(chat: Chat, draft: Draft) -> None:
    """If it is refused, the draft waits in the composer."""
    passages = _retrieve(chat, draft)
    uploads = [image for image in draft.images if image._state.adding]
    try:
        with changing(chat):
            _keep_images(chat, draft, uploads)
            question = _ask(chat, draft, passages)
            if contenders := list(chat.contenders.all()):
                comparing.compare(chat, question, contenders)
            else:
                _answer(chat, question, next_number(chat))
            chat.title, chat.draft = chat.title or title_from(draft.text), ""
    except (VaultLocked, Conflict):
        keep_draft(chat, draft, uploads)
        raise


def keep_draft(chat: Chat, draft: Draft, uploads: list[Attachment]) -> None:
    with changing(chat):
        _keep_images(chat, draft, uploads)
        chat.draft = draft.text


def ask_again(chat: Chat, last: Exchange, text: str = "") -> None:
    """Answer the last prompt afresh, reworded if `text` is given. The earlier version is kept."""
    asked = last.question
    draft = Draft(text or asked.text, list(asked.images.defer("data")), asked.notes)
    passages = _retrieve(chat, draft)
    with changing(chat):
        _retire(chat, last)
        _answer(chat, _ask(chat, draft, passages), last.number)


def show_version(chat: Chat, version: Exchange) -> None:
    """Go on from another version of the last exchange."""
    with changing(chat):
        last = last_exchange(chat)
        if version.number != last.number:
            raise Conflict(
                "chat_moved_on", "The chat has gone on since, so this answer can no longer be changed."
            )
        _retire(chat, last)
        chat.exchanges.filter(pk=version.pk).update(is_current=True)


def last_exchange(chat: Chat) -> Exchange:
    last = chat.exchanges.filter(is_current=True).select_related("question").last()
    if last is None:
        raise Conflict("nothing_sent", "Nothing has been sent in this chat yet.")
    return last


def stop_all(chat: Chat) -> None:
    # Latest first, so that stopping one does not start the next.
    for run in chat.room.runs.live().order_by("-created_at"):
        commands.stop(run)


def _retire(chat: Chat, last: Exchange) -> None:
    if chat.contenders.exists():
        raise Conflict("in_arena", "Leave the arena first.")
    latest = last_exchange(chat)
    if latest != last:
        raise Conflict("chat_moved_on", "The chat has gone on since. Look at it, and try again.")
    if latest.answer.is_live or (latest.answer.tool_calls and latest.answer.run.is_live):
        raise Conflict("still_running", "The answer is still being written. Wait for it or stop it.")
    chat.exchanges.filter(pk=last.pk).update(is_current=False)


def _keep_images(chat: Chat, draft: Draft, uploads: list[Attachment]) -> None:
    """Those of an earlier refused draft go, unless this one names them."""
    chat.attachments.filter(questions=None).exclude(pk__in=[image.pk for image in draft.images]).delete()
    for image in uploads:
        image.chat = chat
        image.save(force_insert=True)


def _retrieve(chat: Chat, draft: Draft) -> list[Excerpt]:
    if not chat.use_notes:
        return []
    whole = {note["id"] for note in draft.notes}
    found = find_passages(chat.owner, draft.text, limit=PASSAGES)
    return [excerpt(each.note_id, each.title, each.text) for each in found if str(each.note_id) not in whole]


def _ask(chat: Chat, draft: Draft, passages: list[Excerpt]) -> Question:
    question = Question.objects.create(
        chat=chat,
        text=draft.text,
        system_prompt=chat.system_prompt,
        memory=Profile.of(chat.owner).memory,
        notes=list(draft.notes),
        passages=passages,
    )
    question.images.set(draft.images)
    return question


def _answer(chat: Chat, question: Question, number: int) -> None:
    commands.require_vault(chat.room, [chat])
    answer = commands.queue_reply(start_run(chat), chat, Reply.Purpose.ANSWER)
    Exchange.objects.create(
        chat=chat, number=number, question=question, answer=answer, use_agent=chat.use_agent
    )
