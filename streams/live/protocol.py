"""What one open page is sent, and when. The socket itself is in `consumers`.

A page has two kinds of content. Its state (turns, statuses, controls) is rendered from the database, for its
viewer's rights, whenever a message says that rows have changed. The text of streaming replies comes in the
worker's frames. A page that joins late or misses a frame drops frames until the worker sends a snapshot.
"""

import asyncio
import logging
import time
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Protocol

from common.database import DATABASE_AWAY
from streams import background
from streams.live import renderings
from streams.live.renderings import Audience, Rendering, Update
from streams.live.swaps import only_text_of

logger = logging.getLogger(__name__)

QUIET_SECONDS = 5  # A live run sends a frame at least every 2 s.
IDLE_SECONDS = 30
ASK_AGAIN_SECONDS = 1
LONGEST_REST_SECONDS = 1
LONGEST_YIELD_SECONDS = 1  # To a busy process's other work, such as starting calls.
REST_FACTOR = 2  # After a rendering, the rest is this many times as long as it took, waiting included.


class Socket(Protocol):
    visitor: str
    turn: asyncio.Lock  # Held around every call to a page, so that what it sends stays in order.

    def render(self, audience: Audience, cursor: int) -> Update | None: ...
    async def push(self, html: str) -> None: ...
    async def ask_for_snapshot(self) -> None: ...
    async def forbid(self) -> None: ...


class OpenPage:
    def __init__(self, socket: Socket, audience: Audience, cursor: int) -> None:
        self.socket, self.audience = socket, audience
        self.shown = Update("", cursor, is_live=False)
        self.shown_as_of = self.asked_at = self.heard_at = 0.0
        self.is_stale = False  # The database was away when its state was last due.
        self.position: tuple[str, int] | None = None  # The last frame applied; None while out of step.
        self.last_frame: tuple[str, int] | None = None  # Applied or not.
        self.may_have_missed = False  # A frame, which may have told of a change.
        self.unshown_change: Hashable | None = None
        self.changed_at = 0.0
        self.under_way: asyncio.Task[Rendering] | None = None
        self.rests_until = 0.0
        self.catching_up: asyncio.Task[None] | None = None

    def close(self) -> None:
        if self.catching_up:
            self.catching_up.cancel()

    async def resync(self) -> None:
        """Send everything, whatever the page is thought to have."""
        self.heard_at, self.position, self.may_have_missed = time.monotonic(), None, False
        self.shown = replace(self.shown, html="", places=frozenset())
        await self._refresh()
        if self.shown.is_live and self.asked_at < self.heard_at:
            await self._ask_for_snapshot()

    async def frame(self, frame: dict[str, Any]) -> None:
        self.heard_at = time.monotonic()
        series, number = position = frame["series"], frame["number"]
        in_step = number == 1 or self.position == (series, number - 1)
        self.may_have_missed |= number > 1 and self.last_frame not in (None, (series, number - 1))
        self.last_frame = position
        if frame["changed"] and self.under_way and not self.shown.places.issuperset(frame["replies"]):
            await self._show(await asyncio.shield(self.under_way))  # It most likely has the places.
        if frame["changed"] and in_step and self.shown.places.issuperset(frame["replies"]):
            self._refresh_meanwhile(position)  # The text has its places, so it need not wait.
        elif frame["changed"]:
            await self._refresh(position)
        self.position = position if in_step else None
        if in_step:
            await self._push_text(frame["html"])
        elif time.monotonic() - self.asked_at > ASK_AGAIN_SECONDS:
            await self._ask_for_snapshot()

    async def snapshot(self, snapshot: dict[str, Any]) -> None:
        position = (snapshot["series"], snapshot["number"])
        if self.may_have_missed:
            await self._refresh(("snapshot", position))
        self.position, self.may_have_missed = position, False
        await self._push_text(snapshot["html"])

    async def changed(self, message: dict[str, Any]) -> None:
        self.heard_at = time.monotonic()
        if self.audience.viewer.is_owner or message.get("keeps_access"):
            self._refresh_meanwhile(message["change"])
        else:
            await self._refresh(message["change"])  # It may have gone private, so no frame may pass first.

    async def refresh_if_quiet(self) -> None:
        """Silence is the only sign that Redis or a worker has gone away."""
        now = time.monotonic()
        if self.is_stale or now - self.heard_at > (QUIET_SECONDS if self.shown.is_live else IDLE_SECONDS):
            self.heard_at = now
            await self._refresh(("quiet", int(now)))

    async def _ask_for_snapshot(self) -> None:
        self.asked_at = time.monotonic()
        await self.socket.ask_for_snapshot()

    async def _refresh(self, change: Hashable | None = None) -> None:
        await self._show(await self._rendered(change))

    def _refresh_meanwhile(self, change: Hashable) -> None:
        """Changes that come during a rendering, or in the rest after it, cost one rendering between them."""
        if self.unshown_change is None:
            self.catching_up = asyncio.create_task(self._catch_up())
        self.unshown_change, self.changed_at = change, time.monotonic()

    async def _catch_up(self) -> None:
        while self.unshown_change is not None:
            await asyncio.sleep(self.rests_until - time.monotonic())
            await background.lull(LONGEST_YIELD_SECONDS)
            if self.shown_as_of > self.changed_at:  # A frame that needed places has had it rendered.
                self.unshown_change = None
                return
            change, began = self.unshown_change, time.monotonic()
            self.under_way = asyncio.create_task(self._rendered(change))
            rendering = await self.under_way
            self.under_way, now = None, time.monotonic()
            self.rests_until = now + min((now - began) * REST_FACTOR, LONGEST_REST_SECONDS)
            async with self.socket.turn:
                await self._show(rendering)
            if self.unshown_change == change:
                self.unshown_change = None

    async def _rendered(self, change: Hashable | None) -> Rendering:
        socket, cursor = self.socket, self.shown.cursor
        return await renderings.rendered(socket.visitor, socket.render, self.audience, cursor, change)

    async def _show(self, rendering: Rendering) -> None:
        try:
            update = rendering.outcome.result()
        except DATABASE_AWAY:
            self.is_stale = True
            return
        except Exception:  # Raising would end the socket's watcher, and with it the checks of access.
            logger.exception("A live page could not be rendered")
            return
        if rendering.begun_at < self.shown_as_of:
            return  # The page already has a later state.
        self.shown_as_of = rendering.begun_at
        if update is None:
            await self.socket.forbid()
            return
        before, self.shown = self.shown, update
        if self.is_stale:
            self.is_stale, self.position = False, None  # Frames went to a page that had no place for them.
        if update.html != before.html:
            await self.socket.push(update.html)
        if update.layout != before.layout:
            await self._ask_for_snapshot()

    async def _push_text(self, html: str) -> None:
        if self.audience.viewer.streams_only_text or self.shown.is_text_only:
            html = only_text_of(self.shown.places, html)
        # While the database is away, a spectator's fight may have gone private.
        if self.audience.viewer.is_owner or not self.is_stale:
            await self.socket.push(html)
