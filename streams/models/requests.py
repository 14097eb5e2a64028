import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q

from providers.models import Connection, UsesModel
from streams.models.replies import Reply
from streams.reasons import ERROR_KINDS


class RequestQuerySet(models.QuerySet["Request"]):
    def named(self) -> "RequestQuerySet":
        """Without a blind comparison's, since its reader has watched how fast each column came."""
        blind = Q(reply__concealed=True) & ~Q(reply__purpose=Reply.Purpose.SET_ANSWER)
        # Nor a test's, which asks on purpose for what may be refused.
        return self.exclude(blind).exclude(reply__purpose=Reply.Purpose.TEST)


class Request(UsesModel):
    """One attempt at a call. Like a charge, it holds no text and outlives its reply."""

    class Outcome(models.TextChoices):
        ANSWERED = "answered"
        FAILED = "failed"
        ADJUSTED = "adjusted"  # The model refused a parameter, and was asked again without.
        STOPPED = "stopped"  # From our side, which says nothing of the provider.

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="requests")
    # No constraint, because the connection may be removed before the call ends and this row is written.
    connection = models.ForeignKey(
        Connection, models.SET_NULL, null=True, related_name="+", db_constraint=False
    )
    # The reply that it was made for, or the one that has taken that reply's place in the arena.
    reply = models.ForeignKey(Reply, models.SET_NULL, null=True, related_name="requests")
    sent_at = models.DateTimeField()
    outcome = models.CharField(max_length=10, choices=Outcome)
    error_kind = models.CharField(max_length=20, choices=ERROR_KINDS, blank=True)
    is_last = models.BooleanField(default=True)  # Its call ended with it.
    was_delayed = models.BooleanField(default=False)  # An earlier request of its call had failed.

    # As on the reply, times run from the call's first request.
    first_token_ms = models.PositiveIntegerField(null=True)
    duration_ms = models.PositiveIntegerField()
    tokens_per_second = models.FloatField(null=True)
    output_tokens = models.PositiveIntegerField(default=0)

    objects = RequestQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["user", "sent_at"], name="requests_by_day")]

    def __str__(self) -> str:
        return f"Request {self.pk}"
