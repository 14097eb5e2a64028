"""What a model call yields, in no vendor's words."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from providers.prompts import ToolCall


@dataclass(slots=True)
class Text:
    text: str


@dataclass(slots=True)
class Reasoning:
    text: str


@dataclass(frozen=True)
class Usage:
    """Totals so far: a later one replaces an earlier one."""

    input_tokens: int  # Cached tokens included.
    output_tokens: int  # Reasoning included.
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: Decimal | None = None  # The provider's own figure.
    reasoning_tokens: int = field(default=0, compare=False)  # Only to tell that a model reasons unseen.


FinishReason = Literal["stop", "length", "tool_calls", "refusal"]


@dataclass(frozen=True)
class Finish:
    reason: FinishReason


@dataclass(frozen=True)
class Waiting:
    """Why nothing is arriving yet."""

    message: str
    fraction_done: float | None = None


@dataclass(frozen=True)
class Notice:
    """Something about the call that its owner should know. It is kept with the reply."""

    message: str


Event = Text | Reasoning | ToolCall | Usage | Finish | Waiting | Notice
