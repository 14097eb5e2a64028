"""Google's Gemini API."""

import itertools
import json
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import quote

from providers.dialects import failures
from providers.dialects.loose_json import count, dig, listed
from providers.dialects.parameters import thinking_budget
from providers.dialects.reading import StreamReader
from providers.dialects.writing import Part, arguments_of, encoded, sign, signed, turns
from providers.endpoints import Endpoint, Request
from providers.errors import Failure, ProviderError
from providers.events import Event, FinishReason, Notice, Reasoning, Usage
from providers.facts import ModelFacts
from providers.prompts import Message, Prompt

NAME = "Gemini"
VERSION_PATH = "/v1beta"
LIST_QUERY = {"pageSize": "1000"}
FINISH_REASONS: dict[str, FinishReason] = {"STOP": "stop", "MAX_TOKENS": "length", "CONTINUATION": "length"}
REFUSALS = {
    *["SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "LANGUAGE", "ESCALATION"],
    *["IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION", "MODEL_ARMOR"],
}
# Every 2.5 model takes a budget in this range.
MIN_THINKING, MAX_THINKING = 512, 24_576


def headers(endpoint: Endpoint) -> dict[str, str]:
    return {"x-goog-api-key": endpoint.key.reveal()} if endpoint.key else {}


def chat_request(endpoint: Endpoint, model: ModelFacts, prompt: Prompt, without: Collection[str]) -> Request:
    names = {call.id: call.name for message in prompt.messages for call in message.tool_calls}
    spoken = (
        ("model" if each.role == "assistant" else "user", _parts(each, names)) for each in prompt.messages
    )
    config: dict[str, Any] = {"maxOutputTokens": prompt.max_tokens}
    body: dict[str, Any] = {"contents": turns(spoken, "parts"), "generationConfig": config}
    if prompt.system:
        body["systemInstruction"] = {"parts": [{"text": prompt.system}]}
    if prompt.temperature is not None:
        config["temperature"] = prompt.temperature
    if (model.reasoning or prompt.effort) and "effort" not in without:
        config["thinkingConfig"] = {"includeThoughts": True, **_effort(model, prompt)}
    if prompt.tools:
        declarations = [
            {"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters}
            for tool in prompt.tools
        ]
        body["tools"] = [{"functionDeclarations": declarations}]
    if prompt.schema:
        config |= {"responseMimeType": "application/json", "responseJsonSchema": prompt.schema}
    elif prompt.json_mode:
        config["responseMimeType"] = "application/json"
    if prompt.seed is not None:
        config["seed"] = prompt.seed
    if prompt.stop:
        config["stopSequences"] = list(prompt.stop)
    name = quote(model.id.removeprefix("models/"), safe="")
    return Request(
        f"{endpoint.base_url}/models/{name}:streamGenerateContent?alt=sse", headers(endpoint), body
    )


def _effort(model: ModelFacts, prompt: Prompt) -> dict[str, Any]:
    if not prompt.effort:
        return {}
    if "gemini-2" in model.id:
        return {"thinkingBudget": min(max(thinking_budget(prompt), MIN_THINKING), MAX_THINKING)}
    return {"thinkingLevel": prompt.effort}


def _parts(message: Message, tool_names: dict[str, str]) -> list[Part]:
    if message.role == "tool":
        call_id = message.tool_call_id
        answer = {"id": call_id, "name": tool_names.get(call_id, ""), "response": {"output": message.text}}
        return [{"functionResponse": answer}]
    parts: list[Part] = [
        {"inlineData": {"mimeType": image.media_type, "data": encoded(image)}} for image in message.images
    ]
    if message.text.strip():
        parts.append({"text": message.text})
    calls: list[Part] = [
        {"functionCall": {"id": call.id, "name": call.name, "args": arguments_of(call)}}
        for call in message.tool_calls
    ]
    if signature := signed("gemini", message):
        calls[0]["thoughtSignature"] = signature
    return parts + calls


class Reader(StreamReader):
    def __init__(self) -> None:
        super().__init__()
        self._slots = itertools.count()
        self._thought_signature = None

    def signature(self) -> str:
        return sign("gemini", self._thought_signature)

    def read(self, event: dict[str, Any]) -> Iterator[Event]:
        if event.get("error"):
            raise failures.from_stream(event)
        for part in listed(event, "candidates.0.content.parts"):
            yield from self._part(part)
        if count(usage := event.get("usageMetadata"), "promptTokenCount", "totalTokenCount"):
            output = count(usage, "candidatesTokenCount") + count(usage, "thoughtsTokenCount")
            prompt = count(usage, "promptTokenCount") or max(count(usage, "totalTokenCount") - output, 0)
            yield Usage(
                prompt,
                output,
                count(usage, "cachedContentTokenCount"),
                reasoning_tokens=count(usage, "thoughtsTokenCount"),
            )
        blocked, reason = dig(event, "promptFeedback.blockReason"), dig(event, "candidates.0.finishReason")
        if blocked or reason in REFUSALS:
            yield Notice(f"The provider blocked this: {_in_words(blocked or reason)}.")
            yield from self.finish("refusal")
        elif reason in FINISH_REASONS:
            yield from self.finish(FINISH_REASONS[reason])
        elif reason and reason != "FINISH_REASON_UNSPECIFIED":
            raise ProviderError(Failure.CUT_OFF, _in_words(reason))

    def _part(self, part: Part) -> Iterator[Event]:
        if call := part.get("functionCall"):
            arguments = json.dumps(call.get("args") or {}, ensure_ascii=False)
            self.add_to_call(next(self._slots), arguments, call.get("id") or "", call["name"])
            self._thought_signature = self._thought_signature or part.get("thoughtSignature")
        elif not part.get("thought"):
            yield from self.text(part.get("text") or "")
        elif thought := part.get("text"):
            yield Reasoning(str(thought))


def _in_words(constant: str) -> str:
    return constant.lower().replace("_", " ")


def reader(endpoint: Endpoint) -> Reader:
    return Reader()
