import uuid
from typing import Any

from django.db import models
from django.urls import reverse

from streams.models.runs import Room


class ShareLinkQuerySet(models.QuerySet["ShareLink"]):
    def shared(self) -> "ShareLinkQuerySet":
        return self.filter(token__isnull=False, disabled_at=None)


class ShareLink(models.Model):
    """A private link to a room's fight, chat or prompt set. The row outlives its token, as a ban must."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    room = models.OneToOneField(Room, models.CASCADE, related_name="link")
    token = models.CharField(max_length=43, null=True, unique=True)  # noqa: DJ001 (Null once revoked.)
    snapshot = models.JSONField(null=True)  # Of a chat: see `arena.chats.snapshots`.
    shared_at = models.DateTimeField(null=True)
    disabled_at = models.DateTimeField(null=True)  # By a moderator.
    disabled_reason = models.TextField(blank=True)

    objects = ShareLinkQuerySet.as_manager()

    def __str__(self) -> str:
        return str(self.subject)

    def get_absolute_url(self) -> str:
        return reverse("links:open", args=[self.token])

    @property
    def subject(self) -> Any:
        room = self.room
        return next(getattr(room, name) for name in ("fight", "chat", "prompt_set") if hasattr(room, name))

    @property
    def noun(self) -> str:
        return self.subject._meta.verbose_name
