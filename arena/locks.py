"""Keeps two tabs, or a tab and a worker, from interleaving their changes."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from arena import ratings
from arena.models import Chat, PromptSet
from common import locks
from common.database import repeated_after_races
from streams import commands
from streams.live import messaging


@contextmanager
def changing(chat: Chat) -> Iterator[None]:
    """Takes the chat's row lock, so that two tabs cannot interleave, and tells its pages afterwards."""
    with locks.locked(chat, "chat"):
        yield
        chat.save()
        messaging.announce(chat.room_id)


@repeated_after_races
@transaction.atomic
def delete_with_room(page: Chat | PromptSet) -> None:
    """Locks its row before its runs, as every change does, so that nothing is added as it goes."""
    if type(page).objects.select_for_update().filter(pk=page.pk).first():
        commands.delete_room(page.room)
        ratings.refit(page.owner_id)
