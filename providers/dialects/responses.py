"""OpenAI's Responses API. The vendor is asked to store nothing, so each request holds the whole chat."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import asdict
from typing import Any

from providers.dialects import failures, openai
from providers.dialects.loose_json import count, dig, listed
from providers.dialects.reading import StreamReader
from providers.dialects.writing import Part, arguments_of, data_url, sign, signed
from providers.endpoints import Endpoint, Request
from providers.errors import Failure, ProviderError
from providers.events import Event, Notice, Reasoning, Usage
from providers.facts import ModelFacts
from providers.prompts import Message, Prompt
from providers.vendors import REASONING_GPTS, Vendor, matches

NAME = "OpenAI Responses"
VERSION_PATH = "/v1"
LIST_QUERY: dict[str, str] = {}
# The items of an answer that go back with its tool results, and the fields that they need.
CARRIED = {
    "reasoning": ["type", "id", "summary", "content", "encrypted_content"],
    "message": ["type", "id", "role", "status", "content", "phase"],
    "function_call": ["type", "id", "call_id", "name", "arguments", "thought_signature"],
}
# An error inside a stream may have only a code.
STATUS_BY_CODE = {r"rate_limit|too_many_requests": 429, r"invalid|image|policy|residency": 400}


def headers(endpoint: Endpoint) -> dict[str, str]:
    return openai.headers(endpoint)


def chat_request(endpoint: Endpoint, model: ModelFacts, prompt: Prompt, without: Collection[str]) -> Request:
    vendor = endpoint.vendor
    # Not in `instructions`, which some models leave outside the cache.
    system = [_said("system", prompt.system)] if prompt.system else []
    body: dict[str, Any] = {
        "model": model.id,
        "input": [*system, *(item for message in prompt.messages for item in _items(vendor, message))],
        "max_output_tokens": prompt.max_tokens,
        "stream": "stream" not in without,
        "store": False,
    }
    if prompt.temperature is not None:
        body["temperature"] = prompt.temperature
    if prompt.effort:
        body["reasoning"] = {"effort": prompt.effort}
    reasons = model.reasoning or (model.reasoning is None and matches(REASONING_GPTS, model.id))
    if (reasons or prompt.effort) and vendor.asks_for_reasoning and not {"summary", "effort"} & set(without):
        body.setdefault("reasoning", {})["summary"] = "auto"
    if prompt.tools:
        body["tools"] = [
            {"type": "function", **asdict(tool), "strict": openai.is_strict(tool.parameters)}
            for tool in prompt.tools
        ]
        if model.reasoning is not False and vendor.asks_for_reasoning and "carried" not in without:
            body["include"] = ["reasoning.encrypted_content"]
    if prompt.schema and vendor.keeps_response_format:
        body["response_format"] = {"type": "json_schema", "json_schema": openai.named(prompt.schema)}
    elif prompt.schema:
        body["text"] = {"format": {"type": "json_schema", **openai.named(prompt.schema)}}
    elif prompt.json_mode:
        body["text"] = {"format": {"type": "json_object"}}
    return Request(f"{endpoint.base_url}/responses", headers(endpoint), body)


def _said(role: str, content: str | list[Part]) -> Part:
    return {"type": "message", "role": role, "content": content}


def _items(vendor: Vendor, message: Message) -> list[Part]:
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.tool_call_id, "output": message.text}]
    if message.images:
        text = [{"type": "input_text", "text": message.text}] if message.text.strip() else []
        images = [
            {"type": "input_image", "image_url": data_url(each), "detail": "auto"} for each in message.images
        ]
        return [_said(message.role, [*text, *images])]
    items = signed(_signer(vendor), message) or [
        *([_said(message.role, message.text)] if message.text.strip() else []),
        *({"type": "function_call"} for _ in message.tool_calls),
    ]
    calls = [item for item in items if item["type"] == "function_call"]
    for item, call in zip(calls, message.tool_calls, strict=False):
        item |= {"call_id": call.id, "name": call.name, "arguments": json.dumps(arguments_of(call))}
    return items


def _signer(vendor: Vendor) -> str:
    """One vendor cannot read another's encrypted reasoning."""
    return f"responses:{vendor.slug}"


def _text_of(item: Part, field: str = "text", parts: str = "content") -> str:
    return "".join(part.get(field) or "" for part in listed(item, parts))


def _without_ids(item: Part) -> Part:
    """An id is refused unless the reasoning that led to its item comes too."""
    if item["type"] == "function_call":
        return {name: value for name, value in item.items() if name != "id"}
    return _said("assistant", _text_of(item)) | ({"phase": item["phase"]} if "phase" in item else {})


