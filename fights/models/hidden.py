from django.conf import settings
from django.db import models

from fights.models.fights import Fight


class HiddenQuestion(models.Model):
    """A fight's question or a chat's first prompt that a moderator barred. Deleting either lifts nothing."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    fight = models.OneToOneField(Fight, models.SET_NULL, null=True, related_name="+")
    digest = models.CharField(max_length=64)  # See fights.public.publishing and feed.barred_chats.

    def __str__(self) -> str:
        return self.digest
