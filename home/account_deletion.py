"""Deleting an account, and what visitors leave behind."""

import re
from uuid import UUID

from allauth.account.models import EmailAddress
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import CharField, Q
from django.db.models.functions import Cast
from django.utils import timezone

from accounts.models import CacheEntry, User
from common import erasure, jobs
from common.database import repeated_after_races
from common.refusals import Conflict
from feed.models import Decision
from fights.public import ratings
from notes import fulltext
from streams import drivers
from streams.engine import endings
from streams.live import messaging
from streams.models import Grant, Room, Run
from vault import kept, unlock_lease

REWRITE_JOB = "home.rewrite_database"
ONLY_SUPERUSER = (
    "You are this site's only superuser, so your account cannot be deleted. "
    "Make another with “sparring createsuperuser” first."
)


def delete_account(user_id: UUID) -> None:
    _delete_rows(user_id)
    _delete_sessions(user_id)
    erasure.empty_log()


def is_only_superuser(user: User) -> bool:
    others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk)
    return user.is_superuser and not others.exists()


def rewrite_database(key: str) -> bool:
    """A job. It waits until no model is answering, since a large database would hold up their writes."""
    return Run.objects.live().exists() or not erasure.rewrite_file()


def forget_expired() -> None:
    """Counts hold visitors' IP addresses, so they go soon after they stop counting."""
    CacheEntry.objects.filter(expires_at__lt=timezone.now()).delete()
    SessionStore.clear_expired()


@repeated_after_races
@transaction.atomic
def _delete_rows(user_id: UUID) -> None:
    """A worker that is mid-call finds its run gone at its next look, and hangs up on the provider."""
    # A worker's order: the runs, then the user, whose lock keeps new rows from pointing at the account.
    runs = Run.objects.filter(owner=user_id).lock_live()
    # A superuser locks the others too, or the last two could leave at the same moment.
    is_superuser = User.objects.filter(pk=user_id, is_superuser=True).exists()
    wanted = Q(is_superuser=True) if is_superuser else Q(pk=user_id)
    user = {each.pk: each for each in User.objects.select_for_update().filter(wanted).order_by("pk")}.get(
        user_id
    )
    if user is None:
        return
    if is_only_superuser(user):
        raise Conflict("only_superuser", ONLY_SUPERUSER)
    for run in runs:
        endings.halt(run, drivers.STOPPED)
    unlock_lease.lock(user.pk)
    kept.discard(user.pk)
    # Their spectators' sockets close.
    for room_id in Room.objects.filter(owner=user, fight__isnull=False).values_list("pk", flat=True):
        messaging.announce(room_id)
    messaging.recheck_sockets(user.pk)
    ratings.refit()
    _remove_from_logs(user)
    user.delete()
    fulltext.purge()
    jobs.request(REWRITE_JOB)


def _remove_from_logs(user: User) -> None:
    for model in (Grant, EmailAddress):
        # The log names a row in words. An entry whose row has gone may be about an earlier address of theirs.
        others = model.objects.exclude(user=user).values(key=Cast("pk", CharField()))
        entries = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(model))
        entries.exclude(object_id__in=others).delete()
    Decision.objects.filter(moderator=user.username).update(moderator=Decision.DELETED)
    names = "|".join(re.escape(name) for name in [user.email, user.public_name, user.username] if name)
    for decision in Decision.objects.filter(account=user):
        decision.reason = re.sub(rf"(?i)(?<!\w)({names})(?!\w)", Decision.DELETED, decision.reason)
        decision.save(update_fields=["reason"])


def _delete_sessions(user_id: UUID) -> None:
    """Those of other browsers hold the name that signed in. Nothing indexes them by user."""
    theirs = [each.pk for each in Session.objects.iterator() if str(user_id) in str(each.get_decoded())]
    Session.objects.filter(pk__in=theirs).delete()
