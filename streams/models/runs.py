import uuid
from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Now

from streams.limits import MAX_BUDGET_NANOS, MAX_SECONDS
from streams.reasons import Reason

LEASE = timedelta(seconds=10)
PULSE_GAP = timedelta(seconds=5)  # A longer silence was an outage.


class Room(models.Model):
    """What a fight or a chat streams into. It has one socket address, and its runs go one at a time."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Room {self.pk}"


class RunQuerySet(models.QuerySet["Run"]):
    def live(self) -> "RunQuerySet":
        return self.filter(status__in=Run.LIVE)

    def lock_live(self) -> list["Run"]:
        """A worker locks its run before any other row, so whoever writes to replies or charges must too."""
        return list(self.live().order_by("pk").select_for_update())

    def unheld(self) -> "RunQuerySet":
        """Leases go by the database's clock, which every host shares.

        No holder could renew during an outage, so none loses its run until a whole lease after one.
        """
        outage = Pulse.objects.filter(Q(seen_at__lt=Now() - PULSE_GAP) | Q(grace_until__gt=Now()))
        return self.filter(Q(lease_until=None) | Q(~Exists(outage), lease_until__lt=Now()))

    def next_in_room(self) -> "RunQuerySet":
        """The live runs that wait for no earlier one."""
        earlier = Run.objects.live().filter(room=OuterRef("room"), created_at__lt=OuterRef("created_at"))
        return self.live().filter(Q(alongside=True) | ~Exists(earlier))


class Run(models.Model):
    """What a worker holds. Commands write the wish (`wanted`), and the lease holder the fact (`status`)."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        QUEUED = "queued"
        RUNNING = "running"
        PAUSED = "paused"
        FINISHED = "finished"

    class Wanted(models.TextChoices):
        RUN = "run"
        PAUSE = "pause"
        STOP = "stop"

    LIVE = [Status.QUEUED, Status.RUNNING]

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    room = models.ForeignKey(Room, models.CASCADE, related_name="runs")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="runs")
    kind = models.CharField(max_length=20)
    # A user may have only one such run going at a time.
    exclusive = models.BooleanField(default=False)
    # An order's money and time are a share of those of the run that it was ordered with. See `budgets`.
    # No constraint: PostgreSQL would check it by locking that run after this one, which is the wrong order.
    ordered_with = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="orders", db_constraint=False
    )
    alongside = models.BooleanField(default=False)  # An order that does not wait for that run to finish.
    token_id = models.UUIDField(null=True)  # The API token that last set it going.

    wanted = models.CharField(max_length=10, choices=Wanted, default=Wanted.RUN)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT, db_index=True)
    reason = models.CharField(max_length=20, choices=Reason, blank=True)
    detail = models.TextField(blank=True)  # The same in words, for the owner alone.

    fence = models.PositiveIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True)  # When it last came to need a worker.
    claims_without_progress = models.PositiveSmallIntegerField(default=0)

    max_seconds = models.PositiveIntegerField(default=MAX_SECONDS)
    elapsed_ms = models.PositiveIntegerField(default=0)
    budget_nanos = models.PositiveBigIntegerField(default=MAX_BUDGET_NANOS)
    spent_nanos = models.PositiveBigIntegerField(default=0)
    held_nanos = models.PositiveBigIntegerField(default=0)
    overruns = models.JSONField(null=True, editable=False)  # See `streams.money.overruns`.

    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(budget_nanos__lte=MAX_BUDGET_NANOS), name="budget_within_cap"),
            models.CheckConstraint(condition=Q(max_seconds__lte=MAX_SECONDS), name="time_within_cap"),
            models.UniqueConstraint(
                fields=["owner"],
                condition=Q(exclusive=True, status__in=["queued", "running"]) & ~Q(wanted="stop"),
                name="one_exclusive_run_at_a_time",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def is_live(self) -> bool:
        return self.status in self.LIVE

    @property
    def elapsed_seconds(self) -> int:
        return min(self.elapsed_ms // 1000, self.max_seconds)

    @property
    def committed_nanos(self) -> int:
        return self.spent_nanos + self.held_nanos


class Pulse(models.Model):
    """The one row that says whether the database has lately been taking writes."""

    seen_at = models.DateTimeField()
    grace_until = models.DateTimeField()

    def __str__(self) -> str:
        return f"Pulse at {self.seen_at}"


class WorkerBeat(models.Model):
    """A worker process's sign of life."""

    name = models.CharField(max_length=300, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
