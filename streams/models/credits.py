"""Pooled credits, and the caps that span runs. What is held is never stored: it is the open charges' sum."""

from django.conf import settings
from django.db import models
from django.db.models import Q

from providers.facts import NANOS_PER_USD


class Pool(models.Model):
    """The site's terms, in one row. Its lock guards every SiteDay, so that midnight cannot deadlock."""

    signup_grant_nanos = models.PositiveBigIntegerField(default=0)
    daily_cap_nanos = models.PositiveBigIntegerField(default=10 * NANOS_PER_USD)

    class Meta:
        verbose_name = verbose_name_plural = "credit terms"
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_pool")]

    def __str__(self) -> str:
        return "Sign-up grant and daily cap"

    @classmethod
    def current(cls) -> "Pool":
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def locked(cls) -> "Pool":
        return cls.objects.select_for_update().get_or_create(pk=1)[0]


class SiteDay(models.Model):
    """What the pooled calls that began on one day have cost the site. It outlives their users."""

    date = models.DateField(primary_key=True)
    spent_nanos = models.PositiveBigIntegerField(default=0)
    absorbed_nanos = models.PositiveBigIntegerField(default=0)  # The part that no user paid.

    class Meta:
        verbose_name = verbose_name_plural = "pooled spend by day"
        ordering = ["-date"]

    def __str__(self) -> str:
        return str(self.date)


class Balance(models.Model):
    """A user's credits and own cap. Its lock makes that user's holds go one at a time."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="balance"
    )
    credit_nanos = models.PositiveBigIntegerField(default=0)
    monthly_cap_nanos = models.PositiveBigIntegerField(null=True)

    def __str__(self) -> str:
        return f"Balance of {self.user}"


class Grant(models.Model):
    """Credits given, or taken back. A balance is its grants less its pooled charges."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="grants")
    nanos = models.BigIntegerField()
    note = models.CharField(max_length=200, blank=True, help_text="The user sees this on their statement.")
    given_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Grant to {self.user}"
