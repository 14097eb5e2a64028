"""Fits a prompt to what a model takes, and works out which parameter a provider objected to."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from providers.dialects.loose_json import dig, listed
from providers.endpoints import Endpoint
from providers.facts import ModelFacts
from providers.prompts import Message, Prompt
from providers.vendors import CLAUDE_5, CUSTOM, matches

# The share of the output limit that reasoning may take, for models that want a number.
THINKING_SHARES = {"low": 0.25, "medium": 0.5, "high": 0.75}
ANTHROPIC_MIN_THINKING = 1024
EFFORT_SCALE = ["minimal", "low", "medium", "high"]
ASK_FOR_JSON = "Answer with nothing but JSON."
UNKNOWN_FIELD = r"unsupported|not supported|unknown|unrecogni[sz]ed|not permitted"


@dataclass(frozen=True)
class Parameter:
    fields: set[str]  # It was sent if the request holds one of these.
    objection: str  # Matches an error that is about it.
    notice: str


# The first that matches is taken to be the cause.
PARAMETERS = {
    # Found by routing.wants_other_api, since it depends on the vendor.
    "api": Parameter(set(), "", "The model needs the provider's other API, so it was asked again there."),
    "carried": Parameter(
        {"include", "encrypted_content", "reasoning_details", "signature"},
        r"encrypted.content|reasoning_details|signature|type 'reasoning'|'reasoning' item"
        r"|thinking.? blocks? .{0,60}(modif|prefix)",
        "The provider would not carry reasoning between steps, so the model was asked again without it.",
    ),
    "summary": Parameter(
        {"summary", "display"},
        r"reasoning.summar|\bdisplay\b",
        "The provider would not show the model's reasoning, so it was asked again without a summary.",
    ),
    "stream": Parameter(
        {"input"},  # Only in the Responses dialect.
        r"verified to stream|\bstream(ing)?'? (is|does) not support|not support stream",
        "The provider would not stream this model, so it was asked again for the whole answer at once.",
    ),
    "temperature": Parameter(
        {"temperature"}, r"temperature", "The model rejected the temperature, so it was asked again without."
    ),
    "effort": Parameter(
        {"reasoning_effort", "reasoning", "enable_thinking", "thinking", "thinkingConfig"},
        r"effort|thinking|\breasoning\b(?! model)",
        "The model rejected the reasoning effort, so it was asked again without.",
    ),
    "seed": Parameter(
        {"seed", "random_seed"}, r"seed\b", "The model rejected the seed, so it was asked again without."
    ),
    "stop": Parameter(
        {"stop", "stop_sequences", "stopSequences"},
        r"\bstop(.?sequences?)?\b",
        "The model rejected the stop sequences, so it was asked again without.",
    ),
    "json_mode": Parameter(
        {"json_object"},
        r"(response|text).?format|json.?(mode|object)|mime.?type",
        "The model rejected JSON mode, so it was asked again without.",
    ),
    "schema": Parameter(
        {"response_format", "format", "responseJsonSchema"},
        r"(response|text).?format|schema|output_config|structured output|json mode",
        "The model rejected the JSON schema, so it was asked again with the schema in the prompt.",
    ),
    "usage": Parameter(
        {"stream_options"},
        r"stream_options|include_usage",
        "The server rejected the request for token counts, so it was asked again without.",
    ),
    # The limit itself is never left out, because the money that is held rests on it.
    "limit_name": Parameter(
        {"max_tokens", "max_completion_tokens"},
        rf"({UNKNOWN_FIELD}).{{0,40}}max_(completion_)?tokens|max_(completion_)?tokens.{{0,40}}({UNKNOWN_FIELD})",
        "The model knows the token limit by another name, so it was asked again with that.",
    ),
    "system": Parameter(
        {"system", "systemInstruction"},
        r"(system|developer) (role|instruction|message|prompt).{0,30}not|not support.{0,20}system",
        "The model takes no system prompt, so it was asked again with that text in the first message.",
    ),
}


def objected_to(message: str, body: dict[str, Any]) -> str:
    """The name of the parameter, or nothing."""
    turns = listed(body, "messages", "input")
    settings = [
        body.get(name, {}) for name in ["generationConfig", "output_config", "text", "reasoning", "thinking"]
    ]
    blocks = [block for turn in turns for block in listed(turn, "content")]
    sent = {name for part in [body, *settings, *blocks] for name in part}
    sent |= {dig(turn, "role") for turn in turns}
    sent |= {name for turn in turns for name in turn if name != "summary"}
    sent |= {dig(body, "response_format.type"), dig(body, "text.format.type")} & {"json_object"}
    if "responseMimeType" in sent and "responseJsonSchema" not in sent:
        sent.add("json_object")
    for name, parameter in PARAMETERS.items():
        if sent & parameter.fields and re.search(parameter.objection, message, re.IGNORECASE):
            return name
    return ""


def fit(
    endpoint: Endpoint, model: ModelFacts, prompt: Prompt, without: Collection[str] = ()
) -> tuple[Prompt, list[str]]:
    """The prompt as it can be sent, and a notice for each of the user's settings that had to give way."""
    prompt = replace(
        prompt,
        effort="" if "effort" in without else prompt.effort,
        temperature=None if "temperature" in without else prompt.temperature,
    )
    notices = []
    if model.max_output and prompt.max_tokens > model.max_output:
        notices.append(f"This model writes at most {model.max_output:,} tokens, so that was its limit.")
        prompt = replace(prompt, max_tokens=model.max_output)
    if prompt.effort and (obstacle := _obstacle_to_effort(endpoint, model, prompt)):
        notices.append(f"{obstacle}, so the reasoning effort was left out.")
        prompt = replace(prompt, effort="")
    if prompt.effort and (nearest := _nearest_effort(endpoint, model, prompt.effort)) != prompt.effort:
        notices.append(f"This model has no {prompt.effort} reasoning effort, so {nearest} was used.")
        prompt = replace(prompt, effort=nearest)
    if "carried" in without:
        prompt = replace(prompt, messages=tuple(map(_unsigned, prompt.messages)))
    if (temperature := prompt.temperature) is not None:
        highest = _highest_temperature(endpoint, model, prompt)
        if highest is None:
            notices.append("This model sets its own temperature, so yours was left out.")
            prompt = replace(prompt, temperature=None)
        elif temperature > highest:
            notices.append(f"This provider's highest temperature is {highest:g}, so that was used.")
            prompt = replace(prompt, temperature=highest)
    if prompt.schema:
        lacks = "schema" in without or model.schema is False or not endpoint.vendor.takes_schema
        # An unknown server may ignore the field without a word, as llama.cpp does in Anthropic's dialect.
        if lacks or (model.schema is None and endpoint.vendor.slug == CUSTOM):
            asked = f"Answer with nothing but JSON that fits this JSON Schema:\n{json.dumps(prompt.schema)}"
            prompt = replace(prompt, system=_joined(prompt.system, asked))
        if lacks:
            prompt = replace(prompt, schema=None)
            if prompt.json_mode:
                notices.append("This model takes no schema, so the schema went in the system prompt.")
    if prompt.json_mode and not prompt.schema:
        prompt = _fit_json_mode(endpoint, prompt, without, notices)
    prompt = _fit_seed_and_stop(endpoint, prompt, without, notices)
    if "system" in without:
        prompt = replace(prompt, system="", messages=(Message("user", prompt.system), *prompt.messages))
    return replace(prompt, messages=_alternating(prompt.messages)), notices


