from django.db import models

from fights.models.fights import Fight

MAX_KEYWORD_LENGTH = 250


class Keyword(models.Model):
    """A word by which a published fight can be found. See fights.public.keywords."""

    fight = models.ForeignKey(Fight, models.CASCADE, related_name="keywords", db_index=False)
    word = models.CharField(max_length=MAX_KEYWORD_LENGTH, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["fight", "word"], name="keyword_stored_once")]

    def __str__(self) -> str:
        return self.word
