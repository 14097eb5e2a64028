from django.conf import settings
from django.db import models

from fights.models.fights import Fight


class HiddenQuestion(models.Model):
    """The question of a fight that a moderator hid. It outlives the fight, so deleting that lifts nothing."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    fight = models.OneToOneField(Fight, models.SET_NULL, null=True, related_name="+")
    digest = models.CharField(max_length=64)  # See fights.public.publishing.digest_of.

    def __str__(self) -> str:
        return self.digest