class Reader(StreamReader):
    MAX_LINE_MEGABYTES = 16  # The last event repeats the whole answer, and its encrypted reasoning.

    def __init__(self, vendor: Vendor) -> None:
        super().__init__()
        self._vendor = vendor
        self._items: list[Part] = []
        self._at_work = False
        self._refusal = ""
        self._has_text = self._has_reasoning = False
        self._text_break = self._reasoning_break = ""  # Due before the next piece.

    def read(self, event: dict[str, Any]) -> Iterator[Event]:
        match event.get("type", event.get("object")):
            case "response.output_text.delta":
                yield from self._say(event["delta"])
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                yield from self._think(event["delta"])
            case "response.refusal.delta":
                self._refusal += self.hold(event["delta"])
            case "response.output_item.added" | "response.reasoning_summary_part.added":
                self._at_work = True
                self._start_paragraph()
            case "response.output_item.done":
                self._items += self._kept([event["item"]])
            case "response.completed" | "response.incomplete" | "response.failed" as kind:
                ending = {"status": kind.removeprefix("response."), "error": event.get("error")}
                yield from self._end(ending | (event.get("response") or {}))
            case "response":  # The whole answer, not streamed.
                yield from self._end(event)
            case kind if kind == "error" or event.get("error"):
                raise self._failure(event.get("error") or event)

    def signature(self) -> str:
        """The answer's items in their order: reasoning is refused without the item that followed it."""
        items = list(self._items)
        while items[-1]["type"] == "reasoning":
            items.pop()
        thoughts = [item for item in items if item["type"] == "reasoning"]
        if thoughts and all(item.get("encrypted_content") or item.get("content") for item in thoughts):
            return sign(_signer(self._vendor), items)
        spoken = [item for item in items if item["type"] != "reasoning"]
        return sign(_signer(self._vendor), [_without_ids(item) for item in spoken])

    def _start_paragraph(self) -> None:
        self._text_break = "\n\n" if self._has_text else ""
        self._reasoning_break = "\n\n" if self._has_reasoning else ""

    def _say(self, piece: str) -> Iterator[Event]:
        if piece:
            yield from self.text(self._text_break + piece)
            self._has_text, self._text_break = True, ""

    def _think(self, piece: str) -> Iterator[Event]:
        if piece:
            yield Reasoning(self._reasoning_break + piece)
            self._has_reasoning, self._reasoning_break = True, ""

    def _kept(self, items: list[Part]) -> list[Part]:
        kept = [
            {name: item[name] for name in CARRIED[item["type"]] if item.get(name) is not None}
            for item in items
            if item["type"] in CARRIED
        ]
        self.hold(json.dumps(kept, ensure_ascii=False))
        return kept

    def _end(self, response: dict[str, Any]) -> Iterator[Event]:
        output = [item for item in listed(response, "output") if item["type"] in CARRIED]
        if len(output) > len(self._items):
            self._items = self._kept(output)
        yield from self._unstreamed()
        if usage := response.get("usage"):
            yield self._usage(usage)
        status, why = response.get("status"), dig(response, "incomplete_details.reason")
        if response.get("error") or status == "failed":
            raise self._failure(response.get("error") or {})
        if status not in ("completed", "incomplete", "requires_action"):
            raise ProviderError(Failure.CUT_OFF, f"its status was {status}")
        if why not in (None, "max_output_tokens", "content_filter"):
            raise ProviderError(Failure.CUT_OFF, why.replace("_", " "))
        for slot, item in enumerate(self._items):
            if item["type"] == "function_call":
                self.add_to_call(slot, item.get("arguments", ""), item.get("call_id", ""), item["name"])
        self.done = True
        if refusal := self._refusal or "".join(_text_of(item, "refusal") for item in self._items):
            yield Notice(f"The model declined: {refusal}")
            yield from self.finish("refusal")
        elif why == "content_filter":
            yield Notice("The provider blocked this: content filter.")
            yield from self.finish("refusal")
        else:
            # llama.cpp calls an answer completed even when the limit cut it.
            is_cut = status == "incomplete" or count(usage, "output_tokens") == self.max_tokens
            yield from self.finish("length" if is_cut else "stop")

    def _unstreamed(self) -> Iterator[Event]:
        """What came only in whole items."""
        streamed_text, streamed_reasoning = self._has_text, self._has_reasoning
        for item in self._items:
            if item["type"] == "reasoning" and not streamed_reasoning:
                for part in listed(item, "summary") or listed(item, "content"):
                    self._start_paragraph()
                    yield from self._think(part["text"])
            elif item["type"] == "message" and not streamed_text:
                self._start_paragraph()
                yield from self._say(_text_of(item))

    def _usage(self, usage: dict[str, Any]) -> Usage:
        details = usage.get("input_tokens_details")
        return Usage(
            count(usage, "input_tokens"),
            count(usage, "output_tokens"),
            count(details, "cached_tokens", "cache_read_input_tokens"),
            count(details, "cache_write_tokens", "cache_creation_input_tokens"),
            openai.reported_cost(self._vendor, usage),
            count(usage, "output_tokens_details.reasoning_tokens"),
        )

    def _failure(self, error: Any) -> ProviderError:
        for codes, status in STATUS_BY_CODE.items():
            if re.search(codes, str(dig(error, "code"))):
                error = {"status_code": status} | error
        failure = failures.from_stream({"error": error})
        # Reasoning is billed even if none of it was shown.
        failure.rejected = not self._at_work
        return failure


def reader(endpoint: Endpoint) -> Reader:
    return Reader(endpoint.vendor)
