import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

MAX_NAME = 60


class Token(models.Model):
    """Lets a program act for its owner. Written through `api.tokens`."""

    class Scope(models.TextChoices):
        READ = "read"
        RUN = "run"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=MAX_NAME)
    scope = models.CharField(max_length=10, choices=Scope)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)
    requests = models.PositiveIntegerField(default=0)  # In the minute of its last use, if there is a limit.

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()
