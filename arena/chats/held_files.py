"""The files that a chat holds, and how much of them goes with each prompt."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models.functions import Length

from arena.chats.prompts import QuotedFile, Turn, room_for_files
from arena.chats.specs import TOO_MANY_FILES
from arena.limits import MAX_FILES
from arena.locks import changing
from arena.models import Chat, Column, Contender, HeldFile, Question
from common.refusals import Invalid
from files import store
from files.excerpts import excerpts_for
from files.models import File
from files.quoting import Excerpt, quoted
from providers.calling.tokens import ample_tokens
from providers.catalogue.choices import ModelUnavailable, choice_for
from providers.prompts import Image


def sent_in(chat: Chat) -> list[File]:
    return [each.file for each in chat.held_files.filter(is_sent=True).select_related("file__content")]


def waiting_in(chat: Chat) -> list[File]:
    return [each.file for each in chat.held_files.filter(is_sent=False).select_related("file__content")]


def keep_waiting(chat: Chat, files: Sequence[File]) -> None:
    """These wait in the composer, in place of any that did before."""
    dropped = [file.pk for file in waiting_in(chat) if file not in files]
    chat.held_files.filter(file__in=dropped).delete()
    store.release(dropped)
    HeldFile.objects.bulk_create([HeldFile(chat=chat, file=file) for file in files], ignore_conflicts=True)


def hold(chat: Chat, files: Sequence[File], spared: Sequence[File] = ()) -> list[File]:
    """They go with every prompt from now on. For one that the chat has already, it returns that.

    Of those that wait in the composer, only the `spared` wait on.
    """
    if not (files or chat.held_files.exists()):
        return []
    held = {(file.name, file.content_id): file for file in sent_in(chat)}
    attached = list(dict.fromkeys(held.setdefault((file.name, file.content_id), file) for file in files))
    if len(held) > MAX_FILES:
        raise Invalid("too_many_files", TOO_MANY_FILES, field="files")
    keep_waiting(chat, [*attached, *spared])
    chat.held_files.filter(file__in=attached).update(is_sent=True)
    store.release(file.pk for file in files if file not in attached)
    return attached


def take_out(chat: Chat, file_id: UUID) -> None:
    """No later request has it, a retry's neither. Its name stays beside the prompt that brought it."""
    with changing(chat):
        chat.held_files.filter(file=file_id).delete()
        for question in chat.questions.only("files", "excerpts"):
            if named := [each for each in question.files + question.excerpts if each["id"] == str(file_id)]:
                for each in named:
                    each["is_out"] = True
                question.save(update_fields=["files", "excerpts"])
        store.release([file_id])


def enclose(question: Question, files: Sequence[File], attached: Sequence[File], images: int) -> None:
    """Settles what goes with a new question, once for all the models that will answer it."""
    chat = question.chat
    if not files:
        return
    question.files = [_chip(file) for file in attached]
    earlier = chat.questions.exclude(text=question.text).order_by("pk").values_list("text", flat=True).last()
    excerpts = excerpts_for(
        files, question.text, _room(question, images), earlier=earlier or "", favoured=attached
    )
    question.excerpts = [_saved(excerpt) for excerpt in excerpts]


def excerpts_of(question: Question) -> list[Excerpt]:
    """Without those of files that were taken out since."""
    held = {str(file.pk): file for file in sent_in(question.chat)} if question.excerpts else {}
    return [
        Excerpt(held[each["id"]], each["numbers"], each["is_found"])
        for each in question.excerpts
        if each["id"] in held
    ]


def quoted_files(question: Question, notices: list[str], room: int | None = None) -> list[QuotedFile]:
    """What was settled for the question, or less if that would take more tokens than `room`."""
    excerpts = excerpts_of(question)
    if room is not None and excerpts and sum(ample_tokens(quoted(each)) for each in excerpts) > room:
        excerpts = excerpts_for([each.file for each in excerpts], question.text, room)
    if len(excerpts) < len(question.excerpts):
        notices.append("A file was left out, because you removed it from this chat.")
    if searched := [f"“{each.file.name}”" for each in excerpts if not each.is_whole]:
        notices.append(f"Too long to send whole, so the model saw only passages: {', '.join(searched)}.")
    return [QuotedFile(str(each.file.pk), quoted(each), each.is_whole) for each in excerpts]


def _room(question: Question, images: int) -> int:
    """In the smallest of the models."""
    chat = question.chat
    turn = Turn(question.text, question.notes, question.passages, (Image("", b""),) * images)
    contenders = list(chat.contenders.all())
    latest = chat.exchanges.filter(is_current=True).values_list("question__text", "answer__text").last()
    if contenders:  # In threads, the longest of the columns' last answers.
        columns = Column.objects.filter(comparison__chat=chat, comparison__is_open=True)
        answers = columns.order_by(Length("reply__text")).values_list(
            "comparison__question__text", "reply__text"
        )
        latest = answers.last() or latest
    previous = [Turn(latest[0], answer=latest[1])] if latest and (chat.threads or not contenders) else []
    rooms = []
    answering: Sequence[Chat | Contender] = contenders or [chat]
    for asked in answering:
        try:
            model = choice_for(asked, chat.owner_id).facts
        except ModelUnavailable:
            continue  # Its reply will say so.
        system = f"{asked.system_prompt or chat.system_prompt}\n{question.memory}"
        has_tools = chat.use_agent and not contenders
        rooms.append(room_for_files(turn, model, system, previous, chat.max_tokens, has_tools=has_tools))
    return min(rooms, default=0)


def _chip(file: File) -> dict[str, Any]:
    unread = len(file.content.omissions)
    return {"id": str(file.pk), "name": file.name, "size": file.size_in_words, "unread": unread}


def _saved(excerpt: Excerpt) -> dict[str, Any]:
    file = excerpt.file
    return {"id": str(file.pk), "name": file.name, "numbers": excerpt.numbers, "is_found": excerpt.is_found}