def _fit_json_mode(
    endpoint: Endpoint, prompt: Prompt, without: Collection[str], notices: list[str]
) -> Prompt:
    lacks = "json_mode" in without or endpoint.dialect == "anthropic" or not endpoint.vendor.takes_json_mode
    texts = [prompt.system, *(message.text for message in prompt.messages)]
    if lacks:
        notices.append(f"This model has no JSON mode, so “{ASK_FOR_JSON}” was added to the system prompt.")
    elif not any("json" in text.lower() for text in texts):  # OpenAI refuses, and others write blanks.
        notices.append(f"JSON mode needs the word JSON, so “{ASK_FOR_JSON}” was added to the system prompt.")
    else:
        return prompt
    return replace(prompt, system=_joined(prompt.system, ASK_FOR_JSON), json_mode=not lacks)


def _fit_seed_and_stop(
    endpoint: Endpoint, prompt: Prompt, without: Collection[str], notices: list[str]
) -> Prompt:
    prompt = replace(
        prompt, seed=None if "seed" in without else prompt.seed, stop=() if "stop" in without else prompt.stop
    )
    takes_seed = endpoint.dialect == "gemini" or (endpoint.dialect == "openai" and endpoint.vendor.seed_field)
    if prompt.seed is not None and not takes_seed:
        notices.append("This model takes no seed, so yours was left out.")
        prompt = replace(prompt, seed=None)
    if prompt.stop and endpoint.dialect == "responses":
        notices.append("This model takes no stop sequences, so yours were left out.")
        prompt = replace(prompt, stop=())
    return prompt


