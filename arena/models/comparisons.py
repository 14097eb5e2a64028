import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Prefetch, Q
from django.urls import reverse

from arena.models.chats import Chat, Overrides, Question
from common.versions import version_of
from judging.checks import Check
from providers.models import UsesModel
from streams.models import Reply

MIN_COLUMNS, MAX_COLUMNS = 2, 4


class ColumnSettings(Overrides):
    """A column can also ask for a form of answer, which a chat cannot."""

    json_mode = models.BooleanField(default=False)
    schema = models.TextField(blank=True)  # As typed: a JSON column would lose the order of its keys.
    seed = models.PositiveIntegerField(null=True, blank=True)
    stop = models.JSONField(default=list, blank=True)

    class Meta:
        abstract = True

    @property
    def own_settings(self) -> dict[str, Any]:
        """Those that are set."""
        every = {"json_mode": self.json_mode, "schema": self.schema, "stop": self.stop}
        seeded = {} if self.seed is None else {"seed": self.seed}
        return self.overrides | {name: value for name, value in every.items() if value} | seeded


class LineUp(models.Model):
    """Models and their settings, saved under a name."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="line_ups")
    name = models.CharField(max_length=60)
    columns = models.JSONField()  # Each one's `model` as written, its `connection` and its `own_settings`.
    blind = models.BooleanField(default=False)
    threads = models.BooleanField(default=False)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_line_up_of_a_name")]

    def __str__(self) -> str:
        return self.name


class Contender(UsesModel, ColumnSettings):
    """A model picked for the arena. While a chat has any, its sends are comparisons."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="contenders")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.model


class ComparisonQuerySet(models.QuerySet["Comparison"]):
    def with_turns(self) -> "ComparisonQuerySet":
        """With all that `arena.comparisons.turns` reads."""
        return self.select_related("question").prefetch_related(
            Prefetch("past_turns", PastTurn.objects.select_related("question")),
            Prefetch("columns__versions", ColumnVersion.objects.select_related("reply")),
            "columns__sources",
        )


class Comparison(models.Model):
    """One arena send, with its follow-ups if the columns keep threads."""

    class Verdict(models.TextChoices):
        WINNER = "winner"
        TIE = "tie"
        ALL_BAD = "all_bad", "All bad"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    chat = models.ForeignKey(Chat, models.CASCADE, related_name="comparisons")
    question = models.OneToOneField(Question, models.CASCADE, related_name="comparison")  # The latest.
    line_up = models.CharField(max_length=32, default="")  # The chat's, when it began. Those of 0.1 lack it.
    threads = models.BooleanField(default=False)  # Whether its columns get the chat so far.
    is_open = models.BooleanField(default=True)
    blind = models.BooleanField(default=False)
    # The first pick stands: after a tie a column can still be promoted, but it has not won.
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    winner = models.OneToOneField("Column", models.SET_NULL, null=True, related_name="+")
    picked_at = models.DateTimeField(null=True)
    picked_turns = models.PositiveIntegerField(default=1)  # Threads may go on after a tie.
    is_ranked = models.BooleanField(default=True)  # False once the user takes the pick out.
    check_kind = models.CharField(max_length=10, blank=True)
    check_text = models.TextField(blank=True)
    change = models.TextField(blank=True)  # In words, how it differs from the run before it.
    exchange_count = models.PositiveIntegerField(null=True)  # The chat's, when it began. Older ones lack it.
    # When threads are run again: how many exchanges the chat had at first. None is all of them.
    earlier_exchanges = models.PositiveIntegerField(null=True)
    # Threads that are run again keep their letters. This is the id of the run that first had them.
    lettered_as = models.UUIDField(null=True)
    chat_settings = models.CharField(max_length=32, default="")  # Their version, when it began.
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ComparisonQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["chat"], condition=Q(is_open=True), name="one_open_comparison")
        ]

    def __str__(self) -> str:
        return f"Comparison {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("arena:comparison", args=[self.pk])

    @property
    def is_concealed(self) -> bool:
        return self.blind and not self.verdict

    @property
    def answer_check(self) -> Check | None:
        return Check(self.check_kind, self.check_text) if self.check_kind else None

    @property
    def check_version(self) -> str:
        return version_of(self.check_kind, self.check_text)


class PastTurn(models.Model):
    """A prompt of a comparison that has had a follow-up. Its answers can no longer change."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="past_turns")
    question = models.OneToOneField(Question, models.CASCADE, related_name="past_turn")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Turn {self.pk}"


class Column(ColumnSettings):
    """One model's place in a comparison. It has an id of its own, since a model may appear twice.

    A merge is a column too, so it is stopped, retried and promoted alike. It answers at one turn only.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="columns")
    position = models.PositiveSmallIntegerField()
    # The version on show, at its latest turn.
    reply = models.OneToOneField(Reply, models.CASCADE, related_name="column")
    # Until a retry has ended: the version that comes back if the retry does worse.
    fallback = models.ForeignKey(Reply, models.SET_NULL, null=True, related_name="+")
    # For a merge: the comparison's prompts so far, as one question.
    merged_question = models.ForeignKey(Question, models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.letter or "Merge"

    @property
    def is_merge(self) -> bool:
        return self.merged_question_id is not None

    @property
    def letter(self) -> str:
        return "" if self.is_merge else "ABCD"[self.position]


class ColumnVersion(models.Model):
    """Every reply that a column has had, the one on show included."""

    column = models.ForeignKey(Column, models.CASCADE, related_name="versions")
    reply = models.OneToOneField(Reply, models.CASCADE, related_name="column_version")
    past_turn = models.ForeignKey(PastTurn, models.CASCADE, null=True, related_name="+")  # None: the latest.
    is_kept = models.BooleanField(default=False)  # It was on show when the follow-up came.
    analysis = models.TextField(blank=True)  # What a merge wrote below its answer.
    sample = models.PositiveSmallIntegerField(null=True)  # From 1, if the column was asked several times.
    # What the comparison's check found, while `checked_with` is its `check_version`.
    checked_with = models.CharField(max_length=32, blank=True)
    passes = models.BooleanField(null=True)
    check_reason = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Version {self.pk}"


class MergeSource(models.Model):
    """An answer that a merge read. They are stored in the order in which it was shown them."""

    merge = models.ForeignKey(Column, models.CASCADE, related_name="sources")
    version = models.ForeignKey(ColumnVersion, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Source {self.pk}"
