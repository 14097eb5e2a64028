from django.db import models

from fights.models.fights import Fight
from providers.models import UsesModel
from streams.models import Reply, Run


class Panel(models.Model):
    """Judges who read a fight once it has finished. All are kept, and `standing` says which one counts."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="panels")
    # Null until its fight starts. Judges that are asked again get a new one.
    run = models.OneToOneField(Run, models.CASCADE, null=True, related_name="panel")
    is_ordered = models.BooleanField(default=False)  # With the fight, out of its budget.
    criteria = models.TextField(blank=True)
    # What it reads, which is known once it begins. The fight may be given more rounds afterwards.
    last_round = models.PositiveSmallIntegerField(default=0)
    seats = models.JSONField(default=list)  # Of the fighters who had spoken.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Panel {self.pk}"


class Judge(UsesModel):
    panel = models.ForeignKey(Panel, models.CASCADE, related_name="judges")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return "A judge"


class JudgeReading(models.Model):
    """One call to a judge. Each reads twice, the second time with the labels reversed."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="readings")
    reply = models.OneToOneField(Reply, models.CASCADE, related_name="judge_reading")
    swapped = models.BooleanField(default=False)
    shortened = models.BooleanField(default=False)
    set_aside = models.BooleanField(default=False)  # It came to nothing, and the owner asked again.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Reading {self.pk}"
