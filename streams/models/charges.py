from datetime import date, datetime, time, timedelta

from django.conf import settings
from django.db import models
from django.db.models import F, Q, Sum
from django.utils import timezone

from providers.models import UsesModel
from streams.models.credits import SiteDay
from streams.models.replies import Reply

PAID = F("cost_nanos") - F("absorbed_nanos")
STILL_HELD = Sum("held_nanos", filter=Q(settled_at=None), default=0)


class ChargeQuerySet(models.QuerySet["Charge"]):
    def open(self) -> "ChargeQuerySet":
        return self.filter(settled_at=None)

    def pooled(self) -> "ChargeQuerySet":
        return self.filter(day__isnull=False)

    def in_month(self, day: date) -> "ChargeQuerySet":
        """The calendar month, in the site's time zone."""
        start = datetime.combine(day.replace(day=1), time(), timezone.get_current_timezone())
        return self.filter(created_at__gte=start, created_at__lt=(start + timedelta(days=31)).replace(day=1))

    def latest_named(self) -> "ChargeQuerySet":
        """Without a blind comparison's, whose order would give away which column is which."""
        picked = self.exclude(reply__purpose=Reply.Purpose.TEST).exclude(connection=None)
        return picked.exclude(reply__concealed=True).order_by("-created_at")

    def held(self) -> int:
        return self.open().aggregate(held=STILL_HELD)["held"]

    def held_by_site(self) -> int:
        return self.open().aggregate(held=Sum("site_held_nanos", default=0))["held"]


class Charge(UsesModel):
    """The money for one reply: held before the call, and settled once after it. It outlives the reply."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="charges")
    reply = models.OneToOneField(Reply, models.SET_NULL, null=True, related_name="charge")
    token_id = models.UUIDField(null=True)  # Its run's, at the time.
    held_nanos = models.PositiveBigIntegerField(null=True)  # Null when the price is unknown.
    cost_nanos = models.PositiveBigIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    settled_at = models.DateTimeField(null=True)
    # Nobody saw how the call ended, so its cost is its hold.
    is_upper_bound = models.BooleanField(default=False)
    # For a pooled call: the site's day that it counts toward, and what the user was spared of its cost.
    day = models.ForeignKey(SiteDay, models.PROTECT, null=True, related_name="charges")
    absorbed_nanos = models.PositiveBigIntegerField(default=0)
    # Its hold and its cost again, at the price that the site pays. The day counts these.
    site_held_nanos = models.PositiveBigIntegerField(default=0)
    site_cost_nanos = models.PositiveBigIntegerField(default=0)

    objects = ChargeQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["user", "created_at"], name="charges_by_day"),
            models.Index(fields=["user"], condition=Q(settled_at=None), name="open_charges"),
            models.Index(fields=["day"], condition=Q(settled_at=None), name="open_charges_by_day"),
        ]

    def __str__(self) -> str:
        return f"Charge {self.pk}"
