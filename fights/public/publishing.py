"""Who may read a fight. Its owner publishes it, and a moderator may hide it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from common import locks
from common.refusals import Conflict
from fights.models import Fight
from fights.public import keywords, ratings
from streams import commands
from streams.live import messaging


def publish(fight: Fight) -> None:
    with changing(fight):
        if fight.hidden_at:
            raise Conflict(
                "hidden",
                f"A moderator has hidden this fight, so it cannot be published: {fight.hidden_reason}",
            )
        if fight.published_at is None:
            fight.published_at = timezone.now()
            fight.save(update_fields=["published_at"])
            ratings.refit_if_any(fight.votes.all())
            keywords.index(fight)


def unpublish(fight: Fight) -> None:
    with changing(fight):
        fight.published_at = None
        fight.save(update_fields=["published_at"])
        ratings.refit_if_any(fight.votes.all())
        keywords.index(fight)


def hide(fight: Fight, reason: str) -> bool:
    """False if it was hidden already."""
    with changing(fight):
        if fight.hidden_at:
            return False
        fight.hidden_at, fight.hidden_reason = timezone.now(), reason
        fight.save(update_fields=["hidden_at", "hidden_reason"])
        ratings.refit_if_any(fight.votes.all())
    return True


def restore(fight: Fight) -> bool:
    """False if it was not hidden."""
    with changing(fight):
        if fight.hidden_at is None:
            return False
        fight.hidden_at, fight.hidden_reason = None, ""
        fight.save(update_fields=["hidden_at", "hidden_reason"])
        ratings.refit_if_any(fight.votes.all())
    return True


@transaction.atomic
def delete(fight: Fight) -> None:
    ratings.refit_if_any(fight.votes.all())
    commands.delete_room(fight.room)


@contextmanager
def changing(fight: Fight, *, keeps_access: bool = False) -> Iterator[None]:
    """Lock the fight and read it afresh. Its pages then render again, or lose their sockets."""
    with locks.locked(fight, "fight"):
        messaging.announce(fight.room_id, keeps_access=keeps_access)
        yield
