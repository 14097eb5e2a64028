from django.db import models

from fights.models.fights import Fight, Fighter
from fights.models.transcript import Attempt
from judging.quotes import Quote
from providers.models import UsesModel
from streams.models import Run


class MemoWriter(UsesModel):
    """The model that was chosen in the set-up to write the memo when the fight ends."""

    fight = models.OneToOneField(Fight, models.CASCADE, related_name="memo_writer")

    def __str__(self) -> str:
        return "The memo's writer"


class Memo(UsesModel):
    """One writing of a fight's memo. It holds no verdict: that is worked out whenever it is shown."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="memos")
    run = models.OneToOneField(Run, models.CASCADE, related_name="memo")
    last_round = models.PositiveSmallIntegerField(default=0)  # That it read.
    shortened = models.BooleanField(default=False)
    written_at = models.DateTimeField(null=True)
    dropped = models.JSONField(default=dict)  # A count for each `fights.memos.checking.Flaw`.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Memo {self.pk}"


class MemoPoint(models.Model):
    """A line of a memo, and the words in a turn or an exhibit that it rests on."""

    class Section(models.TextChoices):
        REASONS = "reasons", "The strongest reasons that survived"
        CONCEDED = "conceded", "Conceded"
        UNANSWERED = "unanswered", "Never answered"
        WOULD_CHANGE = "would_change", "What would change the answer"
        CHECK_NEXT = "check_next", "What to check next"

    memo = models.ForeignKey(Memo, models.CASCADE, related_name="points")
    section = models.CharField(max_length=12, choices=Section)
    # Whose reason, concession or challenge it is.
    fighter = models.ForeignKey(Fighter, models.CASCADE, null=True, related_name="+")
    text = models.TextField()
    attempt = models.ForeignKey(Attempt, models.CASCADE, null=True, related_name="+")
    exhibit = models.PositiveSmallIntegerField(null=True)  # Its number, if the quote is not from a turn.
    page = models.CharField(max_length=40, blank=True)  # Such as "page 3" or "slide 2".
    quote = models.TextField()  # Cut from the source itself, never taken from the writer.
    start = models.PositiveIntegerField()
    fate = models.CharField(max_length=12, blank=True)  # Of the ledger's claim in the same words.
    struck = models.BooleanField(default=False)  # By the owner. It holds for every line that repeats this.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    def repeats(self, other: "MemoPoint") -> bool:
        """Whether it is the same line, perhaps reworded in another writing."""
        if (self.section, self.fighter_id) != (other.section, other.fighter_id):
            return False
        same_source = (self.attempt_id, self.exhibit, self.page) == (
            other.attempt_id,
            other.exhibit,
            other.page,
        )
        overlaps = Quote(self.start, self.quote).overlaps(Quote(other.start, other.quote))
        return self.text == other.text or (same_source and overlaps and self.memo_id != other.memo_id)


class MemoNote(models.Model):
    """The owner's own words. They belong to the fight, so every writing of the memo has them."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="memo_notes")
    text = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
