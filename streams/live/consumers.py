"""The socket of a fight or a chat.

A page has two kinds of content. Its state (turns, statuses, controls) is rendered here from the database, for
this viewer's rights, whenever a frame says that rows have changed. The text of streaming replies comes in the
worker's frames. A viewer who joins late or misses a frame drops frames until the worker sends a snapshot.
"""

import asyncio
import json
import logging
import time
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

from channels.generic.websocket import AsyncWebsocketConsumer
from django.http import QueryDict

from common.database import DATABASE_AWAY, run_and_release
from streams.live import messaging, pacing, visitors
from streams.live.outbox import Outbox

logger = logging.getLogger(__name__)

T = TypeVar("T")

WATCH_SECONDS = 1
QUIET_SECONDS = 5  # A live run sends a frame at least every 2 s.
IDLE_SECONDS = 30
ASK_AGAIN_SECONDS = 1
SHARE_SECONDS = 5
BURST_SECONDS = 0.02
CLOSE_FORBIDDEN, CLOSE_STALLED = 4403, 4408

_shared_renders: dict[Hashable, tuple[float, asyncio.Future["Update | None"]]] = {}


@dataclass(frozen=True)
class Audience:
    """Viewers with equal audiences see the same page, so they share its rendering."""

    object_id: UUID
    room_id: UUID
    is_owner: bool


@dataclass(frozen=True)
class Update:
    html: str
    cursor: int  # Where the next update must begin: nothing before it can change any more.
    is_live: bool
    layout: str = ""  # When it changes, streaming replies have moved on the page and need their text again.


