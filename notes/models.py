import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from common.versions import version_of
from files import comments
from files.limits import MAX_PATH
from notes.limits import MAX_TITLE


class Note(models.Model):
    """Written through `notes.store`, which keeps all that is derived from it in step."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="notes")
    title = models.CharField(max_length=MAX_TITLE)
    folded_title = models.TextField(editable=False)  # SQLite ignores the case of ASCII letters only.
    # What [[links]] may call it, and what its own call others: folded, each between two line breaks.
    names = models.TextField(editable=False, default="")
    links = models.TextField(editable=False, default="")
    # A saved comparison or prompt set. It names models and holds losing answers, so no search sends it.
    is_result = models.BooleanField(default=False)

    # The file that it came from, if any, as it was last imported. Different files may have had one path.
    path = models.CharField(max_length=MAX_PATH, blank=True)
    digest = models.CharField(max_length=64, blank=True)
    uploaded_at = models.DateTimeField(null=True)
    edited_since_import = models.BooleanField(default=False)

    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    front_matter = models.TextField(blank=True)
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["-updated_at"]
        indexes = [
            models.Index(fields=["owner", "-updated_at"]),
            models.Index(fields=["owner", "digest"]),
            models.Index(fields=["owner"], condition=Q(is_result=True), name="saved_results"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "path", "digest"], condition=~Q(path=""), name="one_note_a_file"
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("notes:detail", args=[self.pk])

    @property
    def version(self) -> str:
        return "" if self._state.adding else version_of(self.title, self.front_matter, self.text)

    @property
    def shown_text(self) -> str:
        """What is shown, and all that a model may be given."""
        return comments.without(self.text)

    @property
    def markdown(self) -> str:
        return f"---\n{self.front_matter}\n---\n\n{self.text}" if self.front_matter else self.text


class Section(models.Model):
    """A few paragraphs of a note. The database itself keeps a full-text index of `terms`."""

    note = models.ForeignKey(Note, models.CASCADE, related_name="sections")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    terms = models.TextField()
    text = models.TextField()

    def __str__(self) -> str:
        return self.text[:50]


class Import(models.Model):
    """One upload. Its files wait in the database, which is all that the web and the workers share."""

    class Status(models.TextChoices):
        RECEIVING = "receiving"
        READING = "reading"
        FINISHED = "finished"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="note_imports")
    label = models.CharField(max_length=MAX_PATH)
    status = models.CharField(max_length=10, choices=Status, default=Status.RECEIVING, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("notes:report", args=[self.pk])

    @property
    def is_finished(self) -> bool:
        return self.status == self.Status.FINISHED


class ImportedFile(models.Model):
    class Result(models.TextChoices):
        WAITING = "waiting"
        ADDED = "added"
        UPDATED = "updated"
        UNCHANGED = "unchanged"
        REFUSED = "refused", "Not imported"
        SKIPPED = "skipped"
        UNDONE = "undone"

    upload = models.ForeignKey(Import, models.CASCADE, related_name="files")
    path = models.CharField(max_length=MAX_PATH)
    result = models.CharField(max_length=10, choices=Result, default=Result.WAITING)
    remark = models.TextField(blank=True)
    note = models.ForeignKey(Note, models.SET_NULL, null=True, related_name="+")
    content = models.BinaryField(default=b"")  # Emptied once it has been read.

    class Meta:
        indexes = [models.Index(fields=["upload", "result", "id"]), models.Index(fields=["upload", "path"])]

    def __str__(self) -> str:
        return self.path


class ReplacedVersion(models.Model):
    """What a note held before a file replaced it. It is kept for Undo, as long as the report and the note."""

    file = models.OneToOneField(ImportedFile, models.CASCADE, related_name="replaced")
    note = models.ForeignKey(Note, models.CASCADE, related_name="replaced_versions")
    replaced_by = models.CharField(max_length=64)  # The file's digest.
    kept_as = models.ForeignKey(Note, models.SET_NULL, null=True, related_name="+")  # If it had been edited.

    title = models.CharField(max_length=MAX_TITLE)
    digest = models.CharField(max_length=64)
    edited_since_import = models.BooleanField()
    front_matter = models.TextField(blank=True)
    text = models.TextField(blank=True)

    NOTE_FIELDS = ("title", "digest", "edited_since_import", "front_matter", "text")

    def __str__(self) -> str:
        return self.title
