from django.db import models
from django.urls import reverse

from fights.models.fights import Fight
from files.models import MAX_NAME, File


class Exhibit(models.Model):
    """A stored file never changes. A note is stored as one, so the fight keeps its text as it was."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="exhibits")
    number = models.PositiveSmallIntegerField()  # From 1.
    name = models.CharField(max_length=MAX_NAME)
    file = models.ForeignKey(File, models.RESTRICT, related_name="exhibits")
    note_id = models.UUIDField(null=True)  # It stays when the note is deleted.
    excerpt = models.TextField(blank=True)  # The passages that models get, as worded. Blank if they get all.

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["fight", "number"], name="one_exhibit_a_number")]

    def __str__(self) -> str:
        return f"Exhibit {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("fights:exhibit", args=[self.fight_id, self.number])
