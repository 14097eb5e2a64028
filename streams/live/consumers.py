"""The socket of a fight or a chat: who may open it, and when it is closed. `protocol` says what it sends."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any
from uuid import UUID

from channels.generic.websocket import AsyncWebsocketConsumer
from django.http import QueryDict

from common.database import DATABASE_AWAY
from common.http import whole_number
from streams.live import messaging, pacing, visitors
from streams.live.outbox import Outbox
from streams.live.protocol import OpenPage
from streams.live.renderings import Audience, Update, in_thread

WATCH_SECONDS = 1
RECHECK_SECONDS = 30
MAX_CURSOR = 10**8
CLOSE_FORBIDDEN, CLOSE_STALLED = 4403, 4408


class RoomConsumer(AsyncWebsocketConsumer):
    page: OpenPage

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
        self.visitor = self.channel_name = ""
        self.is_open = self.wants_resync = False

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
        user, visitor = self.scope["user"], visitors.identify(self.scope)
        object_id = self.scope["url_route"]["kwargs"].get("id")
        audience = await in_thread(visitor, self.find_audience, object_id, user)
        if audience is None or not visitors.admit(visitor):
            await self.close()
            return
        cursor = whole_number(QueryDict(self.scope["query_string"]).get("from"), MAX_CURSOR) or 0
        self.page, self.visitor = OpenPage(self, audience, cursor), visitor
        pacing.viewers[audience.room_id] += 1
        self.watcher = asyncio.create_task(self._watch())
        self.groups = [messaging.viewers_of(audience.room_id)]
        if user.is_authenticated:
            self.groups.append(messaging.sockets_of(user.pk))
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        await self.accept()
        self.is_open = True
        await self.page.resync()

    async def _leave(self) -> None:
        self.is_open = False
        if self.visitor:
            self.watcher.cancel()
            self.page.close()
            visitors.release(self.visitor)
            pacing.viewer_left(self.page.audience.room_id)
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

    async def frame(self, message: dict[str, Any]) -> None:
        await pacing.report_crowd(self.page.audience.room_id)
        await self.page.frame(message)

    async def snapshot(self, message: dict[str, Any]) -> None:
        await self.page.snapshot(message)

    async def changed(self, message: dict[str, Any]) -> None:
        await self.page.changed(message)

    async def recheck(self, message: dict[str, Any]) -> None:
        if not await in_thread(self.visitor, self._still_has_access):
            await self.forbid()

    async def push(self, html: str) -> None:
        await self._shut_if_stalled()
        if self.is_open and html:
            await self.send(text_data=self.outbox.numbered(html))

    async def ask_for_snapshot(self) -> None:
        request = {"type": "snapshot_wanted", "channel": self.channel_name}
        await messaging.send(messaging.holder_of(self.page.audience.room_id), request)

    async def forbid(self) -> None:
        await self._shut(CLOSE_FORBIDDEN)

    def _still_has_access(self) -> bool:
        user, audience = self.scope["user"], self.page.audience
        if user.is_authenticated and not visitors.is_signed_in(self.scope["session"]):
            return False
        return self.find_audience(audience.object_id, user) == audience

    async def _watch(self) -> None:
        """Catches what no message reports: a browser that has stopped reading, and access ending."""
        checked_at = time.monotonic()
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            async with self.turn:
                await self._shut_if_stalled()
                if not self.is_open:
                    continue
                if self.wants_resync:
                    self.wants_resync = False
                    await self.page.resync()
                else:
                    await self.page.refresh_if_quiet()
                if time.monotonic() - checked_at > RECHECK_SECONDS:
                    checked_at = time.monotonic()
                    with suppress(*DATABASE_AWAY):
                        await self.recheck({})

    async def _shut_if_stalled(self) -> None:
        if self.is_open and self.outbox.is_stalled:
            await self._shut(CLOSE_STALLED)

    async def _shut(self, code: int) -> None:
        self.is_open = False
        await self.close(code)
