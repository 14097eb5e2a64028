import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q, Sum
from django.urls import reverse

from arena.models.chats import Overrides
from judging.marking import Key
from providers.models import UsesModel
from streams.models import Reply, Room, Run


class PromptSet(models.Model):
    """Many prompts, each put to every entrant. Its work is a chain of runs in its room."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="prompt_sets")
    room = models.OneToOneField(Room, models.CASCADE, related_name="prompt_set")
    previous = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="+"
    )  # It is a rerun of this.
    title = models.CharField(max_length=100)
    system_prompt = models.TextField(blank=True)
    max_tokens = models.PositiveIntegerField(null=True)
    repeats = models.PositiveSmallIntegerField(default=1)
    margin = models.PositiveSmallIntegerField(default=5)  # In points: a cheaper model this close will do.
    budget_nanos = models.PositiveBigIntegerField()  # For all its runs together.

    size = models.PositiveIntegerField(default=0)
    open_rows = models.PositiveIntegerField(default=0)  # Those that need a judge or the owner.
    layout = models.JSONField(default=dict)  # A `Layout`. Empty for a set from before there were any.
    reading = models.JSONField(default=dict)  # What the draft says and asks about its file.

    keeps_in_step = models.BooleanField(default=False)  # Money is short, so no model may run far ahead.
    is_revealed = models.BooleanField(default=False)
    is_ranked = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)  # A trial leaves it a draft.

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


class SetRecord(models.Model):
    """A row of the file as it came, so that its columns can be given other parts."""

    prompt_set = models.ForeignKey(PromptSet, models.CASCADE, related_name="records")
    line = models.IntegerField()
    cells = models.TextField()  # JSON. A JSON column would lose the order of a question's options.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Record {self.pk}"


class SetTally(models.Model):
    """The sum of its prompts' `counts`, from which the report is made. Its lock comes after the run's."""

    prompt_set = models.OneToOneField(PromptSet, models.CASCADE, related_name="+")
    counts = models.JSONField(null=True)  # Null until a set from before there were any is first read.
    sample_up_to = models.PositiveIntegerField(default=0)  # The owner has judged every `draw` up to this.
    speeds = models.JSONField(default=dict)  # By entrant, as of the last run's end.
    errors = models.JSONField(default=dict)  # The commonest, by entrant.
    at_start = models.JSONField(default=dict)  # How much was done when the present run began.

    def __str__(self) -> str:
        return f"Tally {self.pk}"


class Entrant(UsesModel, Overrides):
    """A model with its settings. The first is the baseline."""

    prompt_set = models.ForeignKey(PromptSet, models.CASCADE, related_name="entrants")
    asked_up_to = models.PositiveIntegerField(default=0)  # Every prompt up to this `lot` has its answers.
    failures = models.PositiveSmallIntegerField(default=0)  # In a row.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.model


class SetJudge(UsesModel):
    prompt_set = models.OneToOneField(PromptSet, models.CASCADE, related_name="+")
    rubric = models.TextField(blank=True)
    rows = models.PositiveIntegerField()  # It reads the prompts whose `draw` is at most this.
    failures = models.PositiveSmallIntegerField(default=0)  # In a row.
    chosen_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.model


class SetPrompt(models.Model):
    prompt_set = models.ForeignKey(PromptSet, models.CASCADE, related_name="prompts")
    number = models.PositiveSmallIntegerField()
    line = models.IntegerField(default=0)  # Its record's.
    lot = models.PositiveSmallIntegerField(default=0)  # Its place in the random order of asking.
    draw = models.PositiveSmallIntegerField(null=True)  # The same among the open ones. Null if code marks it.

    text = models.TextField()
    system = models.TextField(blank=True)
    history = models.JSONField(default=list)  # Who spoke and what they said, before `text`.
    follow_ups = models.JSONField(default=list)
    options = models.JSONField(default=list)
    keys = models.JSONField(default=list)
    reference = models.TextField(blank=True)
    rubric = models.TextField(blank=True)
    is_pass_or_fail = models.BooleanField(default=False)  # It has a rubric, so its answers are judged singly.
    categories = models.JSONField(default=list)
    before = models.JSONField(default=dict)  # In a rerun, each entrant's earlier score.

    judged_at = models.DateTimeField(null=True)
    judged_blind = models.BooleanField(default=False)

    # How it stands. `promptsets.counting` keeps these, so that no page reads every answer.
    counts = models.JSONField(default=dict)
    labels = models.TextField(blank=True)  # What the list of prompts is filtered by.
    differs = models.BooleanField(default=False)
    is_hidden = models.BooleanField(default=False)
    to_judge = models.BooleanField(default=False)
    to_grade = models.BooleanField(default=False)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["prompt_set", "number"], name="set_prompts_numbered")]
        indexes = [
            models.Index(fields=["prompt_set", "lot"], name="set_prompts_by_lot"),
            models.Index(fields=["prompt_set", "draw"], name="set_prompts_by_draw"),
            models.Index(
                fields=["prompt_set", "number"], condition=Q(differs=True), name="set_prompts_differ"
            ),
            models.Index(
                fields=["prompt_set", "draw"], condition=Q(to_judge=True), name="set_prompts_to_judge"
            ),
            models.Index(
                fields=["prompt_set", "draw"], condition=Q(to_grade=True), name="set_prompts_to_grade"
            ),
            models.Index(
                fields=["prompt_set", "judged_at"],
                condition=Q(judged_at__isnull=False),
                name="set_prompts_judged",
            ),
        ]

    def __str__(self) -> str:
        return f"Prompt {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("promptsets:prompt", args=[self.prompt_set_id, self.number])

    @property
    def is_open(self) -> bool:
        return self.draw is not None

    @property
    def answer_keys(self) -> list[Key]:
        return [Key(**key) for key in self.keys]

    @property
    def expected(self) -> str:
        said = ("not " * key.negated + " or ".join(key.values) for key in self.answer_keys)
        return " and ".join(filter(None, said))

    @property
    def match(self) -> str:
        return " and ".join(dict.fromkeys(key["kind"] for key in self.keys))


class Answer(models.Model):
    class State(models.TextChoices):
        ASKED = "asked"  # Its reply is live, or has ended and is not yet counted.
        DUE = "due"  # It was interrupted, or has another turn to go.
        FAILED = "failed"
        AGAIN = "again"  # It failed, and the owner has pressed Resume.
        MARKING = "marking"  # Whole, and waiting for a check that may be slow.
        WHOLE = "whole"
        CUT = "cut"
        UNREAD = "unread"  # Its server read only part of the prompt.
        EMPTY = "empty"
        STARVED = "starved"  # Empty, at its token limit.

    class Result(models.TextChoices):
        WON = "won"
        LOST = "lost"
        TIE = "tie"
        ALL_BAD = "all bad"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    prompt = models.ForeignKey(SetPrompt, models.CASCADE, related_name="answers")
    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="answers")
    repeat = models.PositiveSmallIntegerField(default=0)
    state = models.CharField(max_length=10, choices=State, default=State.ASKED)
    reply = models.OneToOneField(Reply, models.CASCADE, related_name="set_answer")  # To its latest turn.
    # The fullest of the unfinished replies that were asked for again. It can be read, but is not marked.
    earlier = models.ForeignKey(Reply, models.SET_NULL, null=True, related_name="+")
    replaced_nanos = models.PositiveBigIntegerField(default=0)  # What all those replies cost.
    turns_nanos = models.PositiveBigIntegerField(default=0)  # What its earlier turns cost.
    characters = models.PositiveIntegerField(default=0)

    mark = models.CharField(max_length=10, blank=True)  # A `Verdict`, by its prompt's keys.
    taken = models.TextField(blank=True)  # What was read as its final answer.
    reason = models.TextField(blank=True)

    # These three are the owner's.
    own_mark = models.BooleanField(null=True)  # Right or wrong, whatever the keys or the judge say.
    preferred = models.BooleanField(null=True)  # Null until it is judged. All are in a tie, none if all bad.
    against_baseline = models.CharField(
        max_length=10, choices=Result, blank=True
    )  # With a judge and three models or more.

    class Meta:
        ordering = ["id"]  # Random, and the same at every visit: this is the blind shuffle.
        constraints = [
            models.UniqueConstraint(fields=["prompt", "entrant", "repeat"], name="one_answer_a_repeat")
        ]
        indexes = [models.Index(fields=["entrant", "state"], name="answers_by_state")]

    def __str__(self) -> str:
        return f"Answer {self.pk}"

    @property
    def is_whole(self) -> bool:
        return self.state in (self.State.WHOLE, self.State.MARKING)

    @property
    def is_cut(self) -> bool:
        return self.state in (self.State.CUT, self.State.UNREAD)

    @property
    def is_empty(self) -> bool:
        return self.state in (self.State.EMPTY, self.State.STARVED)

    @property
    def is_answered(self) -> bool:
        """It is not asked for again, since its rivals had no second chance."""
        return self.is_whole or self.is_cut or self.is_empty

    @property
    def has_failed(self) -> bool:
        return self.state in (self.State.FAILED, self.State.AGAIN)

    @property
    def cost_nanos(self) -> int | None:
        """Of every try and turn. None if none has a known cost."""
        before = self.replaced_nanos + self.turns_nanos
        return (before or None) if self.reply.cost_nanos is None else self.reply.cost_nanos + before

    @property
    def fuller_try(self) -> Reply | None:
        """An earlier reply that got further than the present one."""
        return self.earlier if self.earlier and self.reply.is_worse_than(self.earlier) else None


class AnswerTurn(models.Model):
    """What a model said before its answer's latest turn."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="turns")
    reply = models.OneToOneField(Reply, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Turn {self.pk}"


class Grade(models.Model):
    """One reading by a set's judge: of an answer alone, or of it and the baseline's in one order."""

    class State(models.TextChoices):
        DUE = "due"
        ASKED = "asked"
        READ = "read"
        FAILED = "failed"

    judge = models.ForeignKey(SetJudge, models.CASCADE, related_name="grades")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="grades")
    rival = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="+")
    swapped = models.BooleanField(default=False)  # The rival is shown first.
    state = models.CharField(max_length=10, choices=State, default=State.DUE)
    reply = models.OneToOneField(Reply, models.SET_NULL, null=True, related_name="set_grade")
    wasted = models.PositiveSmallIntegerField(default=0)  # Tries that gave no verdict.
    score = models.FloatField(null=True)  # The answer's: 1 if it won or passed, and a half for a tie.
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["judge", "state"], name="grades_by_state")]

    def __str__(self) -> str:
        return f"Grade {self.pk}"