def as_called(dialect: str, model: ModelFacts, prompt: Prompt) -> ModelFacts:
    """Anthropic's older models reason only when asked, so otherwise a cut call hides no cost."""
    is_off = dialect == "anthropic" and not thinks_adaptively(model) and not prompt.effort
    return replace(model, reasoning=False) if is_off else model


def thinks_unasked(model: ModelFacts) -> bool:
    return model.reasoning is not False and matches(CLAUDE_5, model.id)


def thinks_adaptively(model: ModelFacts) -> bool:
    """By its name too, for a model that is newer than the table or stands behind a gateway."""
    return model.adaptive_thinking or matches(rf"{CLAUDE_5}|opus-4-[7-9]\b", model.id)


def thinking_budget(prompt: Prompt) -> int:
    return int(prompt.max_tokens * THINKING_SHARES[prompt.effort])


def _obstacle_to_effort(endpoint: Endpoint, model: ModelFacts, prompt: Prompt) -> str:
    if model.reasoning is False or not endpoint.vendor.efforts_of(model.id):
        return "This model has no such setting"
    takes_budget = endpoint.dialect == "anthropic" and not thinks_adaptively(model)
    if takes_budget and prompt.max_tokens <= ANTHROPIC_MIN_THINKING:
        return f"This model reasons only when max tokens is over {ANTHROPIC_MIN_THINKING:,}"
    return ""


def _nearest_effort(endpoint: Endpoint, model: ModelFacts, wanted: str) -> str:
    """Of two that are as near, the higher."""
    taken = endpoint.vendor.efforts_of(model.id)
    return min(reversed(taken), key=lambda each: abs(EFFORT_SCALE.index(each) - EFFORT_SCALE.index(wanted)))


def _unsigned(message: Message) -> Message:
    return replace(message, tool_calls=tuple(replace(call, signature="") for call in message.tool_calls))


def _highest_temperature(endpoint: Endpoint, model: ModelFacts, prompt: Prompt) -> float | None:
    if model.temperature is False or matches(endpoint.vendor.no_temperature, model.id):
        return None
    if endpoint.dialect == "anthropic":
        return None if prompt.effort or thinks_unasked(model) else 1
    return endpoint.vendor.max_temperature


def _alternating(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Several vendors, and many chat templates, refuse an empty turn or two in a row from one side."""
    kept: list[Message] = []
    for message in messages:
        if not (message.text.strip() or message.images or message.tool_calls or message.role == "tool"):
            continue
        if kept and kept[-1].role == message.role != "tool" and not kept[-1].tool_calls:
            last = kept.pop()
            message = replace(
                message, text=_joined(last.text, message.text), images=last.images + message.images
            )
        kept.append(message)
    return tuple(kept)


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
