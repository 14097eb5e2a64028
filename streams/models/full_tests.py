import uuid

from django.db import models
from django.urls import reverse

from providers.models import UsesModel
from streams.models.replies import Reply
from streams.models.runs import Run


class FullTest(UsesModel):
    """A few tiny calls that show what one model on one connection can do."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    run = models.OneToOneField(Run, models.CASCADE, related_name="full_test")
    dialect = models.CharField(max_length=20)
    account = models.CharField(max_length=32)  # `Connection.account` as it began.
    known = models.JSONField(default=dict)  # What the model was then thought able to do.
    steps = models.JSONField(default=dict)  # The id of each step's latest reply.
    corrected = models.JSONField(default=list)  # The model's abilities that it corrected, in words.

    def __str__(self) -> str:
        return f"Full test {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("streams:full_test", args=[self.pk])

    def replies(self) -> dict[str, Reply]:
        by_id = {str(reply.pk): reply for reply in Reply.objects.filter(run=self.run_id)}
        return {step: by_id[reply_id] for step, reply_id in self.steps.items()}
