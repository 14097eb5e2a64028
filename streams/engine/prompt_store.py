"""Keeps the exact prompt of every reply, without storing a growing transcript again at every turn."""

import base64
import hashlib
from dataclasses import asdict
from typing import Any
from uuid import UUID

from providers.prompts import Image, Message, Prompt, Tool, ToolCall
from streams.models import PromptPart, Reply


class PromptStore:
    def __init__(self, room_id: UUID) -> None:
        self.room_id = room_id
        self._stored: set[str] = set()

    def save(self, prompt: Prompt) -> dict[str, Any]:
        """Store the texts and images, and return the outline that `Reply.prompt` holds."""
        new: dict[str, bytes] = {}

        def part(content: bytes) -> str:
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()[:12]).decode()
            if digest not in self._stored:
                new[digest] = content
            return digest

        def outline(message: Message) -> dict[str, Any]:
            fields = {
                "role": message.role,
                "text": part(message.text.encode()),
                "images": [[image.media_type, part(image.data)] for image in message.images],
                "tool_calls": [asdict(call) for call in message.tool_calls],
                "tool_call_id": message.tool_call_id,
                "reasoning": message.reasoning,
            }
            return {name: value for name, value in fields.items() if value}

        saved = vars(prompt) | {
            "system": part(prompt.system.encode()),
            "messages": [outline(message) for message in prompt.messages],
            "tools": [asdict(tool) for tool in prompt.tools],
        }
        rows = [
            PromptPart(room_id=self.room_id, digest=digest, content=content)
            for digest, content in new.items()
        ]
        PromptPart.objects.bulk_create(rows, ignore_conflicts=True)
        self._stored.update(new)
        return saved


def load_prompt(reply: Reply) -> Prompt | None:
    """None if the reply was never sent."""
    saved = reply.prompt
    if saved is None:
        return None
    digests = {saved["system"]}
    for message in saved["messages"]:
        digests |= {message["text"], *(digest for _, digest in message.get("images", []))}
    rows = PromptPart.objects.filter(room=reply.run.room_id, digest__in=digests)
    parts = {row.digest: bytes(row.content) for row in rows}

    def whole(outline: dict[str, Any]) -> Message:
        restored: dict[str, Any] = {
            "text": parts[outline["text"]].decode(),
            "images": tuple(Image(kind, parts[digest]) for kind, digest in outline.get("images", [])),
            "tool_calls": tuple(ToolCall(**call) for call in outline.get("tool_calls", [])),
        }
        return Message(**outline | restored)

    restored = {
        "system": parts[saved["system"]].decode(),
        "messages": tuple(map(whole, saved["messages"])),
        "tools": tuple(Tool(**tool) for tool in saved["tools"]),
    }
    return Prompt(**saved | restored)
