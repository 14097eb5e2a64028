"""Keeps the exact prompt of every reply, without storing a growing transcript again at every turn.

An outline names each text by its digest. Its "messages" holds the outlines of messages or, if they are many,
the digests of stretches of that list, which may be folded in the same way.
"""

import base64
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any
from uuid import UUID

from providers.prompts import Image, Message, Prompt, Tool, ToolCall
from streams.models import PromptPart, Reply

SHORTEST_STRETCH, USUAL_STRETCH, LONGEST_STRETCH = 2, 8, 32


def digest_of(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()[:12]).decode()


class PromptStore:
    def __init__(self, room_id: UUID) -> None:
        self.room_id = room_id
        self._stored: set[str] = set()
        self._unsaved: dict[str, bytes] = {}

    def outline(self, prompt: Prompt) -> dict[str, Any]:
        """What `Reply.prompt` holds, once `save` has stored the texts. Images are only named."""

        def part(content: bytes) -> str:
            digest = digest_of(content)
            if digest not in self._stored:
                self._unsaved[digest] = content
            return digest

        def outline(message: Message) -> dict[str, Any]:
            fields = {
                "role": message.role,
                "text": part(message.text.encode()),
                "images": [[image.media_type, image.digest] for image in message.images],
                "tool_calls": [asdict(call) for call in message.tool_calls],
                "tool_call_id": message.tool_call_id,
                "reasoning": message.reasoning,
            }
            return {name: value for name, value in fields.items() if value}

        entries: list[Any] = [outline(message) for message in prompt.messages]
        while len(entries) > USUAL_STRETCH:
            entries = [part(json.dumps(stretch).encode()) for stretch in _stretches(entries)]
        return vars(prompt) | {
            "system": part(prompt.system.encode()),
            "messages": entries,
            "tools": [asdict(tool) for tool in prompt.tools],
        }

    def save(self) -> None:
        parts, self._unsaved = self._unsaved, {}
        if len(parts) > USUAL_STRETCH and not self._stored:  # A history, which earlier runs stored most of.
            known = PromptPart.objects.filter(room=self.room_id).values_list("digest", flat=True)
            self._stored.update(digest for digest in known.iterator() if digest in parts)
        rows = [
            PromptPart(room_id=self.room_id, digest=digest, content=content)
            for digest, content in parts.items()
            if digest not in self._stored
        ]
        PromptPart.objects.bulk_create(rows, ignore_conflicts=True)
        self._stored.update(parts)


def load_prompt(reply: Reply) -> Prompt | None:
    """None if the reply was never sent. Its images have a digest and no data."""
    saved = reply.prompt
    if saved is None:
        return None
    entries = saved["messages"]
    while entries and isinstance(entries[0], str):
        stretches = _parts(reply, entries)
        entries = [entry for digest in entries for entry in json.loads(stretches[digest])]
    parts = _parts(reply, [saved["system"], *(message["text"] for message in entries)])

    def whole(outline: dict[str, Any]) -> Message:
        restored: dict[str, Any] = {
            "text": parts[outline["text"]].decode(),
            "images": tuple(Image(kind, b"", digest) for kind, digest in outline.get("images", [])),
            "tool_calls": tuple(ToolCall(**call) for call in outline.get("tool_calls", [])),
        }
        return Message(**outline | restored)

    restored = {
        "system": parts[saved["system"]].decode(),
        "messages": tuple(map(whole, entries)),
        "tools": tuple(Tool(**tool) for tool in saved["tools"]),
        "stop": tuple(saved.get("stop", ())),
    }
    return Prompt(**saved | restored)


def copy_prompts(replies: Iterable[Reply], source_id: UUID, room_id: UUID) -> list[PromptPart]:
    """Give a room its own copy of what these replies' outlines name, and of nothing else of the source's."""
    outlines = [reply.prompt for reply in replies if reply.prompt]
    contents = dict(PromptPart.objects.filter(room=source_id).values_list("digest", "content"))
    named = {outline["system"] for outline in outlines}
    entries, unfolded = [entry for outline in outlines for entry in outline["messages"]], set()
    while entries:
        entry = entries.pop()
        if isinstance(entry, dict):
            named.add(entry["text"])
        elif entry not in unfolded:
            unfolded.add(entry)
            entries += json.loads(bytes(contents[entry]))
    return PromptPart.objects.bulk_create(
        PromptPart(room_id=room_id, digest=digest, content=bytes(contents[digest]))
        for digest in named | unfolded
    )


def _stretches(entries: list[Any]) -> Iterator[list[Any]]:
    """Their content decides where they end, so dropping a chat's oldest messages changes few of them."""
    stretch = []
    for entry in entries:
        stretch.append(entry)
        is_boundary = zlib.crc32(json.dumps(entry).encode()) % USUAL_STRETCH == 0
        if len(stretch) >= (SHORTEST_STRETCH if is_boundary else LONGEST_STRETCH):
            yield stretch
            stretch = []
    if stretch:
        yield stretch


def _parts(reply: Reply, digests: list[str]) -> dict[str, bytes]:
    rows = PromptPart.objects.filter(room=reply.run.room_id, digest__in=digests)
    return {row.digest: bytes(row.content) for row in rows}
