"""The three ways to what a link shows: by its token, as its owner's preview, and as a moderator's review."""

import re
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.urls import reverse

from feed.models import SharedLink
from home.links import sharing
from streams.models import ShareLink

TRANSCRIPT = "transcript/"  # A fight's own page. The link itself may open on its memo.


@dataclass(frozen=True)
class Visit:
    link: ShareLink
    address: str  # All its pages lie below this.
    has_token: bool = False
    is_owners: bool = False

    def readdress(self, text: str) -> str:
        """Moves a fight's addresses below the visit's, so that no template need know about links."""
        own = self.link.subject.get_absolute_url()
        text = text.replace(f"/ws{own}", f"/ws{self.address}")
        pages = re.compile(rf"{own}(?!share/|unshare/)(?P<page>\w?)")
        return pages.sub(lambda found: self.address + (found["page"] or TRANSCRIPT), text)


def by_token(user: Any, token: str) -> Visit | None:
    link = sharing.open_link(token)
    return Visit(link, link.get_absolute_url(), True, link.room.owner_id == user.pk) if link else None


def preview(user: Any, id: UUID, model: type[sharing.Subject]) -> Visit | None:
    subject = model.objects.filter(pk=id, owner=user).first() if user.is_authenticated else None
    if subject is None:
        return None
    return Visit(sharing.previewed_link(subject), f"{subject.get_absolute_url()}share/", is_owners=True)


def review(user: Any, link_id: UUID) -> Visit | None:
    """Moderators read only what has been reported or disabled, and not what its owner has since revoked."""
    if not (user.is_staff and user.has_perm("feed.view_sharedlink")):
        return None
    link = SharedLink.brought_to_moderators().filter(pk=link_id, token__isnull=False).first()
    return Visit(link, reverse("links:review", args=[link_id])) if link else None
