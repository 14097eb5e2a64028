import uuid

from django.db import models

from arena.models.chats import Exchange
from streams.models import Reply


class Step(models.Model):
    """A reply that called tools, with what they returned. The exchange's answer comes after its steps."""

    exchange = models.ForeignKey(Exchange, models.CASCADE, related_name="steps")
    reply = models.OneToOneField(Reply, models.CASCADE, related_name="step")
    results = models.JSONField()  # {"label", "text", "notes"} for each of the reply's tool calls, in order.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Step {self.pk}"


class Proposal(models.Model):
    """A note or a memory that the agent suggests. Nothing is saved until the user accepts it."""

    class Kind(models.TextChoices):
        NOTE = "note"
        MEMORY = "memory"

    class Status(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        DECLINED = "declined"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    exchange = models.ForeignKey(Exchange, models.CASCADE, related_name="proposals")
    kind = models.CharField(max_length=10, choices=Kind)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    title = models.CharField(max_length=200, blank=True)
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"Proposed {self.kind}"
