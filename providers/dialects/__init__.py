"""A dialect maps a prompt to a request and a response to events. It touches neither network nor database."""

from collections.abc import Collection
from typing import Protocol

from providers.dialects import anthropic, gemini, openai, responses
from providers.dialects.reading import StreamReader
from providers.endpoints import Endpoint, Request
from providers.facts import ModelFacts
from providers.prompts import Prompt


class Dialect(Protocol):
    NAME: str
    VERSION_PATH: str  # What a base URL usually ends in.
    LIST_QUERY: dict[str, str]

    def headers(self, endpoint: Endpoint) -> dict[str, str]: ...

    def chat_request(
        self, endpoint: Endpoint, model: ModelFacts, prompt: Prompt, without: Collection[str]
    ) -> Request: ...

    def reader(self, endpoint: Endpoint) -> StreamReader: ...


DIALECTS: dict[str, Dialect] = {
    "openai": openai,
    "responses": responses,
    "anthropic": anthropic,
    "gemini": gemini,
}
