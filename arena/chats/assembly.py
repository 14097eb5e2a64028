"""Gathers from the database what a question's request holds. `prompts` then words it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from django.db.models import Prefetch, prefetch_related_objects
from django.db.models.functions import Length

from arena.chats import held_files
from arena.chats.attachments import Sendable
from arena.chats.history import remembered
from arena.chats.prompts import Turn, chat_prompt, room_for_files
from arena.limits import MAX_SENT_IMAGE_BYTES
from arena.models import Attachment, Exchange, Question
from providers.facts import ModelFacts
from providers.prompts import Image, Prompt

LEFT_OUT = "Some of your notes were left out, because they are deleted or the Notes switch is off."


def question_prompt(
    question: Question,
    model: ModelFacts,
    notices: list[str],
    *,
    earlier: Sequence[Exchange] = (),
    merge_text: str = "",
    **extras: Any,
) -> Prompt:
    """Without the images' data. A merge's text takes the place of the question's own."""
    kept = remembered(earlier, question.text)
    questions = [question, *(each.question for each in kept)]
    prefetch_related_objects(questions, Prefetch("images", Attachment.objects.defer("data")))
    sendable = Sendable(question.chat, questions)
    turn = turn_of(question, sendable, passages=sendable.passages(question))
    if (turn.notes, turn.passages) != (question.notes, question.passages):
        notices.append(LEFT_OUT)
    # Retrieved passages and the agent's steps served one answer, and are not sent again.
    history = [turn_of(each.question, sendable, answer=each.answer.text) for each in kept]
    max_tokens, room = question.chat.max_tokens, None
    if merge_text:  # The files were fitted to the columns' models, with no answers beside them.
        turn, system = replace(turn, text=merge_text), question.system_prompt + question.memory
        room = room_for_files(turn, model, system, history[-1:], max_tokens, has_tools=False)
    files = held_files.quoted_files(question, notices, room)
    options: dict[str, Any] = {"memory": question.memory, **question.overrides, **extras}
    prompt, told = chat_prompt(turn, model, max_tokens=max_tokens, history=history, files=files, **options)
    notices += told
    return prompt


def turn_of(question: Question, sendable: Sendable, **parts: Any) -> Turn:
    notes, images = sendable.notes(question), _images(question)
    return Turn(question.text, notes, images=images, file_ids=question.file_ids, **parts)


def _images(question: Question) -> tuple[Image, ...]:
    """Without their data, which is read once it is known which of them go."""
    return tuple(Image(image.media_type, b"", image.digest) for image in question.images.all())


def with_image_data(prompt: Prompt, question: Question, notices: list[str]) -> Prompt:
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
