"""What the full test asks."""

import io
from dataclasses import replace
from enum import StrEnum
from functools import cache

from providers.facts import ModelFacts
from providers.prompts import Image, Message, Prompt, Tool, ToolCall
from streams.json_answers import record
from streams.models import Reply

PLAIN_TOKENS = 200
THINKING_TOKENS = 2048
COUNT_TO = 60
# The question names neither key, so only a model that was held to the schema can fit it.
SCHEMA = record(hue={"type": "string", "enum": ["blue", "red"]}, is_sure={"type": "boolean"})
TOOL = Tool("look_up_code", "Gives the code of a locker.", record(locker={"type": "string"}))
CODE = "7319"
COLOURS = ["green", "yellow"]


class Step(StrEnum):
    TEXT = "text"
    STOP = "stop"
    SCHEMA = "schema"
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    IMAGE = "image"
    REASONING = "reasoning"


LOCKER = "Use the tool to look up the code of locker B, then tell me the code."
QUESTIONS = {
    Step.TEXT: "Say hello in one short sentence.",
    Step.STOP: f"Count from 1 to {COUNT_TO} in digits, with commas between them.",
    Step.SCHEMA: "What colour is a clear sky by day?",
    Step.TOOL_CALL: LOCKER,
    Step.TOOL_RESULT: LOCKER,
    Step.IMAGE: "Name the two colours in this picture, and say nothing else.",
    Step.REASONING: "What is the sum of the primes between 40 and 75? Give only the number.",
}


def assumed(step: Step, known: ModelFacts) -> ModelFacts:
    """A step sends what it tests, even if the model is listed as unable to take it."""
    if step == Step.SCHEMA:
        return replace(known, schema=True)
    return replace(known, reasoning=known.reasoning or None) if step == Step.REASONING else known


def prompt_for(step: Step, model: ModelFacts, tool_call: Reply | None = None) -> Prompt:
    """`tool_call` is the reply that the tool's result answers."""
    wanted = THINKING_TOKENS if model.reasoning or step == Step.REASONING else PLAIN_TOKENS
    messages = [Message("user", QUESTIONS[step], (_picture(),) if step == Step.IMAGE else ())]
    if step == Step.TOOL_RESULT and tool_call:
        calls = tuple(ToolCall(**call) for call in tool_call.tool_calls)
        messages.append(Message("assistant", tool_call.text, tool_calls=calls, reasoning=tool_call.reasoning))
        messages += [Message("tool", f"The code is {CODE}.", tool_call_id=call.id) for call in calls]
    return Prompt(
        tuple(messages),
        min(wanted, model.max_output or wanted, (model.context_length or 2 * wanted) // 2 or 1),
        effort="medium" if step == Step.REASONING else "",
        tools=(TOOL,) if step in (Step.TOOL_CALL, Step.TOOL_RESULT) else (),
        schema=SCHEMA if step == Step.SCHEMA else None,
    )


@cache
def _picture() -> Image:
    from PIL import Image as Picture  # Only here, so that an idle site does not load it.

    picture, file = Picture.new("RGB", (256, 256), COLOURS[0]), io.BytesIO()
    picture.paste(COLOURS[1], (128, 0, 256, 256))
    picture.save(file, "PNG")
    return Image("image/png", file.getvalue())
