import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q, Sum
from django.urls import reverse

from providers.models import UsesModel
from streams.models import Reply, Room, Run
from streams.reasons import Fault

# `Answer.is_answered`, for queries.
ANSWERED = Q(reply__status=Reply.Status.DONE) | Q(reply__error_kind=Fault.EMPTY)


class PromptSet(models.Model):
    """Many prompts, each put to every entrant. Each start or resume is a run of its own in the set's room."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="prompt_sets")
    room = models.OneToOneField(Room, models.CASCADE, related_name="prompt_set")
    title = models.CharField(max_length=100)
    system_prompt = models.TextField(blank=True)
    max_tokens = models.PositiveIntegerField(null=True)
    budget_nanos = models.PositiveBigIntegerField()  # For all its runs together.
    is_revealed = models.BooleanField(default=False)
    is_ranked = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("promptsets:detail", args=[self.pk])

    def last_run(self) -> Run | None:
        return self.room.runs.order_by("created_at").last()

    def spent_nanos(self) -> int:
        return self.room.runs.aggregate(spent=Sum("spent_nanos"))["spent"] or 0


class Entrant(UsesModel):
    prompt_set = models.ForeignKey(PromptSet, models.CASCADE, related_name="entrants")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.model


class SetPrompt(models.Model):
    class Match(models.TextChoices):
        CONTAINS = "contains"
        EXACT = "exact"

    prompt_set = models.ForeignKey(PromptSet, models.CASCADE, related_name="prompts")
    number = models.PositiveSmallIntegerField()
    text = models.TextField()
    expected = models.TextField(blank=True)  # If given, answers are checked against it and never judged.
    match = models.CharField(max_length=10, choices=Match, default=Match.CONTAINS)
    judged_at = models.DateTimeField(null=True)
    judged_blind = models.BooleanField(default=False)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["prompt_set", "number"], name="set_prompts_numbered")]

    def __str__(self) -> str:
        return f"Prompt {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("promptsets:prompt", args=[self.prompt_set_id, self.number])


class Answer(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    prompt = models.ForeignKey(SetPrompt, models.CASCADE, related_name="answers")
    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="answers")
    reply = models.OneToOneField(Reply, models.CASCADE, related_name="set_answer")
    # The fullest of the unfinished replies that Resume asked for again. It can be read, but is not marked.
    earlier = models.ForeignKey(Reply, models.SET_NULL, null=True, related_name="+")
    replaced_nanos = models.PositiveBigIntegerField(default=0)  # What all those replies cost.
    preferred = models.BooleanField(null=True)  # Null until it is judged. All are in a tie, none if all bad.

    class Meta:
        ordering = ["id"]  # Random, and the same at every visit: this is the blind shuffle.
        constraints = [models.UniqueConstraint(fields=["prompt", "entrant"], name="one_answer_an_entrant")]

    def __str__(self) -> str:
        return f"Answer {self.pk}"

    @property
    def is_whole(self) -> bool:
        return self.reply.status == Reply.Status.DONE and not self.reply.was_cut

    @property
    def is_cut(self) -> bool:
        return self.reply.status == Reply.Status.DONE and self.reply.was_cut

    @property
    def is_answered(self) -> bool:
        """Whole, cut or empty. It is not asked for again, since its rivals had no second chance."""
        return self.reply.status == Reply.Status.DONE or self.reply.is_empty

    @property
    def cost_nanos(self) -> int | None:
        """Of every try. None if none has a known cost."""
        if self.reply.cost_nanos is None:
            return self.replaced_nanos or None
        return self.reply.cost_nanos + self.replaced_nanos

    @property
    def fuller_try(self) -> Reply | None:
        """An earlier reply that got further than the present one."""
        return self.earlier if self.earlier and self.reply.is_worse_than(self.earlier) else None

    @property
    def has_failed(self) -> bool:
        reply = self.reply
        was_left_unsent = reply.status == Reply.Status.STOPPED and not reply.output_tokens
        return bool(reply.error) and not self.is_answered and not was_left_unsent
