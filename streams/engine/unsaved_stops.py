"""A Stop that the database could not take, as on a full disk, reaches the worker through memory or Redis."""

from contextlib import suppress
from uuid import UUID

from asgiref.sync import async_to_sync

from streams.live import messaging
from streams.models import Run
from vault.errors import StoreUnavailable
from vault.store import store

KEPT_SECONDS = 7 * 24 * 3600  # A run that nobody holds must still find it when there is room again.


def leave(run: Run, stopped_id: UUID) -> None:
    """`stopped_id` is that of the run, or of one of its replies."""
    with suppress(StoreUnavailable):
        ids = " ".join(each.hex for each in read(run.pk) | {stopped_id})
        store().put(_name(run.pk), ids.encode(), KEPT_SECONDS)
    async_to_sync(messaging.send)(messaging.holder_of(run.room_id), {"type": "nudge"})


def read(run_id: UUID) -> set[UUID]:
    try:
        return {UUID(each.decode()) for each in (store().get(_name(run_id)) or b"").split()}
    except StoreUnavailable:
        return set()


def _name(run_id: UUID) -> str:
    return f"unsaved-stops:{run_id}"
