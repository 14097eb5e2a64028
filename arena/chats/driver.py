from dataclasses import replace
from itertools import accumulate
from typing import Any

from django.db.models import Count, Max, Prefetch, prefetch_related_objects
from django.db.models.functions import Length

from arena import ratings
from arena.chats import agent, held_files, versions
from arena.chats.attachments import Sendable
from arena.chats.history import remembered
from arena.chats.prompts import Turn, chat_prompt
from arena.comparisons import versions as column_versions
from arena.limits import MAX_SENT_IMAGE_BYTES
from arena.models import Attachment, Chat, Column, Comparison, Exchange, HeldFile, Question
from notes.models import Note
from providers.facts import ModelFacts
from providers.prompts import Image, Prompt
from streams import commands
from streams.drivers import DONE, Driver, Outcome
from streams.models import Reply
from streams.reasons import Reason

LEFT_OUT = "Some of your notes were left out, because they are deleted or the Notes switch is off."


class ChatDriver(Driver):
    """The view queues a chat's replies. Only the agent adds more: one after each round of tool calls."""

    kind = "chat"

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        extras: dict[str, Any]
        if reply.purpose == Reply.Purpose.COLUMN:
            column = Column.objects.select_related("comparison__question__chat").get(reply=reply)
            question, extras = column.comparison.question, column.overrides
        else:
            exchange = Exchange.objects.select_related("question__chat").get(answer=reply)
            question, extras = exchange.question, {"history": _history(exchange)}
            if exchange.use_agent and model.tools is False:
                reply.notices.append("This model cannot use tools, so it answered without the agent.")
            elif exchange.use_agent:
                extras |= {"tools": agent.TOOLS, "steps": agent.transcript(exchange)}
        prefetch_related_objects([question], Prefetch("images", Attachment.objects.defer("data")))
        sendable = Sendable(question.chat, [question])
        turn = Turn(
            question.text,
            sendable.notes(question),
            sendable.passages(question),
            _images(question),
            file_ids=question.file_ids,
        )
        if (turn.notes, turn.passages) != (question.notes, question.passages):
            reply.notices.append(LEFT_OUT)
        options = (
            {"memory": question.memory, "max_tokens": question.chat.max_tokens} | question.overrides | extras
        )
        prompt, notices = chat_prompt(
            turn, model, files=held_files.quoted_files(question, reply.notices), **options
        )
        reply.notices += notices
        return _with_image_data(prompt, question, reply.notices)

    def sources_version(self) -> object:
        """A note may be deleted, a file taken out, or the Notes switch turned off, while a reply waits."""
        notes = Note.objects.filter(owner=self.run.owner_id).aggregate(Count("pk"), Max("updated_at"))
        files = HeldFile.objects.filter(chat__room=self.run.room_id).aggregate(Count("pk"), Max("pk"))
        return notes, files, Chat.objects.filter(room=self.run.room_id, use_notes=True).exists()

    def advance(self) -> Outcome | None:
        exchange = self._waiting_for_tools()
        if exchange is None:
            return DONE
        if exchange.steps.count() >= agent.MAX_STEPS:
            return Outcome(Reason.STEPS, f"The agent reached its limit of {agent.MAX_STEPS} steps.")
        agent.take_step(exchange)
        exchange.answer = commands.queue_reply(self.run, exchange.answer, Reply.Purpose.ANSWER)
        exchange.save(update_fields=["answer"])
        return None

    def on_halt(self) -> None:
        column_versions.keep_the_better(self.run)
        # A pick may come while the models still write, and one of them may yet fail.
        ratings.refit_if_picked(
            self.run.owner_id, Comparison.objects.filter(columns__versions__reply__run=self.run)
        )
        # Or a reply whose calls will never be answered would look like a finished answer.
        if exchange := self._waiting_for_tools():
            answer = Reply.objects.filter(pk=exchange.answer_id)
            answer.update(status=Reply.Status.STOPPED, error=self.run.detail)
        versions.keep_the_better(self.run)

    def _waiting_for_tools(self) -> Exchange | None:
        answered = Exchange.objects.filter(
            use_agent=True, answer__run=self.run, answer__status=Reply.Status.DONE
        )
        exchange = answered.select_related("answer", "chat__owner").first()
        return exchange if exchange and exchange.answer.tool_calls else None


def _history(exchange: Exchange) -> list[Turn]:
    """Retrieved passages and the agent's steps served one answer, and are not sent again."""
    earlier = Exchange.objects.filter(chat=exchange.chat_id, is_current=True, number__lt=exchange.number)
    earlier = (
        earlier.select_related("question", "answer")
        .only(
            "question__text",
            "question__files",
            "question__notes",
            "question__passages",
            "answer__text",
            "answer__status",
            "answer__finish",
        )
        .prefetch_related(Prefetch("question__images", Attachment.objects.defer("data")))
    )
    sendable = Sendable(exchange.question.chat, [each.question for each in earlier])
    return [
        Turn(
            each.question.text,
            sendable.notes(each.question),
            (),
            _images(each.question),
            each.answer.text,
            each.question.file_ids,
        )
        for each in remembered(list(earlier), exchange.question.text)
    ]


def _images(question: Question) -> tuple[Image, ...]:
    """Without their data, which is read once it is known which of them go."""
    return tuple(Image(image.media_type, b"", image.digest) for image in question.images.all())


def _with_image_data(prompt: Prompt, question: Question, notices: list[str]) -> Prompt:
    """The question's own images, and the latest of the earlier ones that a request has room for."""
    images = [image for message in prompt.messages for image in message.images]
    if not images:
        return prompt
    stored = Attachment.objects.filter(chat=question.chat_id).order_by()
    sizes = dict(stored.values_list("digest", Length("data")))
    totals = accumulate(sizes[image.digest] for image in reversed(images))
    fitting = max(sum(total <= MAX_SENT_IMAGE_BYTES for total in totals), len(question.images.all()))
    if left_out := len(images) - fitting:
        notices.append(
            f"The chat's images are too large for one request, so it left out the oldest {left_out}."
        )
    wanted = stored.filter(digest__in={image.digest for image in images[left_out:]})
    data = {digest: bytes(content) for digest, content in wanted.values_list("digest", "data").iterator(4)}
    messages = []
    for message in prompt.messages:
        whole = tuple(replace(image, data=data[image.digest]) for image in message.images[left_out:])
        left_out = max(0, left_out - len(message.images))
        messages.append(replace(message, images=whole))
    return replace(prompt, messages=tuple(messages))
