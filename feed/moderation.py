"""What moderators can do. Each action says whether it changed anything, and is logged if it did."""

from contextlib import suppress

from django.contrib.auth.models import Group
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from arena.models import Chat
from common import locks
from common.refusals import Conflict
from feed import barred_chats
from feed.models import Decision
from feed.moderators import GROUP
from fights.models import Fight
from fights.public import publishing, ratings
from streams import commands
from streams.live import messaging
from streams.models import Run, ShareLink

Action = Decision.Action


@transaction.atomic
def hide(fight: Fight, by: User, reason: str) -> bool:
    changed = publishing.hide(fight, reason)
    _close_reports(fight)
    return changed and _log(Action.HIDE, by, reason, fight.owner, fight)


@transaction.atomic
def restore(fight: Fight, by: User, reason: str) -> bool:
    return publishing.restore(fight) and _log(Action.RESTORE, by, reason, fight.owner, fight)


@transaction.atomic
def dismiss(fight: Fight, by: User, reason: str) -> bool:
    return _close_reports(fight) and _log(Action.DISMISS, by, reason, fight.owner, fight)


def disable_link(link: ShareLink, by: User, reason: str) -> bool:
    with locks.locked(link, "link"):
        _close_reports(link)
        if link.disabled_at:
            return False
        link.disabled_at, link.disabled_reason = timezone.now(), reason
        link.save(update_fields=["disabled_at", "disabled_reason"])
        if isinstance(link.subject, Fight):
            publishing.bar_question(link.subject)
        elif isinstance(link.subject, Chat):
            barred_chats.bar_branches(link.subject)
        messaging.announce(link.room_id)
        return _log(Action.DISABLE, by, reason, link.room.owner, link=link)


def enable_link(link: ShareLink, by: User, reason: str) -> bool:
    with locks.locked(link, "link"):
        if link.disabled_at is None:
            return False
        link.disabled_at, link.disabled_reason = None, ""
        link.save(update_fields=["disabled_at", "disabled_reason"])
        if isinstance(link.subject, Fight):
            publishing.allow_question(link.subject)
        elif isinstance(link.subject, Chat):
            barred_chats.allow_branches(link.subject)
        return _log(Action.ENABLE, by, reason, link.room.owner, link=link)


@transaction.atomic
def dismiss_link_reports(link: ShareLink, by: User, reason: str) -> bool:
    return _close_reports(link) and _log(Action.DISMISS, by, reason, link.room.owner, link=link)


def suspend_sharer(link: ShareLink, by: User, reason: str) -> bool:
    return suspend(link.room.owner, by, reason)


def suspend(account: User, by: User, reason: str, fight: Fight | None = None) -> bool:
    with transaction.atomic():
        user = User.objects.select_for_update(no_key=True).get(pk=account.pk)
        if not user.is_active or not _outranks(by, user):
            return False
        user.is_active, user.suspensions = False, user.suspensions + 1
        user.save(update_fields=["is_active", "suspensions"])  # Which locks the vault.
        ratings.refit()
        messaging.recheck_sockets(user.pk)
        for room_id in ShareLink.objects.shared().filter(room__owner=user).values_list("room", flat=True):
            messaging.announce(room_id)  # Its visitors' sockets close.
        _log(Action.SUSPEND, by, reason, user, fight)
    # A transaction each, because a run's lock comes before every other.
    for run in user.runs.filter(status__in=Run.LIVE):
        with suppress(Conflict):
            commands.stop(run)
    return True


def suspend_owner(fight: Fight, by: User, reason: str) -> bool:
    return suspend(fight.owner, by, reason, fight)


@transaction.atomic
def reinstate(account: User, by: User, reason: str) -> bool:
    user = User.objects.select_for_update(no_key=True).get(pk=account.pk)
    if user.is_active or not _outranks(by, user):
        return False
    user.is_active = True
    user.save(update_fields=["is_active"])
    ratings.refit()
    return _log(Action.REINSTATE, by, reason, account)


@transaction.atomic
def appoint(account: User, by: User, reason: str) -> bool:
    if account.is_staff and account.groups.filter(name=GROUP).exists():
        return False
    account.groups.add(Group.objects.get(name=GROUP))
    User.objects.filter(pk=account.pk).update(is_staff=True)
    return _log(Action.APPOINT, by, reason, account)


@transaction.atomic
def retire(account: User, by: User, reason: str) -> bool:
    group = account.groups.filter(name=GROUP).first()
    if group is None:
        return False
    account.groups.remove(group)
    if not (account.is_superuser or account.groups.exists() or account.user_permissions.exists()):
        User.objects.filter(pk=account.pk).update(is_staff=False)
    return _log(Action.RETIRE, by, reason, account)


def _outranks(by: User, account: User) -> bool:
    return account.pk != by.pk and (by.is_superuser or not (account.is_staff or account.is_superuser))


def _close_reports(reported: Fight | ShareLink) -> bool:
    return reported.reports.filter(closed_at=None).update(closed_at=timezone.now()) > 0


def _log(
    action: Action,
    by: User,
    reason: str,
    account: User,
    fight: Fight | None = None,
    link: ShareLink | None = None,
) -> bool:
    Decision.objects.create(
        action=action, moderator=by.username, reason=reason, account=account, fight=fight, link=link
    )
    return True
