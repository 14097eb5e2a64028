import uuid

from django.db import models
from django.db.models import Prefetch, Q
from django.urls import reverse

from arena.models.chats import Chat, Overrides, Question
from providers.models import UsesModel
from streams.models import Reply

MIN_COLUMNS, MAX_COLUMNS = 2, 4


class Contender(UsesModel, Overrides):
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
    line_up = models.CharField(max_length=32, default="")  # The chat's, when it began.
    threads = models.BooleanField(default=False)  # Whether its columns get the chat so far.
    is_open = models.BooleanField(default=True)
    blind = models.BooleanField(default=False)
    # The first pick stands: after a tie a column can still be promoted, but it has not won.
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    winner = models.OneToOneField("Column", models.SET_NULL, null=True, related_name="+")
    picked_at = models.DateTimeField(null=True)
    picked_turns = models.PositiveIntegerField(default=1)  # Threads may go on after a tie.
    is_ranked = models.BooleanField(default=True)  # False once the user takes the pick out.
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


class PastTurn(models.Model):
    """A prompt of a comparison that has had a follow-up. Its answers can no longer change."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="past_turns")
    question = models.OneToOneField(Question, models.CASCADE, related_name="past_turn")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Turn {self.pk}"


class Column(Overrides):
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
