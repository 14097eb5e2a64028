from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now


class JobQuerySet(models.QuerySet["Job"]):
    def pending(self) -> "JobQuerySet":
        return self.filter(Q(wanted=True) | Q(holder__isnull=False))

    def due(self) -> "JobQuerySet":
        """Waiting for a worker, or held by one that has gone silent. The longest wait comes first."""
        return self.pending().filter(not_before__lte=Now()).order_by("not_before", "pk")


class Job(models.Model):
    """Background work that is waiting, running or resting. Written through `common.jobs`."""

    name = models.CharField(max_length=100)
    key = models.CharField(max_length=100, blank=True)
    wanted = models.BooleanField(default=True)  # Requested since it last began.
    holder = models.UUIDField(null=True)  # Set while it runs, and so still set if its worker is lost.
    not_before = models.DateTimeField(db_default=Now())  # The end of its holder's lease, or of its rest.
    attempts = models.PositiveIntegerField(default=0)  # Since it last ran to its end.

    objects = JobQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "key"], name="one_job_a_name_and_key")]

    def __str__(self) -> str:
        return f"{self.name} {self.key}".strip()


class UsedKey(models.Model):
    """A one-use key that has been claimed. Written through `common.once`."""

    digest = models.CharField(primary_key=True, max_length=64)
    # If its result is kept long enough to count in a quota.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    series = models.CharField(max_length=64, blank=True, db_index=True)
    result = models.BinaryField(null=True)  # Sealed. None while the first is still at work.
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.digest
