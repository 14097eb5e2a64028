"""All of it is in the database, because web and worker processes share no disk. `files.store` writes it."""

import uuid
from itertools import groupby
from operator import itemgetter

from django.conf import settings
from django.db import models
from django.urls import reverse

from files.documents import Part

MAX_NAME = 255


class Content(models.Model):
    """What was read from some bytes. An owner has it once, under however many names. It never changes."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)  # Of the bytes and the extension, which says how to read them.
    kind = models.TextField()
    unit = models.TextField(blank=True)
    part_count = models.PositiveIntegerField()
    omissions = models.JSONField(default=list)
    tokens = models.PositiveIntegerField()  # The likely number, which people are shown.
    room = models.PositiveIntegerField()  # The tokens to set aside for it in a prompt.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "digest"], name="content_stored_once")]

    def __str__(self) -> str:
        """Such as "PDF, 12 pages"."""
        return ", ".join(filter(None, [self.kind, self.extent]))

    @property
    def extent(self) -> str:
        return self.unit and f"{self.part_count:,} {self.unit}{'' if self.part_count == 1 else 's'}"

    def parts(self) -> list[Part]:
        """The text as it was read."""
        rows = self.passages.values_list("part", "place", "text")
        return [
            Part(place, "".join(text for _, _, text in pieces))
            for (_, place), pieces in groupby(rows, itemgetter(0, 1))
        ]


class Original(models.Model):
    """The bytes, in a table of their own so that nothing reads them by accident."""

    content = models.OneToOneField(Content, models.CASCADE, primary_key=True, related_name="original")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Bytes of {self.content_id}"


class Passage(models.Model):
    """A few paragraphs. Joined, those of a part are exactly its text."""

    content = models.ForeignKey(Content, models.CASCADE, related_name="passages", db_index=False)
    number = models.PositiveIntegerField()
    part = models.PositiveIntegerField()
    place = models.TextField(blank=True)
    room = models.PositiveIntegerField()  # When it is quoted alone, with its place and its table's head.
    table_head = models.TextField(blank=True)  # If it begins in the middle of a table.
    terms = models.TextField(blank=True)
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["content", "number"], name="one_passage_a_number")]

    def __str__(self) -> str:
        return self.text[:50]


class File(models.Model):
    """One upload. To keep it, point at it with `on_delete=RESTRICT`: one that nothing points at is swept."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="files")
    name = models.CharField(max_length=MAX_NAME)
    content = models.ForeignKey(Content, models.CASCADE, related_name="files")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("files:detail", args=[self.pk])

    @property
    def size_in_words(self) -> str:
        """Such as "12 pages · about 5,400 tokens"."""
        tokens = self.content.tokens
        rounded = round(tokens, min(0, 2 - len(str(tokens))))
        return " · ".join(
            filter(None, [self.content.extent, f"about {rounded:,} token{'s' * (rounded != 1)}"])
        )
