"""The one function that builds a request, for a normal send and for a column alike."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from providers.calling.context import SUPPOSED_CONTEXT, share_context
from providers.calling.tokens import ample_tokens, most_prompt_tokens, most_tokens
from providers.facts import ModelFacts
from providers.prompts import Image, Message, Prompt, Tool
from streams.drivers import Unsendable
from streams.reasons import NO_VISION

OUTPUT_TOKENS = 8192
REASONING_OUTPUT_TOKENS = 16_384
CAUTIOUS_OUTPUT_TOKENS = 4096  # For a model whose own limit is unknown: nearly all allow this much.
FEWEST_OUTPUT_TOKENS = 512

MEMORY_HEADING = "What the user has asked you to remember:"
PASSAGES_HEADING = "Passages from my notes, found by a search. Use them only if they bear on my message."


@dataclass(frozen=True)
class Turn:
    """A question, with its answer if it lies in the past. Notes and passages have a title and a text."""

    text: str
    notes: Sequence[dict[str, str]] = ()
    passages: Sequence[dict[str, str]] = ()
    images: tuple[Image, ...] = ()
    answer: str = ""
    file_ids: Collection[str] = ()  # Of the files that were attached to it.
    quoted_files: Sequence[str] = ()


@dataclass(frozen=True)
class QuotedFile:
    id: str
    text: str
    is_whole: bool


def chat_prompt(
    turn: Turn,
    model: ModelFacts,
    *,
    system_prompt: str = "",
    memory: str = "",
    temperature: float | None = None,
    effort: str = "",
    max_tokens: int | None = None,
    history: Sequence[Turn] = (),
    tools: tuple[Tool, ...] = (),
    steps: Sequence[Message] = (),
    files: Sequence[QuotedFile] = (),
) -> tuple[Prompt, list[str]]:
    """The prompt, and what the user should be told of it. A column passes no tools or steps."""
    if turn.images and model.vision is False:
        raise Unsendable(NO_VISION)
    notices = []
    if model.vision is False and any(earlier.images for earlier in history):
        history = [replace(earlier, images=()) for earlier in history]
        notices.append("This model cannot see images, so the earlier ones were left out.")
    remembered = f"{MEMORY_HEADING}\n{memory}" if memory else ""
    bare = Prompt(
        messages=(*_messages([turn]), *steps),
        max_tokens=share_context(model, max_tokens)[0] if max_tokens else output_limit(model),
        system=_paragraphs(system_prompt, remembered),
        temperature=temperature,
        effort=effort,
        tools=tools,
    )
    kept = history
    if model.context_length:
        room = (
            model.context_length - most_prompt_tokens(bare) - sum(ample_tokens(each.text) for each in files)
        )
        # Beside a long file, a follow-up needs the last exchange more than it needs a long answer.
        for_answer = (
            max(room - _tokens(history[-1:]), min(room, _least_answer(model, max_tokens))) if files else room
        )
        bare = replace(bare, max_tokens=min(bare.max_tokens, max(for_answer, FEWEST_OUTPUT_TOKENS)))
        kept = _latest_that_fit(history, room - bare.max_tokens)
    if max_tokens and bare.max_tokens < max_tokens:
        notices.append(f"This model has room for {bare.max_tokens:,} tokens here, so that was its limit.")
    if dropped := len(history) - len(kept):
        oldest = "prompt and its answer were" if dropped == 1 else f"{dropped} prompts and their answers were"
        notices.append(f"The chat has outgrown this model's context, so the oldest {oldest} left out.")
    messages = _messages(_with_files([*kept, turn], files))
    return replace(bare, messages=(*messages, *steps), cache=bool(kept or tools)), notices


def room_for_files(
    turn: Turn,
    model: ModelFacts,
    system: str,
    previous: Sequence[Turn],
    max_tokens: int | None,
    *,
    has_tools: bool,
) -> int:
    """What is left beside the question, an answer, the exchange before it, and the agent's steps."""
    model = replace(model, context_length=(context := model.context_length or SUPPOSED_CONTEXT))
    asked = _tokens([turn]) + most_tokens(MEMORY_HEADING + system)
    for_steps = context // 4 if has_tools else 0
    return (
        context - asked - _least_answer(model, max_tokens) - min(_tokens(previous), context // 4) - for_steps
    )


def _least_answer(model: ModelFacts, max_tokens: int | None) -> int:
    if max_tokens:
        return share_context(model, max_tokens)[0]
    return min(output_limit(model), max(FEWEST_OUTPUT_TOKENS, (model.context_length or 0) // 8))


def _with_files(turns: Sequence[Turn], files: Sequence[QuotedFile]) -> list[Turn]:
    """A whole file stays where it was attached, or else comes first. Passages go with the latest prompt."""
    places = {file_id: index for index, turn in reversed(list(enumerate(turns))) for file_id in turn.file_ids}
    quoted = defaultdict(list)
    for file in files:
        quoted[places.get(file.id, 0) if file.is_whole else len(turns) - 1].append(file.text)
    return [replace(turn, quoted_files=quoted[index]) for index, turn in enumerate(turns)]


def output_limit(model: ModelFacts) -> int:
    """Enough for a long answer, within the model's own limit, and leaving most of its context to the chat."""
    if model.reasoning:
        wanted = REASONING_OUTPUT_TOKENS
    else:
        wanted = OUTPUT_TOKENS if model.max_output else CAUTIOUS_OUTPUT_TOKENS
    return max(1, min(wanted, model.max_output or wanted, (model.context_length or 3 * wanted) // 3))


def _latest_that_fit(history: Sequence[Turn], tokens: int) -> Sequence[Turn]:
    for index in reversed(range(len(history))):
        tokens -= _tokens([history[index]])
        if tokens < 0:
            return history[index + 1 :]
    return history


def _tokens(turns: Sequence[Turn]) -> int:
    return most_prompt_tokens(Prompt(tuple(_messages(turns)), max_tokens=0)) if turns else 0


def _messages(turns: Sequence[Turn]) -> list[Message]:
    messages: list[Message] = []
    for turn in turns:
        messages.append(Message("user", _wording(turn), turn.images))
        if turn.answer:
            messages.append(Message("assistant", turn.answer))
    return messages


def _wording(turn: Turn) -> str:
    notes = [tagged("note", note["title"], note["text"]) for note in turn.notes]
    passages = [tagged("passage", passage["title"], passage["text"]) for passage in turn.passages]
    return _paragraphs(*turn.quoted_files, *notes, PASSAGES_HEADING if passages else "", *passages, turn.text)


def tagged(tag: str, title: str, text: str) -> str:
    return f"<{tag} title={json.dumps(title, ensure_ascii=False)}>\n{text}\n</{tag}>"


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
