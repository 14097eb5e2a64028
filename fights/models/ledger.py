from django.db import models

from fights.models.fights import Fight
from fights.models.transcript import Attempt
from providers.models import UsesModel
from streams.models import Reply, Run


class LedgerKeeper(UsesModel):
    """The model that was chosen in the set-up to keep the ledger as the fight runs."""

    fight = models.OneToOneField(Fight, models.CASCADE, related_name="ledger_keeper")

    def __str__(self) -> str:
        return "The ledger's model"


class Ledger(UsesModel):
    """One model's reading of a fight. All are kept, and `book_of` says which one the fight shows."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="ledgers")
    run = models.OneToOneField(Run, models.CASCADE, related_name="ledger")
    follows = models.BooleanField(default=False)  # It reads on when the fight is given more rounds.
    spent_earlier_nanos = models.PositiveBigIntegerField(default=0)  # It gets a new run each time it does.
    rounds_read = models.PositiveSmallIntegerField(default=0)
    passed_over = models.BooleanField(default=False)  # The owner chose another in its place.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Ledger {self.pk}"

    @property
    def spent_nanos(self) -> int:
        return self.spent_earlier_nanos + self.run.spent_nanos


class TurnReading(models.Model):
    """One call that reads one turn."""

    class Result(models.TextChoices):
        READ = "read"
        GARBLED = "garbled"  # The answer was not the JSON asked for.

    ledger = models.ForeignKey(Ledger, models.CASCADE, related_name="readings")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="+")
    reply = models.OneToOneField(Reply, models.CASCADE, related_name="turn_reading")
    asked = models.JSONField(default=list)  # The ids of the earlier claims, as its prompt numbered them.
    result = models.CharField(max_length=10, choices=Result, blank=True)
    shortened = models.BooleanField(default=False)  # The model's context could not hold the whole turn.
    was_crowded = models.BooleanField(default=False)  # Nor all the claims that awaited the turn.
    discarded = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Reading of {self.attempt}"


class Claim(models.Model):
    """Its words and its maker are those of its first move."""

    ledger = models.ForeignKey(Ledger, models.CASCADE, related_name="claims")
    gist = models.TextField(blank=True)  # The reading model's paraphrase.
    # These follow from its moves. They are kept so that a long fight can be read a part at a time.
    round = models.PositiveSmallIntegerField(default=0)
    moved_in = models.PositiveSmallIntegerField(default=0)  # The round of its latest move.
    fate = models.CharField(max_length=12, blank=True)  # Blank until all of its round has been read.

    class Meta:
        indexes = [models.Index(fields=["ledger", "moved_in"], name="claims_by_latest_move")]

    def __str__(self) -> str:
        return self.gist


class Move(models.Model):
    """What one turn did about one claim."""

    claim = models.ForeignKey(Claim, models.CASCADE, related_name="moves")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10)  # A fights.ledger.fates.Kind.
    quote = models.TextField(blank=True)  # Cut from the turn itself, never taken from the reading model.
    start = models.PositiveIntegerField(default=0)  # Where the quote begins in the turn's plain text.
    lead_in = models.TextField(blank=True)  # The words before it, which say what its "it" refers to.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["claim", "attempt"], name="one_move_in_a_turn")]

    def __str__(self) -> str:
        return f"{self.kind}: {self.quote}"
