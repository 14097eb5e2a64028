import uuid
from contextlib import suppress

from django.db import models, transaction
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from common.database import DATABASE_AWAY
from common.rows import copy
from providers.dialects.think_tags import part_opened
from providers.models import UsesModel
from streams.markdown import rendering
from streams.models.runs import Room, Run
from streams.reasons import ERROR_KINDS, Fault, Reason, Wait


class ReplyQuerySet(models.QuerySet["Reply"]):
    def called(self) -> "ReplyQuerySet":
        """Only these say anything of a model's cost, speed or merit."""
        return self.filter(origin=Reply.Origin.CALLED)

    def starved_below(self, max_tokens: int) -> "ReplyQuerySet":
        """Those that spent a lower limit than this before they began to answer."""
        return self.filter(error_kind=Fault.EMPTY, finish="length", prompt__max_tokens__lt=max_tokens)


class Reply(UsesModel):
    """What a model was asked, and what it wrote."""

    class Purpose(models.TextChoices):
        ANSWER = "answer"  # In a chat. An agent's steps are answers too.
        COLUMN = "column"  # It stays one when it is promoted, or replaced by a retry.
        MERGE = "merge"  # Of a comparison's columns. It counts in spend, and in no rating.
        SET_ANSWER = "set_answer"
        SPEECH = "speech"
        CARD = "card"
        VERDICT = "verdict"  # By a judge on a panel.
        LEDGER = "ledger"
        MEMO = "memo"
        SIDES = "sides"  # Proposed for a draft.
        TEST = "test"  # Of a connection. It counts in spend, and in no rating.

    class Origin(models.TextChoices):
        CALLED = "called"
        TYPED = "typed"  # By a person, in a model's place.
        COPIED = "copied"  # From another reply, which bore the cost.

    class Status(models.TextChoices):
        QUEUED = "queued"
        STREAMING = "streaming"
        DONE = "done"
        STOPPED = "stopped"
        INTERRUPTED = "interrupted"
        FAILED = "failed"

    LIVE = [Status.QUEUED, Status.STREAMING]

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="replies")
    purpose = models.CharField(max_length=20, choices=Purpose)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.CALLED)
    # While true, nothing that could tell which model this is may reach a browser.
    concealed = models.BooleanField(default=False)
    stop_requested = models.BooleanField(default=False)
    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED)
    waiting_for = models.CharField(max_length=20, choices=Wait, blank=True)  # While it is queued.

    prompt = models.JSONField(null=True)  # Exactly what was asked; see prompt_store.
    text = models.TextField(blank=True)
    html = models.TextField(blank=True)
    html_version = models.SmallIntegerField(null=True)  # See `body`.
    reasoning = models.TextField(blank=True)
    tool_calls = models.JSONField(default=list)
    finish = models.CharField(max_length=12, blank=True)
    prompt_was_cut = models.BooleanField(default=False)  # Its server read only a part.
    # These three are for the owner alone.
    error = models.TextField(blank=True)
    error_kind = models.CharField(max_length=20, choices=ERROR_KINDS, blank=True)
    notices = models.JSONField(default=list)

    input_tokens = models.PositiveIntegerField(null=True)
    cached_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(null=True)
    cost_nanos = models.PositiveBigIntegerField(null=True)
    estimated = models.BooleanField(default=False)
    # See `Meter.timing`.
    first_token_ms = models.PositiveIntegerField(null=True)
    duration_ms = models.PositiveIntegerField(null=True)
    tokens_per_second = models.FloatField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ReplyQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "replies"
        indexes = [
            models.Index(fields=["connection", "status"], name="slots_in_use"),
            models.Index(fields=["run", "status"], name="replies_of_run_by_status"),
        ]

    def __str__(self) -> str:
        return f"Reply {self.pk}"

    @property
    def is_live(self) -> bool:
        return self.status in self.LIVE

    @property
    def was_cut(self) -> bool:
        """Its server read only part of the prompt, or its answer ended at the token limit."""
        return self.prompt_was_cut or self.finish == "length" or self.error_kind == Fault.PAST_HOLD

    @property
    def is_empty(self) -> bool:
        """The call went through, and the model wrote no answer."""
        return self.error_kind == Fault.EMPTY

    def copied_to(self, run: Run) -> "Reply":
        """Not saved. The cost and the speed stay with the reply that was called."""
        free = dict.fromkeys(["input_tokens", "cached_tokens", "output_tokens", "cost_nanos"], 0)
        untimed = dict.fromkeys(["first_token_ms", "duration_ms", "tokens_per_second"])
        origin = self.Origin.TYPED if self.is_human else self.Origin.COPIED
        return copy(self, run=run, origin=origin, estimated=False, **free, **untimed)

    def is_worse_than(self, other: "Reply") -> bool:
        """A whole answer beats a part of one, and a longer part beats a shorter one."""
        if self.is_whole or other.is_whole:
            return not self.is_whole
        return len(self.text.strip()) < len(other.text.strip())

    @property
    def is_whole(self) -> bool:
        is_done = self.status == self.Status.DONE and bool(self.text.strip())
        return is_done and not self.was_cut and self.finish != "refusal"

    @property
    def met_a_cap(self) -> bool:
        """Its error then names no model, and can be shown even while it is concealed."""
        return self.error_kind in (Reason.CREDITS, Reason.DAILY_CAP, Reason.MONTHLY_CAP)

    @property
    def dom_id(self) -> str:
        """Short, because every frame repeats it."""
        return self.id.hex[:10]

    @property
    def body(self) -> SafeString:
        """One that no worker rendered, or an older release did, is rendered for its next reader, and kept."""
        if not self.text or (self.html and self.html_version == rendering.VERSION):
            return mark_safe(self.html)
        html = self._rendered()
        if not self.is_live:
            self.html, self.html_version = html, rendering.VERSION
            with suppress(*DATABASE_AWAY), transaction.atomic():
                unchanged = Reply.objects.filter(pk=self.pk, text=self.text)
                unchanged.update(html=html, html_version=rendering.VERSION)
        return html

    def _rendered(self) -> SafeString:
        """Reasoning that was saved as text is folded, and stays in the text that others were sent."""
        thought, answer = part_opened(self.text)
        if not thought or not answer or self.is_live or self.origin == self.Origin.TYPED:
            return rendering.render(self.text)
        fold = '<details class="reasoning"><summary>Reasoning</summary><div dir="auto">{}</div></details>{}'
        return format_html(fold, thought.strip(), rendering.render(answer))


class PromptPart(models.Model):
    """A text of a prompt, or a stretch of its outline. Later prompts repeat them, so each is stored once."""

    room = models.ForeignKey(Room, models.CASCADE, related_name="prompt_parts")
    digest = models.CharField(max_length=16)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["room", "digest"], name="prompt_part_stored_once")]

    def __str__(self) -> str:
        return self.digest
