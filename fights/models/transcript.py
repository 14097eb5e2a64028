from typing import Any

from django.db import models
from django.db.models import Q

from fights.limits import MAX_ROUNDS
from fights.models.fights import Fight, Fighter
from fights.modes.base import Phase
from streams.models import Reply

# A reply that ends so fills its turn. After any other ending the turn is asked for again.
SPOKEN = [Reply.Status.DONE, Reply.Status.STOPPED]


class Turn(models.Model):
    """One fighter's slot in one round."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="turns")
    round = models.PositiveSmallIntegerField()
    fighter = models.ForeignKey(Fighter, models.CASCADE, related_name="turns")
    # These two are as the fighter was told. More rounds do not change them.
    phase = models.CharField(max_length=10, default=Phase.REBUTTAL.value)
    is_last = models.BooleanField(default=False)
    position = models.TextField(blank=True)  # Stated in an opening by a fighter who was given none.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["fight", "round", "fighter"], name="one_turn_in_a_slot"),
            models.CheckConstraint(condition=Q(round__range=(1, MAX_ROUNDS)), name="round_within_cap"),
        ]

    def __str__(self) -> str:
        return f"Round {self.round}: {self.fighter}"


class Attempt(models.Model):
    """A reply in a turn. A turn has more than one when a reply was cut or failed, and was redone."""

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="attempts")
    reply = models.OneToOneField(Reply, models.CASCADE, related_name="attempt")
    shortened = models.BooleanField(default=False)  # Its model's context could not hold all that was said.
    quotes = models.JSONField(null=True)  # Null until they are checked. See `fights.exhibits.checks`.

    def __str__(self) -> str:
        return f"Attempt at {self.turn}"


class Question(models.Model):
    """What the owner put to the fighters. It stands at the head of its round."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="questions")
    round = models.PositiveSmallIntegerField()
    text = models.TextField()
    # A point from the ledger is put to the one fighter who left it unanswered.
    fighter = models.ForeignKey(Fighter, models.CASCADE, null=True, related_name="+")
    claim = models.ForeignKey("Claim", models.SET_NULL, null=True, related_name="questions")

    class Meta:
        ordering = ["round", "pk"]

    def __str__(self) -> str:
        return self.text


class Card(models.Model):
    """The referee's view of two fighters after a round."""

    class Unscored(models.TextChoices):
        INVALID = "invalid", "the referee gave no valid card"
        PROMPT_CUT = "prompt_cut", "the referee's server cut the debate short, so it read only a part"
        ANSWER_CUT = "answer_cut", "the referee's answer was cut short at its token limit"
        NO_REFEREE = "no_referee", "the fight went on without its referee"

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="cards")
    round = models.PositiveSmallIntegerField()
    first = models.ForeignKey(Fighter, models.CASCADE, related_name="+")
    second = models.ForeignKey(Fighter, models.CASCADE, related_name="+")
    deciding = models.BooleanField(default=False)
    settled = models.BooleanField(default=False)
    # Out of 10, the mean of its readings. Null on a settled card means unscored.
    first_score = models.FloatField(null=True)
    second_score = models.FloatField(null=True)
    winner = models.ForeignKey(Fighter, models.CASCADE, null=True, related_name="+")
    # A card that has this and is not settled waits for another referee.
    unscored_because = models.CharField(max_length=12, choices=Unscored, blank=True)

    class Meta:
        ordering = ["round", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["fight", "round", "first"], name="one_card_for_a_match")
        ]

    def __str__(self) -> str:
        return f"Card after round {self.round}"

    @property
    def scores(self) -> tuple[float, float] | None:
        if self.first_score is None or self.second_score is None:
            return None
        return self.first_score, self.second_score

    @property
    def has_outcome(self) -> bool:
        return self.settled or bool(self.unscored_because)

    @property
    def counted_readings(self) -> list["Reading"]:
        """The valid ones, the swapped one last."""
        valid = [reading for reading in self.readings.all() if reading.marks and not reading.set_aside]
        return sorted(valid, key=lambda reading: reading.swapped)

    @property
    def marks(self) -> list[Any]:
        return [reading.marks for reading in self.counted_readings]

    @property
    def reasons(self) -> list[list[str]]:
        """For each of its two fighters, what the readings said."""
        marks = self.marks
        return [list(dict.fromkeys(each[side][1] for each in marks if each[side][1])) for side in range(2)]


class Reading(models.Model):
    """One call to the referee. A deciding card has two, the second with labels and order swapped."""

    card = models.ForeignKey(Card, models.CASCADE, related_name="readings")
    reply = models.OneToOneField(Reply, models.CASCADE, related_name="reading")
    swapped = models.BooleanField(default=False)
    shortened = models.BooleanField(default=False)
    set_aside = models.BooleanField(default=False)  # Its card was begun afresh.
    # [[score, reason], [score, reason]] for the card's first and second fighter. Null unless it was valid.
    marks = models.JSONField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Reading of {self.card}"
