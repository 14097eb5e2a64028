from django.conf import settings
from django.db import models

from fights.models.fights import Fight, Fighter


class Vote(models.Model):
    """Who argued better, in one reader's view."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="votes")
    voter = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="votes")
    fighter = models.ForeignKey(Fighter, models.CASCADE, null=True, related_name="votes")  # Null is a draw.
    cast_at = models.DateTimeField(auto_now=True)
    after_reveal = models.BooleanField(default=False)  # On a blind fight, by a reader who had seen the names.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["fight", "voter"], name="one_vote_for_a_fight")]
        indexes = [
            models.Index(fields=["fight", "fighter"], name="tally"),
            models.Index(fields=["fight"], condition=models.Q(after_reveal=True), name="votes_after_reveal"),
        ]

    def __str__(self) -> str:
        return f"Vote for {self.fighter or 'a draw'}"


class HeldVote(models.Model):
    """A visitor's vote, between signing up and confirming the address, perhaps in another browser."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="+")
    voter = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="held_votes")
    choice = models.CharField(max_length=40)  # A fighter's name, or "draw".
    after_reveal = models.BooleanField()

    def __str__(self) -> str:
        return f"Held vote for {self.choice}"


class Reveal(models.Model):
    """A reader has voted on a fight or asked to see, so it is no longer blind to them."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="reveals", db_index=False)
    reader = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="reveals")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["fight", "reader"], name="revealed_once")]

    def __str__(self) -> str:
        return f"Reveal of {self.fight_id}"
