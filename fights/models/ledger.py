from django.db import models

from fights.models.fights import Fight
from fights.models.transcript import Attempt
from providers.models import UsesModel
from streams.models import Reply, Run


class Ledger(UsesModel):
    """One model's reading of a fight. All are kept, and `book_of` says which one the fight shows."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="ledgers")
    run = models.OneToOneField(Run, models.CASCADE, related_name="ledger")
    last_round = models.PositiveSmallIntegerField()  # The fight may be given more afterwards.
    rounds_read = models.PositiveSmallIntegerField(default=0)
    passed_over = models.BooleanField(default=False)  # The owner chose another in its place.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Ledger {self.pk}"


class TurnReading(models.Model):
    """One call that reads one turn."""

    class Result(models.TextChoices):
        READ = "read"
        GARBLED = "garbled"  # The answer was not the JSON asked for.

    ledger = models.ForeignKey(Ledger, models.CASCADE, related_name="readings")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="+")
    reply = models.OneToOneField(Reply, models.CASCADE, related_name="turn_reading")
    result = models.CharField(max_length=10, choices=Result, blank=True)
    shortened = models.BooleanField(default=False)  # The model's context could not hold the whole turn.
    discarded = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Reading of {self.attempt}"


class Claim(models.Model):
    """Its words and its maker are those of its first move."""

    ledger = models.ForeignKey(Ledger, models.CASCADE, related_name="claims")
    gist = models.TextField(blank=True)  # The reading model's paraphrase.

    def __str__(self) -> str:
        return self.gist


class Move(models.Model):
    """What one turn did about one claim."""

    claim = models.ForeignKey(Claim, models.CASCADE, related_name="moves")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10)  # A fights.ledger.fates.Kind.
    quote = models.TextField(blank=True)  # Cut from the turn itself, never taken from the reading model.
    start = models.PositiveIntegerField(default=0)  # Where the quote begins in the turn's plain text.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["claim", "attempt"], name="one_move_in_a_turn")]

    def __str__(self) -> str:
        return f"{self.kind}: {self.quote}"
