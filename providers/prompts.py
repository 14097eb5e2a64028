"""What is asked of a model, in no vendor's words."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from common.specs import Checks

MAX_TEMPERATURE = 2
MAX_REPLY_TOKENS = 200_000
MAX_SEED = 2_000_000_000  # With room for samples to count on from it, in Gemini's 32 bits.
MAX_STOPS = 4  # As OpenAI takes.
EFFORTS = [("low", "Low"), ("medium", "Medium"), ("high", "High")]


@dataclass(frozen=True)
class Image:
    media_type: str
    data: bytes
    # Names it where it is stored. While a prompt is only measured or shown, `data` is empty.
    digest: str = ""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, so it may be invalid.
    signature: str = ""  # The step's signed or encrypted reasoning, which goes back with its first call.


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str = ""
    images: tuple[Image, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""  # The call that a tool message answers.
    reasoning: str = ""  # Only beside tool calls, for the vendors that want it back.


@dataclass(frozen=True)
class Prompt:
    messages: tuple[Message, ...]
    max_tokens: int
    system: str = ""
    temperature: float | None = None
    effort: str = ""
    tools: tuple[Tool, ...] = ()
    schema: dict[str, Any] | None = None  # Asks for JSON that fits this JSON Schema.
    json_mode: bool = False  # The user asks for JSON, and is told if the vendor cannot be held to it.
    seed: int | None = None
    stop: tuple[str, ...] = ()
    cache: bool = False  # A later prompt will begin with this one.
    begins_with: str = ""  # The first sentence of the answer. Only a built-in model can be held to it.
    cache_after: str = ""  # Other prompts share its first message up to these words.


def check_tuning(checks: Checks, path: str, temperature: Decimal | None, effort: str) -> None:
    prefix = path and f"{path}."
    checks.number(f"{prefix}temperature", temperature, 0, MAX_TEMPERATURE)
    if effort and effort not in dict(EFFORTS):
        checks.fail(f"{prefix}effort", "unknown_choice", f"The efforts are {', '.join(dict(EFFORTS))}.")
