"""What reading a stream takes in every dialect."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from providers.dialects import failures
from providers.dialects.sse import MEGABYTE, LineSplitter
from providers.dialects.think_tags import ThinkTags
from providers.errors import Failure, ProviderError
from providers.events import Event, Finish, FinishReason
from providers.prompts import ToolCall

MAX_HELD_CHARACTERS = 2_000_000
MAX_TOOL_CALLS = 128
MALFORMED = (ValueError, TypeError, AttributeError, LookupError, RecursionError)


class StreamReader(ABC):
    """Takes a response's bytes, cut anywhere, and yields events or raises a ProviderError."""

    MAX_LINE_MEGABYTES = 1

    def __init__(self) -> None:
        self.done = False  # The stream's last event has come, so there is no need to wait for it to close.
        # The request's, for a server that does not say when it is reached.
        self.max_tokens: int | None = None
        self._finished = False
        self._began = False
        self._lines = LineSplitter(self.MAX_LINE_MEGABYTES)
        self._unframed = bytearray()
        self._think_tags = ThinkTags()
        self._calls: dict[Any, ToolCall] = {}
        self._called = False
        self._held_characters = 0

    @abstractmethod
    def read(self, event: dict[str, Any]) -> Iterator[Event]:
        """What one of the dialect's JSON objects means."""

    @abstractmethod
    def signature(self) -> str:
        """The opaque reasoning that must come back with the tool results. It goes with the first call."""

    def feed(self, chunk: bytes) -> Iterator[Event]:
        for line in self._lines.feed(chunk):
            if line.startswith(b"data:"):
                self._began = True
                yield from self._payload(line[5:].strip(), Failure.GARBLED)
            elif line.startswith(b"error:"):
                raise failures.from_stream({"error": _json_or_text(line[6:])})
            elif not line.startswith((b":", b"event:", b"id:", b"retry:")):
                self._unframed += line
                if len(self._unframed) > self.MAX_LINE_MEGABYTES * MEGABYTE:
                    raise ProviderError(Failure.GARBLED)

    def close(self) -> Iterator[Event]:
        rest = self._lines.rest()
        if rest.startswith(b"data:"):
            self._began = True
            yield from self._payload(rest[5:].strip(), Failure.CUT_OFF)
            rest = b""
        # Gemini ends a stream with a bare error, and some servers answer whole when asked to stream.
        if (unframed := bytes(self._unframed + rest).strip()).startswith(b"{"):
            yield from self._payload(unframed, Failure.CUT_OFF)
        yield from self._think_tags.flush()
        if not (self.done or self._finished):
            raise ProviderError(Failure.CUT_OFF if self._began else Failure.GARBLED)
        if self._calls:
            yield from self.finish("stop")

    def text(self, piece: str) -> Iterator[Event]:
        if not isinstance(piece, str):
            raise TypeError
        return self._think_tags.feed(piece) if piece else iter(())

    def add_to_call(self, slot: Any, arguments: str, call_id: str = "", name: str = "") -> None:
        """A tool call comes in pieces, and is held until the model has finished."""
        call = self._calls.get(slot, ToolCall("", "", ""))
        self._calls[slot] = ToolCall(call.id or call_id, call.name or name, call.arguments + arguments)
        self.hold(call_id + name + arguments)
        if len(self._calls) > MAX_TOOL_CALLS:
            raise ProviderError(Failure.CUT_OFF, f"it made over {MAX_TOOL_CALLS} tool calls")

    def hold(self, piece: str) -> str:
        """Count text that is kept back here, where the caller's size limit cannot see it."""
        self._held_characters += len(piece)
        if self._held_characters > MAX_HELD_CHARACTERS:
            raise ProviderError(Failure.CUT_OFF, "it was over the size limit")
        return piece

    def finish(self, reason: FinishReason) -> Iterator[Event]:
        self._finished = True
        yield from self._think_tags.flush()
        for call in self._calls.values() if reason != "refusal" else ():
            call_id = call.id or f"call_{secrets.token_hex(8)}"
            signature = "" if self._called else self.signature()
            self._called = True
            yield replace(call, id=call_id, arguments=call.arguments or "{}", signature=signature)
        self._calls.clear()
        yield Finish("tool_calls" if self._called and reason == "stop" else reason)

    def _payload(self, payload: bytes, if_malformed: Failure) -> Iterator[Event]:
        if payload == b"[DONE]":
            self.done = True
        elif payload and not self.done:
            try:
                yield from self.read(json.loads(payload.decode(errors="replace")))
            except MALFORMED:
                raise ProviderError(if_malformed) from None


def _json_or_text(payload: bytes) -> Any:
    try:
        return json.loads(payload)
    except MALFORMED:
        return payload.decode(errors="replace")
