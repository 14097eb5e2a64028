"""OpenAI's chat completions, which most vendors also speak."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import asdict
from decimal import Decimal
from typing import Any

from providers.dialects import failures
from providers.dialects.loose_json import count, dig, listed, number
from providers.dialects.parameters import thinking_budget
from providers.dialects.reading import StreamReader
from providers.dialects.writing import (
    Part,
    arguments_of,
    data_url,
    is_object,
    mark_shared_start,
    sign,
    signed,
)
from providers.endpoints import Endpoint, Request
from providers.errors import Failure, ProviderError
from providers.events import Event, FinishReason, Notice, Reasoning, Usage
from providers.facts import ModelFacts
from providers.prompts import Message, Prompt
from providers.vendors import Vendor, matches

NAME = "OpenAI chat completions"
VERSION_PATH = "/v1"
LIST_QUERY: dict[str, str] = {}
FINISH_REASONS: dict[str, FinishReason] = {
    "length": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
    "content_filter": "refusal",
    "sensitive": "refusal",
}
BROKEN_FINISHES = {"error", "network_error", "insufficient_system_resource"}
OTHER_LIMIT_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
DETAIL_TEXTS = {"reasoning.text": "text", "reasoning.summary": "summary"}
TICKS_PER_USD = 10**10


def headers(endpoint: Endpoint) -> dict[str, str]:
    if endpoint.key is None:
        return {}
    if endpoint.vendor.key_header:
        return {endpoint.vendor.key_header: endpoint.key.reveal()}
    return {"authorization": f"Bearer {endpoint.key.reveal()}"}


def chat_request(endpoint: Endpoint, model: ModelFacts, prompt: Prompt, without: Collection[str]) -> Request:
    vendor = endpoint.vendor
    system = [{"role": "system", "content": prompt.system}] if prompt.system else []
    limit_field = OTHER_LIMIT_FIELD[vendor.limit_field] if "limit_name" in without else vendor.limit_field
    body: dict[str, Any] = {
        "model": model.id,
        "messages": [*system, *(_message(vendor, message) for message in prompt.messages)],
        "stream": True,
        limit_field: prompt.max_tokens,
    }
    if prompt.cache and prompt.messages and matches(vendor.caches_when_asked, model.id):
        _mark_for_cache(body["messages"][-1])
    if prompt.cache_after and matches(vendor.caches_when_asked, model.id):
        mark_shared_start(body["messages"][len(system)], prompt.cache_after)
    if vendor.usage_option and "usage" not in without:
        body["stream_options"] = {"include_usage": True}
    if prompt.temperature is not None:
        body["temperature"] = prompt.temperature
    if prompt.effort:
        body |= _effort(vendor, prompt)
    if prompt.tools:
        body["tools"] = [{"type": "function", "function": asdict(tool)} for tool in prompt.tools]
    if prompt.schema:
        body["response_format"] = {"type": "json_schema", "json_schema": named(prompt.schema)}
    elif prompt.json_mode:
        body["response_format"] = {"type": "json_object"}
    if prompt.seed is not None:
        body[vendor.seed_field] = prompt.seed
    if prompt.stop:
        body["stop"] = list(prompt.stop)
    return Request(f"{endpoint.base_url}/chat/completions", headers(endpoint), body)


def _mark_for_cache(message: Part) -> None:
    if isinstance(message["content"], str):
        message["content"] = [{"type": "text", "text": message["content"]}]
    # The text comes before any images, and only a text takes the mark.
    if dig(message, "content.0.text"):
        message["content"][0]["cache_control"] = {"type": "ephemeral"}


def _effort(vendor: Vendor, prompt: Prompt) -> dict[str, Any]:
    if vendor.effort_style == "reasoning":
        return {"reasoning": {"effort": prompt.effort}}
    if vendor.effort_style == "thinking_budget":
        return {"enable_thinking": True, "thinking_budget": thinking_budget(prompt)}
    return {"reasoning_effort": prompt.effort}


def named(schema: dict[str, Any]) -> dict[str, Any]:
    return {"name": "answer", "schema": schema, "strict": is_strict(schema)}


def is_strict(schema: Any) -> bool:
    """OpenAI enforces only a schema whose objects are closed and have no optional property."""
    if isinstance(schema, list):
        return all(map(is_strict, schema))
    if not isinstance(schema, dict):
        return True
    if not is_object(schema):
        return is_strict(list(schema.values()))
    others = dict(schema)
    properties = others.pop("properties", {})
    if set(properties) - set(schema.get("required", [])) or schema.get("additionalProperties") is not False:
        return False
    return is_strict([*properties.values(), *others.values()])


def _message(vendor: Vendor, message: Message) -> dict[str, Any]:
    written: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.images:
        urls = map(data_url, message.images)
        text = [{"type": "text", "text": message.text}] if message.text.strip() else []
        written["content"] = [*text, *({"type": "image_url", "image_url": {"url": url}} for url in urls)]
    if message.role == "tool":
        written["tool_call_id"] = _call_id(vendor, message.tool_call_id)
    if message.tool_calls:
        written["content"] = message.text or None
        written["tool_calls"] = [
            {
                "id": _call_id(vendor, call.id),
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(arguments_of(call))},
            }
            for call in message.tool_calls
        ]
        if vendor.wants_reasoning_back:
            written["reasoning_content"] = message.reasoning
        if details := signed(vendor.slug, message):
            written["reasoning_details"] = details
    return written


def _call_id(vendor: Vendor, call_id: str) -> str:
    if vendor.short_tool_ids and not re.fullmatch(r"[A-Za-z0-9]{9}", call_id):
        return hashlib.sha256(call_id.encode()).hexdigest()[:9]
    return call_id


class Reader(StreamReader):
    def __init__(self, vendor: Vendor) -> None:
        super().__init__()
        self._vendor = vendor
        self._refusal = ""
        self._details: list[tuple[Part, list[str]]] = []  # OpenRouter's, each with the pieces of its text.
        self._slots: dict[Any, Any] = {}

    def read(self, event: dict[str, Any]) -> Iterator[Event]:
        choice = event["choices"][0] if event.get("choices") else {}
        yield from self._delta(choice.get("delta") or choice.get("message") or {})
        groq = event.get("x_groq") or {}
        usage = event.get("usage") or groq.get("usage") or choice.get("usage")
        if usage and usage.get("completion_tokens") is not None:
            yield self._usage(usage)
        if error := event.get("error") or groq.get("error") or choice.get("error"):
            raise failures.from_stream({"error": error})
        if (reason := choice.get("finish_reason")) in BROKEN_FINISHES:
            raise ProviderError(Failure.CUT_OFF, "the provider reported a fault")
        if reason:
            if self._refusal:
                yield Notice(f"The model declined: {self._refusal}")
            yield from self.finish("refusal" if self._refusal else FINISH_REASONS.get(reason, "stop"))

    def _delta(self, delta: dict[str, Any]) -> Iterator[Event]:
        if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
            yield Reasoning(str(reasoning))
        content = delta.get("content") or ""
        if isinstance(content, list):  # Mistral's, while it reasons.
            for part in content:
                if thought := "".join(piece.get("text", "") for piece in listed(part, "thinking")):
                    yield Reasoning(thought)
                yield from self.text(part.get("text") or "")
        else:
            yield from self.text(content)
        if refusal := delta.get("refusal"):
            self._refusal += self.hold(refusal)
        for detail in delta.get("reasoning_details") or ():
            self._detail_piece(detail)
        for piece in delta.get("tool_calls") or ():
            self._call_piece(piece)

    def _detail_piece(self, piece: Part) -> None:
        """A signature comes after the text that it signs, and holds only for the whole of it."""
        field = DETAIL_TEXTS.get(piece.get("type", ""))
        last = self._details[-1][0] if self._details else {}
        is_same = all(last.get(name) == piece.get(name) for name in ["type", "index"])
        if not (field and is_same) or last.get("signature"):
            self._details.append(({}, []))
        detail, texts = self._details[-1]
        if field and piece.get(field):
            texts.append(self.hold(str(piece[field])))
        for name, value in piece.items():
            if name != field and value not in (None, "") and name not in detail:
                self.hold(f"{name}{value}")
                detail[name] = value

    def signature(self) -> str:
        details = [
            detail | ({field: "".join(texts)} if (field := DETAIL_TEXTS.get(detail.get("type", ""))) else {})
            for detail, texts in self._details
        ]
        is_sealed = any("signature" in detail or "data" in detail for detail in details)
        return sign(self._vendor.slug, details) if is_sealed else ""

    def _call_piece(self, piece: dict[str, Any]) -> None:
        index, call_id, name = piece.get("index"), piece.get("id") or "", dig(piece, "function.name") or ""
        # Some servers give every call the same index, or none, so a new id beside a name is a new call.
        if index not in self._slots or (call_id and name):
            self._slots[index] = (index, call_id)
        arguments = dig(piece, "function.arguments") or ""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        self.add_to_call(self._slots[index], text, call_id, name)

    def _usage(self, usage: dict[str, Any]) -> Usage:
        prompt_tokens = count(usage, "prompt_tokens")
        # xAI and Google leave reasoning out of completion_tokens, but not out of the total.
        all_output = count(usage, "total_tokens") - prompt_tokens if prompt_tokens else 0
        return Usage(
            prompt_tokens,
            max(count(usage, "completion_tokens"), all_output),
            count(usage, "prompt_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "cached_tokens"),
            count(usage, "prompt_tokens_details.cache_write_tokens", "cache_write_tokens"),
            reported_cost(self._vendor, usage),
            count(usage, "completion_tokens_details.reasoning_tokens", "reasoning_tokens"),
        )


def reported_cost(vendor: Vendor, usage: dict[str, Any]) -> Decimal | None:
    cost = number(dig(usage, "cost.total_cost", "cost", "estimated_cost"))
    if ticks := count(usage, "cost_in_usd_ticks"):
        cost = Decimal(ticks) / TICKS_PER_USD
    if cost is not None and usage.get("is_byok"):  # OpenRouter's own figure is then only its fee.
        cost += number(dig(usage, "cost_details.upstream_inference_cost")) or 0
    return cost if cost is not None and (cost > 0 or (cost == 0 and vendor.zero_is_free)) else None


def reader(endpoint: Endpoint) -> Reader:
    return Reader(endpoint.vendor)
