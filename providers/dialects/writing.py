"""What writing a request takes in more than one dialect."""

import base64
import json
from collections.abc import Iterable
from typing import Any

from providers.prompts import Image, Message, ToolCall

Part = dict[str, Any]


def encoded(image: Image) -> str:
    return base64.b64encode(image.data).decode()


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{encoded(image)}"


def arguments_of(call: ToolCall) -> dict[str, Any]:
    """A model may write broken JSON, and providers refuse to be sent it back."""
    try:
        arguments = json.loads(call.arguments, parse_constant=str)
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def sign(dialect: str, content: Any) -> str:
    return json.dumps({dialect: content}) if content else ""


def signed(dialect: str, message: Message) -> Any:
    """What this dialect asked to have back with a turn's tool calls. A chat may change dialect."""
    try:
        return json.loads(message.tool_calls[0].signature).get(dialect)
    except (IndexError, ValueError, AttributeError):
        return None


def turns(spoken: Iterable[tuple[str, list[Part]]], parts_key: str) -> list[dict[str, Any]]:
    """Join neighbours of one role: the results of parallel tool calls must come back in one turn."""
    joined: list[dict[str, Any]] = []
    for role, parts in spoken:
        if joined and joined[-1]["role"] == role:
            joined[-1][parts_key] += parts
        else:
            joined.append({"role": role, parts_key: parts})
    return joined


def mark_shared_start(message: Part, last_words: str) -> None:
    """Have its text cached up to these words, whatever follows them."""
    content = message["content"]
    first, *others = [{"type": "text", "text": content}] if isinstance(content, str) else content
    start, found, rest = first.get("text", "").partition(last_words)
    if found and rest.strip():
        shared = {"type": "text", "text": start + found, "cache_control": {"type": "ephemeral"}}
        message["content"] = [shared, first | {"text": rest}, *others]


def is_object(schema: dict[str, Any]) -> bool:
    """A schema may list several types, or name none."""
    kind = schema.get("type", "object" if isinstance(schema.get("properties"), dict) else None)
    return kind == "object" or (isinstance(kind, list) and "object" in kind)
