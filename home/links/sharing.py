"""When a link is made, moved forward and revoked, and when it opens."""

import re
import secrets

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from accounts.storage import check_quota
from arena.chats.snapshots import snapshot_of
from arena.models import Chat, PromptSet
from common import locks
from common.refusals import Conflict
from common.versions import require_version, version_of
from feed.barred_chats import is_barred_branch
from fights.models import Fight
from fights.public import publishing
from streams.live import messaging
from streams.models import ShareLink

Subject = Fight | Chat | PromptSet

TOKEN_BYTES = 32
TOKEN = r"[A-Za-z0-9_-]{43}"


def share(subject: Subject, *, update: bool = False, previewed: str = "") -> ShareLink:
    """Sharing again gives the same link, and changes what a chat's link shows only with `update`."""
    with locks.locked(subject.room):
        link, _ = ShareLink.objects.select_for_update().get_or_create(room=subject.room)
        if obstacle := obstacle_to(link):
            raise obstacle
        if link.token and not update:
            return link
        link.snapshot = previewed_link(subject).snapshot
        page = f"{subject.get_absolute_url()}share/"
        require_version(previewed, version_of(link.snapshot), f"This {link.noun}", page)
        link.token, link.shared_at = link.token or secrets.token_urlsafe(TOKEN_BYTES), timezone.now()
        link.save()
        if link.snapshot:
            check_quota(subject.owner_id, link)
        messaging.announce(link.room_id)
    return link


def previewed_link(subject: Subject) -> ShareLink:
    """Unsaved. It shows what a link would if it were made now."""
    link = ShareLink(room_id=subject.room_id)
    link.snapshot = snapshot_of(subject) if isinstance(subject, Chat) else None
    return link


@transaction.atomic
def revoke(links: QuerySet[ShareLink]) -> None:
    for room_id in links.exclude(token=None).values_list("room", flat=True):
        messaging.announce(room_id)
    links.update(token=None, snapshot=None)


def obstacle_to(link: ShareLink) -> Conflict | None:
    """What a moderator has decided against it."""
    subject = link.subject
    if link.disabled_at:
        message = f"A moderator has disabled this {link.noun}'s link, so it cannot be shared"
        return Conflict("link_disabled", f"{message}: {link.disabled_reason}")
    if isinstance(subject, Fight) and subject.hidden_at:
        message = "A moderator has hidden this fight, so it cannot be shared"
        return Conflict("hidden", f"{message}: {subject.hidden_reason}")
    if isinstance(subject, Fight) and publishing.repeats_hidden_question(subject):
        message = "A moderator has hidden a fight of yours on this question, so it cannot be shared."
        return Conflict("hidden_question", message)
    if isinstance(subject, Chat) and is_barred_branch(subject):
        message = (
            "A moderator has disabled the link of a chat of yours with the same first prompt, "
            "so this branch cannot be shared."
        )
        return Conflict("link_disabled", message)
    return None


def open_link(token: str) -> ShareLink | None:
    if not re.fullmatch(TOKEN, token):
        return None
    link = _with_subjects().filter(token=token, room__owner__is_active=True).first()
    return link if link and not obstacle_to(link) else None


def links_of(user: User) -> QuerySet[ShareLink]:
    return _with_subjects().filter(room__owner=user, token__isnull=False).order_by("-shared_at")


def _with_subjects() -> QuerySet[ShareLink]:
    subjects = ["room__fight", "room__chat", "room__prompt_set"]
    return ShareLink.objects.select_related(*subjects).defer("snapshot")
