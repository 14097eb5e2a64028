from django.conf import settings
from django.db import models
from django.db.models import Q

from accounts.models import User
from fights.models import Fight
from streams.models import ShareLink


class Report(models.Model):
    class Reason(models.TextChoices):
        ABUSE = "abuse", "Hate, harassment or threats"
        SEXUAL = "sexual", "Sexual content"
        DANGER = "danger", "Dangerous or illegal content"
        PRIVACY = "privacy", "Someone's private details"
        SPAM = "spam", "Spam or advertising"
        OTHER = "other", "Something else"

    # It is of a public fight or of a private link, whose visitors have no name.
    fight = models.ForeignKey(Fight, models.CASCADE, null=True, related_name="reports")
    link = models.ForeignKey(ShareLink, models.CASCADE, null=True, related_name="reports")
    reporter = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="reports")
    reason = models.CharField(max_length=10, choices=Reason)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)  # When the fight was hidden, or the report dismissed.

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["fight", "reporter"],
                condition=Q(closed_at=None),
                name="one_open_report_from_a_reader",
            )
        ]

    def __str__(self) -> str:
        return self.get_reason_display()


class Decision(models.Model):
    """One line of the moderation log. It outlives the fight and both accounts."""

    DELETED = "[deleted]"  # In place of the name of an account that is gone.

    class Action(models.TextChoices):
        HIDE = "hide", "Hid the fight"
        RESTORE = "restore", "Restored the fight"
        DISABLE = "disable", "Disabled the link"
        ENABLE = "enable", "Enabled the link"
        DISMISS = "dismiss", "Dismissed the reports"
        SUSPEND = "suspend", "Suspended the account"
        REINSTATE = "reinstate", "Reinstated the account"
        APPOINT = "appoint", "Made a moderator"
        RETIRE = "retire", "Removed as a moderator"

    action = models.CharField(max_length=10, choices=Action)
    reason = models.TextField()
    moderator = models.CharField(max_length=150)  # The username at the time.
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    fight = models.ForeignKey(Fight, models.SET_NULL, null=True, related_name="decisions")
    link = models.ForeignKey(ShareLink, models.SET_NULL, null=True, related_name="decisions")
    created_at = models.DateTimeField("when", auto_now_add=True)

    class Meta:
        default_permissions = ["view"]
        ordering = ["-pk"]
        verbose_name_plural = "log of decisions"

    def __str__(self) -> str:
        return self.get_action_display()


class PublishedFight(Fight):
    """A fight as moderators know it."""

    class Meta:
        proxy = True
        default_permissions = ["view"]
        permissions = [("moderate_fight", "Can hide and restore fights, and dismiss reports")]


class SharedLink(ShareLink):
    """A private link as moderators know it."""

    class Meta:
        proxy = True
        default_permissions = ["view"]
        verbose_name = "private link"

    @classmethod
    def brought_to_moderators(cls) -> models.QuerySet[ShareLink]:
        reported = Report.objects.filter(closed_at=None).exclude(link=None).values("link")
        return cls.objects.filter(Q(pk__in=reported) | Q(disabled_at__isnull=False))


class Account(User):
    """A user as moderators know them."""

    class Meta:
        proxy = True
        default_permissions = ["view"]
        permissions = [("suspend_account", "Can suspend and reinstate accounts")]