class RoomConsumer(AsyncWebsocketConsumer):
    def find_audience(self, object_id: UUID, user: Any) -> Audience | None:
        """The access check. None refuses the socket."""
        raise NotImplementedError

    def render(self, audience: Audience, cursor: int) -> Update | None:
        """Swaps for the page from `cursor` on, or None if this audience may no longer see it."""
        raise NotImplementedError

    def __init__(self) -> None:
        super().__init__()
        self.outbox = Outbox()
        self.turn = asyncio.Lock()
        self.tasks: set[asyncio.Task[None]] = set()
        self.visitor = self.channel_name = ""
        self.is_open = False
        self.is_live = False
        self.is_stale = False
        self.position: tuple[str, int] | None = None  # The last frame applied; None while out of step.
        self.wants_resync = False
        self.unshown_change: Hashable | None = None
        self.asked_at = self.heard_at = self.shown_as_of = 0.0
        self.last_html = self.layout = ""

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            await self._leave()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels' own hops to one shared thread first, where another socket's query would hold up a frame.
        async with self.turn:
            if self.is_open or message["type"].startswith("websocket."):
                await getattr(self, message["type"].replace(".", "_"))(message)

    async def websocket_connect(self, message: dict[str, Any]) -> None:
        user = self.scope["user"]
        audience = await _in_thread(self.find_audience, self.scope["url_route"]["kwargs"]["id"], user)
        visitor = visitors.identify(self.scope)
        if audience is None or not visitors.admit(visitor):
            await self.close()
            return
        self.audience, self.visitor = audience, visitor
        pacing.viewers[audience.room_id] += 1
        cursor = QueryDict(self.scope["query_string"]).get("from", "")
        self.cursor = int(cursor) if cursor.isascii() and cursor.isdigit() and len(cursor) < 9 else 0
        self.groups = [messaging.viewers_of(audience.room_id)]
        if user.is_authenticated:
            self.groups.append(messaging.sockets_of(user.pk))
        self._spawn(self._watch())
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        await self.accept()
        self.is_open = True
        await self._resync()

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def _leave(self) -> None:
        self.is_open = False
        for task in self.tasks:
            task.cancel()
        if self.visitor:
            visitors.release(self.visitor)
            pacing.viewer_left(self.audience.room_id)
        if self.channel_name:
            await messaging.leave(self.channel_name, self.groups)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        """A browser says only {"ack": number} or {"resync": true}. Commands are POSTs."""
        with suppress(ValueError, RecursionError):
            match json.loads(text_data or ""):
                case {"ack": int(number)}:
                    self.outbox.acknowledge(number)
                case {"resync": _}:
                    self.wants_resync = True  # For the watcher, so that asking fast costs us nothing.

    async def frame(self, frame: dict[str, Any]) -> None:
        self.heard_at = time.monotonic()
        await pacing.report_crowd(self.audience.room_id)
        series, number = frame["series"], frame["number"]
        in_step = number == 1 or self.position == (series, number - 1)
        if (
            frame["changed"]
            and in_step
            and all(f'id="t{each}"' in self.last_html for each in frame["replies"])
        ):
            # The page has a place for all the text that is coming, so the text need not wait.
            self._refresh_meanwhile((series, number))
        elif frame["changed"]:
            await self._refresh((series, number))
        self.position = (series, number) if in_step else None
        if in_step:
            await self._push_text(frame["html"])
        elif time.monotonic() - self.asked_at > ASK_AGAIN_SECONDS:
            await self._ask_for_snapshot()

    async def snapshot(self, snapshot: dict[str, Any]) -> None:
        position = (snapshot["series"], snapshot["number"])
        if self.position is None:  # A frame that was missed may have told of a change.
            await self._refresh(("snapshot", position))
        self.position = position
        await self._push_text(snapshot["html"])

    async def changed(self, message: dict[str, Any]) -> None:
        self.heard_at = time.monotonic()
        if self.audience.is_owner or message.get("keeps_access"):
            self._refresh_meanwhile(message["change"])
        else:
            await self._refresh(message["change"])  # It may have gone private, so no frame may pass first.

    async def recheck(self, message: dict[str, Any]) -> None:
        if not await _in_thread(self._still_has_access):
            await self._shut(CLOSE_FORBIDDEN)

    def _still_has_access(self) -> bool:
        user = self.scope["user"]
        if user.is_authenticated and not visitors.is_signed_in(self.scope["session"]):
            return False
        return self.find_audience(self.audience.object_id, user) == self.audience

    async def _resync(self) -> None:
        self.wants_resync, self.heard_at = False, time.monotonic()
        self.position, self.last_html = None, ""
        await self._refresh()
        if self.is_live:
            await self._ask_for_snapshot()

    async def _ask_for_snapshot(self) -> None:
        self.asked_at = time.monotonic()
        request = {"type": "snapshot_wanted", "channel": self.channel_name}
        await messaging.send(messaging.holder_of(self.audience.room_id), request)

    async def _refresh(self, change: Hashable | None = None) -> None:
        await self._show(*await self._rendered(change))

    def _refresh_meanwhile(self, change: Hashable) -> None:
        """Changes that come in a burst, or during a rendering, cost one rendering between them."""
        if self.unshown_change is None:
            self._spawn(self._catch_up())
        self.unshown_change = change

    async def _catch_up(self) -> None:
        await asyncio.sleep(BURST_SECONDS)
        while (change := self.unshown_change) is not None:
            rendered = await self._rendered(change)
            async with self.turn:
                await self._show(*rendered)
            if self.unshown_change == change:
                self.unshown_change = None

    async def _rendered(self, change: Hashable | None) -> tuple[float, asyncio.Future[Update | None]]:
        """Sockets that hear of the same `change` share one rendering."""
        key = (change or object(), self.audience, self.cursor)
        if key not in _shared_renders:
            task = asyncio.create_task(_in_thread(self.render, self.audience, self.cursor))
            _shared_renders[key] = time.monotonic(), task
            asyncio.get_running_loop().call_later(SHARE_SECONDS, _shared_renders.pop, key)
        begun_at, rendering = _shared_renders[key]
        await asyncio.wait([rendering])
        return begun_at, rendering

    async def _show(self, begun_at: float, rendering: asyncio.Future[Update | None]) -> None:
        try:
            update = rendering.result()
        except DATABASE_AWAY:
            self.is_stale = True
            return
        except Exception:  # Raising would end the watcher, and with it the checks of access.
            logger.exception("A live page could not be rendered")
            return
        if begun_at < self.shown_as_of:
            return  # The page already has a later state.
        self.shown_as_of = begun_at
        if update is None:
            await self._shut(CLOSE_FORBIDDEN)
            return
        self.cursor, self.is_live = update.cursor, update.is_live
        if self.is_stale:
            self.is_stale, self.position = False, None  # Frames went to a page that had no place for them.
        if update.html != self.last_html:
            self.last_html = update.html
            await self._push(update.html)
        if update.layout != self.layout:
            self.layout = update.layout
            await self._ask_for_snapshot()

    async def _watch(self) -> None:
        """Catches what no message reports: Redis or a worker going away, and access ending."""
        checked_at = time.monotonic()
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            async with self.turn:
                now = time.monotonic()
                if self.is_open and self.outbox.is_stalled:
                    await self._shut(CLOSE_STALLED)
                if not self.is_open:
                    continue
                if self.wants_resync:
                    await self._resync()
                elif self.is_stale or now - self.heard_at > (QUIET_SECONDS if self.is_live else IDLE_SECONDS):
                    self.heard_at = now
                    await self._refresh(("quiet", int(now)))
                if now - checked_at > IDLE_SECONDS:
                    checked_at = now
                    with suppress(*DATABASE_AWAY):
                        await self.recheck({})

    async def _push_text(self, html: str) -> None:
        # While the database is away, a spectator's fight may have gone private.
        if self.audience.is_owner or not self.is_stale:
            await self._push(html)

    async def _push(self, html: str) -> None:
        if self.is_open and self.outbox.is_stalled:
            await self._shut(CLOSE_STALLED)
        if self.is_open and html:
            await self.send(text_data=self.outbox.numbered(html))

    async def _shut(self, code: int) -> None:
        self.is_open = False
        await self.close(code)


async def _in_thread(function: Callable[..., T], *args: Any) -> T:
    return await asyncio.to_thread(run_and_release, partial(function, *args))
