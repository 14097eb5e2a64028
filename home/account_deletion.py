"""Deleting an account, and what visitors leave behind."""

from uuid import UUID

from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.utils import timezone

from accounts.models import CacheEntry, User
from fights.public import ratings
from streams import drivers
from streams.engine import endings
from streams.live import messaging
from streams.models import Room, Run
from vault import kept, unlock_lease


@transaction.atomic
def delete_account(user_id: UUID) -> None:
    """A worker that is mid-call finds its run gone at its next look, and hangs up on the provider."""
    # A worker's order: the runs, then the user, whose lock keeps new rows from pointing at the account.
    runs = Run.objects.filter(owner=user_id).lock_live()
    user = User.objects.select_for_update().filter(pk=user_id).first()
    if user is None:
        return
    for run in runs:
        endings.halt(run, drivers.STOPPED)
    unlock_lease.lock(user.pk)
    kept.discard(user.pk)
    # Their spectators' sockets close.
    for room_id in Room.objects.filter(owner=user, fight__isnull=False).values_list("pk", flat=True):
        messaging.announce(room_id)
    messaging.recheck_sockets(user.pk)
    ratings.refit()
    user.delete()


def forget_expired() -> None:
    """Counts hold visitors' IP addresses, so they go soon after they stop counting."""
    CacheEntry.objects.filter(expires_at__lt=timezone.now()).delete()
    SessionStore.clear_expired()
