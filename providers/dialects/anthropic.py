"""Anthropic's Messages API."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from providers.dialects import failures, openai
from providers.dialects.loose_json import count, dig
from providers.dialects.parameters import (
    ANTHROPIC_MIN_THINKING,
    thinking_budget,
    thinks_adaptively,
    thinks_unasked,
)
from providers.dialects.reading import StreamReader
from providers.dialects.writing import (
    Part,
    arguments_of,
    encoded,
    is_object,
    mark_shared_start,
    sign,
    signed,
    turns,
)
from providers.endpoints import Endpoint, Request
from providers.errors import Failure, ProviderError
from providers.events import Event, FinishReason, Notice, Reasoning, Usage
from providers.facts import ModelFacts
from providers.prompts import Message, Prompt

NAME = "Anthropic messages"
VERSION_PATH = "/v1"
LIST_QUERY = {"limit": "1000"}
API_VERSION = "2023-06-01"  # The later one takes a temperature for no model.
FINISH_REASONS: dict[str, FinishReason] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}
# After these the answer is not whole, and its tool calls must not be run.
BROKEN_FINISHES = {
    "schema_enforcement_failed": "what the model wrote did not fit the schema",
    "pause_turn": "the provider paused it",
}
UNENFORCEABLE = {
    *["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
    *["minLength", "maxLength", "minItems", "maxItems", "uniqueItems"],
}


def headers(endpoint: Endpoint) -> dict[str, str]:
    key = {"x-api-key": endpoint.key.reveal()} if endpoint.key else {}
    if endpoint.vendor.always_bearer:
        key = openai.headers(endpoint)
    return {"anthropic-version": API_VERSION, **key}


def chat_request(endpoint: Endpoint, model: ModelFacts, prompt: Prompt, without: Collection[str]) -> Request:
    spoken = (
        ("assistant" if each.role == "assistant" else "user", _blocks(each)) for each in prompt.messages
    )
    messages = turns(spoken, "content")
    if prompt.cache and messages:
        messages[-1]["content"][-1]["cache_control"] = {"type": "ephemeral"}
    if prompt.cache_after:
        mark_shared_start(messages[0], prompt.cache_after)
    body: dict[str, Any] = {
        "model": model.id,
        "messages": messages,
        "max_tokens": prompt.max_tokens,
        "stream": True,
    }
    if prompt.system:
        body["system"] = prompt.system
    if prompt.temperature is not None:
        body["temperature"] = prompt.temperature
    # Unless it is asked for, the summary of billed thinking is blank.
    display = {} if "summary" in without else {"display": "summarized"}
    if prompt.effort and thinks_adaptively(model):
        body["thinking"] = {"type": "adaptive", **display}
        body["output_config"] = {"effort": prompt.effort}
    elif prompt.effort:
        budget = max(thinking_budget(prompt), ANTHROPIC_MIN_THINKING)
        body["thinking"] = {"type": "enabled", "budget_tokens": budget}
    elif thinks_unasked(model) and "effort" not in without:
        body["thinking"] = {"type": "adaptive", **display}
    if prompt.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in prompt.tools
        ]
    if prompt.schema:
        output_format = {"type": "json_schema", "schema": _enforceable(prompt.schema)}
        body.setdefault("output_config", {})["format"] = output_format
    if prompt.stop:
        body["stop_sequences"] = list(prompt.stop)
    return Request(f"{endpoint.base_url}/messages", headers(endpoint), body)


def _blocks(message: Message) -> list[Part]:
    if message.role == "tool":
        return [
            {"type": "tool_result", "tool_use_id": _call_id(message.tool_call_id), "content": message.text}
        ]
    blocks: list[Part] = signed("anthropic", message) or []
    for image in message.images:
        source = {"type": "base64", "media_type": image.media_type, "data": encoded(image)}
        blocks.append({"type": "image", "source": source})
    if message.text.strip():
        blocks.append({"type": "text", "text": message.text})
    return blocks + [
        {"type": "tool_use", "id": _call_id(call.id), "name": call.name, "input": arguments_of(call)}
        for call in message.tool_calls
    ]


def _call_id(call_id: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", call_id)


def _enforceable(schema: Any) -> Any:
    """Anthropic refuses bounds and open objects. A bound is told to the model in words instead."""
    if not isinstance(schema, dict):  # `true` and `false` are schemas too.
        return schema
    kept = {key: value for key, value in schema.items() if key not in UNENFORCEABLE}
    if bounds := [f"{key}: {value}" for key, value in schema.items() if key in UNENFORCEABLE]:
        kept["description"] = f"{schema.get('description', '')} ({', '.join(bounds)})".lstrip()
    if is_object(schema):
        kept["additionalProperties"] = False
    for key in kept.keys() & {"properties", "$defs", "definitions"}:
        kept[key] = {name: _enforceable(inner) for name, inner in kept[key].items()}
    for key in kept.keys() & {"anyOf", "allOf", "oneOf"}:
        kept[key] = [_enforceable(inner) for inner in kept[key]]
    if isinstance(kept.get("items"), dict):
        kept["items"] = _enforceable(kept["items"])
    return kept


class Reader(StreamReader):
    def __init__(self) -> None:
        super().__init__()
        self._counts: dict[str, Any] = {}
        self._thinking: dict[int, Part] = {}  # Must come back unchanged with the tool calls that it led to.

    def read(self, event: dict[str, Any]) -> Iterator[Event]:
        match event.get("type"):
            case "message_start":
                yield from self._usage(dig(event, "message.usage"))
            case "content_block_start":
                yield from self._start(event.get("index", 0), event["content_block"])
            case "content_block_delta":
                yield from self._delta(event.get("index", 0), event["delta"])
            case "message_delta":
                yield from self._usage(event.get("usage"))
                if explanation := dig(event, "delta.stop_details.explanation"):
                    yield Notice(f"The model declined: {explanation}")
                if (reason := dig(event, "delta.stop_reason")) in BROKEN_FINISHES:
                    raise ProviderError(Failure.CUT_OFF, BROKEN_FINISHES[reason])
                if reason:
                    yield from self.finish(FINISH_REASONS.get(reason, "stop"))
            case "message_stop":
                self.done = True
            case _ if event.get("error"):
                raise failures.from_stream(event)

    def signature(self) -> str:
        return sign("anthropic", list(self._thinking.values()))

    def _start(self, index: int, block: Part) -> Iterator[Event]:
        if block["type"] == "tool_use":
            self.add_to_call(index, "", block["id"], block["name"])
        elif block["type"] in ("thinking", "redacted_thinking"):
            self.hold(str(block))
            self._thinking[index] = block
        yield from self.text(block.get("text") or "")

    def _delta(self, index: int, delta: Part) -> Iterator[Event]:
        if delta["type"] == "text_delta":
            yield from self.text(delta["text"])
        elif delta["type"] == "input_json_delta":
            self.add_to_call(index, delta["partial_json"])
        elif delta["type"] in ("thinking_delta", "signature_delta"):
            field = delta["type"].removesuffix("_delta")
            block = self._thinking.setdefault(index, {"type": "thinking"})
            block[field] = block.get(field, "") + self.hold(delta[field])
            if field == "thinking" and delta[field]:
                yield Reasoning(delta[field])

    def _usage(self, counts: dict[str, Any] | None) -> Iterator[Event]:
        """The counts are running totals, and a later event may leave some out."""
        if not counts:
            return
        self._counts |= {name: value for name, value in counts.items() if value is not None}
        fresh, cached, written, output = (
            count(self._counts, f"{kind}_tokens")
            for kind in ["input", "cache_read_input", "cache_creation_input", "output"]
        )
        yield Usage(fresh + cached + written, output, cached, written)


def reader(endpoint: Endpoint) -> Reader:
    return Reader()
