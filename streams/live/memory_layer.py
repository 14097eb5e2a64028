import asyncio
import secrets
import threading
from collections import defaultdict
from contextlib import suppress
from typing import Any

from channels.layers import BaseChannelLayer

Message = dict[str, Any]


class InProcessChannelLayer(BaseChannelLayer):
    """Channels' own in-memory layer delivers late across threads, and drops past 100 messages."""

    extensions = ["groups"]

    def __init__(self) -> None:
        super().__init__()
        self.channels: dict[str, tuple[asyncio.AbstractEventLoop, asyncio.Queue[Message]]] = {}
        self._groups: dict[str, set[str]] = defaultdict(set)
        self._lock = threading.Lock()

    async def new_channel(self, prefix: str = "specific") -> str:
        channel = f"{prefix}.{secrets.token_hex(8)}"
        self.channels[channel] = (asyncio.get_running_loop(), asyncio.Queue())
        return channel

    async def receive(self, channel: str) -> Message:
        try:
            return await self.channels[channel][1].get()
        except asyncio.CancelledError:
            # As in the Redis layer, a cancelled receive is how a channel's owner leaves.
            del self.channels[channel]
            raise

    async def send(self, channel: str, message: Message) -> None:
        with suppress(KeyError, RuntimeError):  # Its owner or its loop has gone.
            loop, queue = self.channels[channel]
            is_here = loop is asyncio.get_running_loop()  # Then there is no need to wake it.
            (loop.call_soon if is_here else loop.call_soon_threadsafe)(queue.put_nowait, message)

    async def group_add(self, group: str, channel: str) -> None:
        with self._lock:
            self._groups[group].add(channel)

    async def group_discard(self, group: str, channel: str) -> None:
        with self._lock:
            self._groups[group].discard(channel)
            if not self._groups[group]:
                del self._groups[group]

    async def group_send(self, group: str, message: Message) -> None:
        with self._lock:
            channels = list(self._groups.get(group, ()))
        for channel in channels:
            await self.send(channel, message)
