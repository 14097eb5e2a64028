import re
import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Max, Q, Sum
from django.urls import reverse

from fights.lengths import BRIEF, LENGTHS, NORMAL, Length
from fights.limits import MAX_ROUNDS
from fights.modes import MODES, Mode
from providers.facts import ModelFacts
from providers.models import UsesModel
from providers.vendors import BUILTIN, HUMAN
from streams.models import Room, Run
from streams.viewers import Viewer

PUBLIC = Q(published_at__isnull=False, hidden_at=None)
TELLS_OF_A_PERSON = re.compile(r"(?i)\b(me|my|myself|i|you|your|yourself|self|human|person|owner|user)\b")


class FightQuerySet(models.QuerySet["Fight"]):
    def owned_by(self, user: Any) -> "FightQuerySet":
        return self.filter(owner=user)

    def public(self) -> "FightQuerySet":
        return self.filter(PUBLIC)

    def visible_to(self, user: Any) -> "FightQuerySet":
        return self.public() | self.owned_by(user) if user.is_authenticated else self.public()

    def known_to(self, viewer: Viewer) -> "FightQuerySet":
        """Which of a fight's rematches and branches its page may tell of. They give each other away."""
        if viewer.is_blind or viewer.by_link:
            return self.none()
        return self.all() if viewer.is_owner else self.public().filter(blind=False)


class Fight(models.Model):
    """Its status, its clock and its money are those of its run."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="fights")
    room = models.OneToOneField(Room, models.CASCADE, related_name="fight")
    run = models.OneToOneField(Run, models.CASCADE, related_name="fight")
    topic = models.TextField()
    mode = models.CharField(max_length=20)
    max_rounds = models.PositiveSmallIntegerField()  # In a tournament, of each match.
    length = models.CharField(max_length=10, default=NORMAL.slug)  # Of its speeches.
    criteria = models.TextField(blank=True)  # For its referee, and for a panel ordered with it.
    # The referee's. Null after a draw or an unscored verdict, and where there is no referee.
    winner = models.ForeignKey("Fighter", models.SET_NULL, null=True, related_name="+")
    rematch_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="rematches")
    branched_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="branches")
    branched_at_round = models.PositiveSmallIntegerField(null=True)  # It stays when that fight is deleted.
    created_at = models.DateTimeField(auto_now_add=True)
    published_at = models.DateTimeField(null=True)
    was_published_at = models.DateTimeField(null=True)  # Its place in the feed, kept while it is private.
    blind = models.BooleanField(default=False)  # Readers vote before they see the models and the result.
    hidden_at = models.DateTimeField(null=True)  # By a moderator.
    hidden_reason = models.TextField(blank=True)
    vote_count = models.PositiveIntegerField(default=0)  # Kept by fights.public.votes for the feed's order.

    objects = FightQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(max_rounds__range=(1, MAX_ROUNDS)), name="rounds_within_cap")
        ]
        indexes = [
            models.Index(fields=["-published_at"], condition=PUBLIC, name="newest_public"),
            models.Index(fields=["-vote_count", "-published_at"], condition=PUBLIC, name="top_public"),
        ]

    def __str__(self) -> str:
        return self.topic

    def get_absolute_url(self) -> str:
        return reverse("fights:detail", args=[self.pk])

    @property
    def is_new_branch(self) -> bool:
        """A branch that has not been resumed yet."""
        is_waiting = self.run.status == Run.Status.PAUSED and not self.run.started_at
        return bool(self.branched_at_round) and is_waiting

    @property
    def is_public(self) -> bool:
        return self.published_at is not None and self.hidden_at is None

    @property
    def rules(self) -> Mode:
        return MODES[self.mode]

    @property
    def spent_nanos(self) -> int:
        """Out of its budget, which what was ordered with it shares."""
        return self.run.spent_nanos + self.run.orders.aggregate(spent=Sum("spent_nanos", default=0))["spent"]

    def latest_round(self) -> int:
        return self.turns.aggregate(latest=Max("round"))["latest"] or 0

    def cast(self) -> list["Fighter | Referee"]:
        """Everyone who may still be called."""
        return [
            *self.fighters.filter(left_in_round=None).exclude(vendor=HUMAN),
            *Referee.objects.filter(fight=self, dismissed=False),
        ]


class Fighter(UsesModel):
    fight = models.ForeignKey(Fight, models.CASCADE, related_name="fighters")
    seat = models.PositiveSmallIntegerField()  # The place in the speaking order, from 0.
    name = models.CharField(max_length=40)
    position = models.TextField(blank=True)
    persona = models.TextField(blank=True)
    temperature = models.FloatField(null=True)
    effort = models.CharField(max_length=10, blank=True)
    max_tokens = models.PositiveIntegerField(null=True)  # Null follows what is known of its model.
    left_in_round = models.PositiveSmallIntegerField(null=True)  # When the fight went on without it.
    substituted = models.BooleanField(default=False)  # Another model spoke some of its turns.
    unsent_speech = models.TextField(blank=True)  # What a human has typed for this turn so far.

    class Meta:
        ordering = ["seat"]
        constraints = [
            models.UniqueConstraint(fields=["fight", "seat"], name="one_fighter_in_a_seat"),
            models.UniqueConstraint(fields=["fight", "name"], name="fighter_name_unique_in_fight"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def length(self) -> Length:
        """A built-in model only repeats itself in a longer speech."""
        return BRIEF if self.vendor == BUILTIN else LENGTHS[self.fight.length]

    def token_limit(self, model: ModelFacts) -> int:
        return self.max_tokens or self.length.token_limit(model)

    @property
    def stage_name(self) -> str:
        """What prompts call it, so that no model is told who is human."""
        is_telling = self.is_human and TELLS_OF_A_PERSON.search(self.name)
        return f"Debater {self.seat + 1}" if is_telling else self.name


class Referee(UsesModel):
    fight = models.OneToOneField(Fight, models.CASCADE, related_name="referee")
    dismissed = models.BooleanField(default=False)  # The fight went on without it.

    def __str__(self) -> str:
        return "The referee"
