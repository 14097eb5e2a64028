"""Publishes a run's numbered frames to its room, and answers those who ask for a snapshot."""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self
from uuid import UUID

from channels.layers import get_channel_layer

from streams.live import messaging
from streams.live.pacing import Pace, render_seconds
from streams.live.swaps import LiveReply, Stream
from streams.markdown.rendering import Coloured

logger = logging.getLogger(__name__)

CANCEL_AGAIN_SECONDS = 0.25
HEARTBEAT_SECONDS = 2  # An empty frame, by which viewers notice that they missed the last ones.
QUIET_PAUSE_SECONDS = 0.5
RENDERING_SECONDS = 0.003  # Of one frame, while tokens wait.

_publishers: set["Publisher"] = set()


class Publisher:
    def __init__(self, room_id: UUID, *, on_nudge: Callable[[], None]) -> None:
        self.room_id = room_id
        self.on_nudge = on_nudge
        self.layer = get_channel_layer()
        self.series = secrets.token_hex(4)  # Numbers start again at every claim.
        self.number = 0
        self.replies: dict[Stream, LiveReply] = {}
        self.changed = False
        self.newcomers: set[str] = set()
        self.pace = Pace()
        self.due = asyncio.Event()
        self.urgent = asyncio.Event()

    async def __aenter__(self) -> Self:
        self.tasks = [asyncio.create_task(self._publish()), asyncio.create_task(self._listen())]
        _publishers.add(self)
        return self

    async def __aexit__(self, *exception: object) -> None:
        _publishers.discard(self)
        # Redis's client writes under asyncio.wait_for, which on Python 3.11 can swallow a cancellation.
        while going := [task for task in self.tasks if task.cancel()]:
            await asyncio.wait(going, timeout=CANCEL_AGAIN_SECONDS)
        # Unnumbered, because the next run of the room may already be sending frames.
        await messaging.send(messaging.viewers_of(self.room_id), {"type": "changed", "change": self.series})

    def follow(self, stream: Stream) -> None:
        self.replies[stream] = LiveReply(stream)

    def forget(self, stream: Stream) -> None:
        self.replies.pop(stream, None)

    def coloured(self, stream: Stream) -> Coloured:
        return dict(self.replies[stream].markdown.coloured) if stream in self.replies else {}

    def news(self, urgent: bool) -> None:
        self.due.set()
        if urgent:
            self.urgent.set()

    def rows_changed(self) -> None:
        """Have viewers render the page's state from the database again."""
        self.changed = True
        self.due.set()

    async def _publish(self) -> None:
        while True:
            await _wait(self.due, HEARTBEAT_SECONDS)
            self.due.clear()
            self.urgent.clear()
            self.number += 1
            position = {"series": self.series, "number": self.number}
            streams = [len(each.replies) for each in _publishers if each.replies]
            html = self._news(render_seconds(sum(streams)))
            frame = {"type": "frame", "html": html, "changed": self.changed, **position}
            if self.changed:
                frame["replies"] = [reply.id for reply in self.replies.values()]
            newcomers, self.newcomers, self.changed = self.newcomers, set(), False
            so_far = self._from_each(LiveReply.so_far) if newcomers else ""
            await messaging.send(messaging.viewers_of(self.room_id), frame)
            for channel in newcomers:
                with suppress(*messaging.LAYER_ERRORS):
                    async with asyncio.timeout(messaging.SEND_SECONDS):
                        await self.layer.send(channel, {"type": "snapshot", "html": so_far, **position})
            await _wait(self.urgent, self.pace.pause(len(streams)))

    def _news(self, usual_seconds: float) -> str:
        """Columns often close a block together. Once one has taken long, the rest wait for the next frame."""
        deadline = time.thread_time() + RENDERING_SECONDS

        def news_of(reply: LiveReply) -> str:
            if time.thread_time() < deadline:
                return reply.news(usual_seconds)
            self.due.set()
            return reply.news(math.inf)

        return self._from_each(news_of)

    def _from_each(self, swaps_of: Callable[[LiveReply], str]) -> str:
        swaps = []
        for stream, reply in list(self.replies.items()):
            try:
                swaps.append(swaps_of(reply))
            except Exception:
                logger.exception("Reply %s cannot be shown until it is saved", reply.id)
                self.forget(stream)
        return "".join(swaps)

    async def _listen(self) -> None:
        while True:
            with suppress(*messaging.LAYER_ERRORS):
                await self._receive()
            await asyncio.sleep(1)

    async def _receive(self) -> None:
        channel = await self.layer.new_channel()
        try:
            await self.layer.group_add(messaging.holder_of(self.room_id), channel)
            while True:
                message = await self.layer.receive(channel)
                if message["type"] == "nudge":
                    self.on_nudge()
                elif message["type"] == "crowd":
                    self.pace.hear_of_crowd(message["size"])
                else:
                    self.newcomers.add(message["channel"])
                    self.due.set()
        finally:
            await messaging.leave(channel, [messaging.holder_of(self.room_id)])


class QuietPublisher(Publisher):
    """For a run that goes alongside another. A page follows one series of frames, so this one sends none."""

    async def _publish(self) -> None:
        while True:
            await self.due.wait()
            self.due.clear()
            self.newcomers.clear()
            if self.changed:
                self.changed = False
                message = {"type": "changed", "change": secrets.token_hex(8), "keeps_access": True}
                await messaging.send(messaging.viewers_of(self.room_id), message)
            await asyncio.sleep(QUIET_PAUSE_SECONDS)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    if not event.is_set():
        timer = asyncio.get_running_loop().call_later(seconds, event.set)
        try:
            await event.wait()
        finally:
            timer.cancel()
