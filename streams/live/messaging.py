"""Messages between processes. The database has the truth, so a lost one costs only a delay."""

import asyncio
import logging
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from asgiref.sync import async_to_sync
from celery import current_app
from channels.layers import get_channel_layer
from django.db import connection, transaction
from kombu.exceptions import OperationalError
from redis import RedisError

logger = logging.getLogger(__name__)

DRIVE_TASK = "streams.drive"
SEND_SECONDS = 2
WAKE_EXPIRY_SECONDS = 10
LAYER_ERRORS = (RedisError, OSError)


def viewers_of(room_id: UUID) -> str:
    return f"room.{room_id.hex}"


def holder_of(room_id: UUID) -> str:
    return f"holder.{room_id.hex}"


def sockets_of(user_id: UUID) -> str:
    return f"user.{user_id.hex}"


async def send(group: str, message: dict[str, Any]) -> None:
    try:
        async with asyncio.timeout(SEND_SECONDS):
            await get_channel_layer().group_send(group, message)
    except LAYER_ERRORS:
        logger.debug("Redis is away; a message was dropped")


async def leave(channel: str, groups: Iterable[str]) -> None:
    layer = get_channel_layer()
    for group in groups:
        with suppress(*LAYER_ERRORS):
            await layer.group_discard(group, channel)
    # A layer frees a channel only when a receive is cancelled, and its owner may not have been waiting.
    with suppress(*LAYER_ERRORS):
        async with asyncio.timeout(0):
            while channel in layer.channels:
                await layer.receive(channel)


def announce(room_id: UUID, *, keeps_access: bool = False) -> None:
    """Once the transaction commits, have the room's pages and its worker look at the database again.

    Spectators get no text until they have, unless the change cannot have ended their access.
    """
    announcement = _Announcement(room_id, keeps_access)
    if not any(announcement == waiting for _, waiting, *_ in connection.run_on_commit):
        transaction.on_commit(announcement)


@dataclass(frozen=True)
class _Announcement:
    room_id: UUID
    keeps_access: bool

    def __call__(self) -> None:
        async_to_sync(self._tell)()

    async def _tell(self) -> None:
        await send(holder_of(self.room_id), {"type": "nudge"})
        change = {"change": secrets.token_hex(8), "keeps_access": self.keeps_access}
        await send(viewers_of(self.room_id), {"type": "changed", **change})


def recheck_sockets(user_id: UUID) -> None:
    """Have this user's sockets check that they are still signed in."""
    transaction.on_commit(lambda: async_to_sync(send)(sockets_of(user_id), {"type": "recheck"}))


def wake_worker(run_id: UUID) -> None:
    try:
        current_app.tasks[DRIVE_TASK].apply_async([str(run_id)], expires=WAKE_EXPIRY_SECONDS)
    except (OperationalError, *LAYER_ERRORS):
        logger.warning("The queue is away; the sweeper will start run %s", run_id)
