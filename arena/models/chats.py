import uuid

from django.conf import settings
from django.db import models
from django.db.models import Max, Q
from django.urls import reverse

from accounts.models import User
from common.versions import version_of
from files.models import File
from providers.models import UsesModel
from providers.prompts import EFFORTS
from streams.models import Reply, Room

MAX_MEMORY_CHARACTERS = 20_000


class Profile(models.Model):
    """What a user brings to every chat."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    memory = models.TextField(blank=True)
    system_prompt = models.TextField(blank=True)  # Each new chat starts with a copy.
    use_notes = models.BooleanField(default=False)  # As the switch was last set, for new chats.

    def __str__(self) -> str:
        return f"Profile of {self.user_id}"

    @classmethod
    def of(cls, user: User) -> "Profile":
        """Unsaved if the user has set nothing yet."""
        return cls.objects.filter(user=user).first() or cls(user=user)


class Overrides(models.Model):
    """What a chat sets in its requests, and how one column's may differ from the others'."""

    temperature = models.FloatField(null=True, blank=True)
    effort = models.CharField(max_length=10, choices=EFFORTS, blank=True)
    system_prompt = models.TextField(blank=True)

    class Meta:
        abstract = True

    @property
    def overrides(self) -> dict[str, float | str | None]:
        """Those that are set."""
        every = {"temperature": self.temperature, "effort": self.effort, "system_prompt": self.system_prompt}
        return {name: value for name, value in every.items() if value not in (None, "")}


class Chat(UsesModel, Overrides):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="chats")
    room = models.OneToOneField(Room, models.CASCADE, related_name="chat")
    title = models.CharField(max_length=100, blank=True)
    use_notes = models.BooleanField(default=False)
    max_tokens = models.PositiveIntegerField(null=True, blank=True)  # Read at each call, a retry's too.
    use_agent = models.BooleanField(default=False)
    draft = models.TextField(blank=True)  # What was typed when a send was refused.
    blind = models.BooleanField(default=False)  # Whether the next comparison will be.
    threads = models.BooleanField(default=False)  # Whether the next prompt in the arena is a follow-up.
    branched_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    branched_at = models.PositiveIntegerField(null=True)  # The number of that chat's exchange.
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        indexes = [models.Index(fields=["owner", "-updated_at"], name="chats_latest_first")]

    def __str__(self) -> str:
        return self.title or "New chat"

    def get_absolute_url(self) -> str:
        return reverse("arena:chat", args=[self.pk])

    @property
    def original_url(self) -> str:
        """The message that it was branched from, unless that chat has been deleted."""
        if not (self.branched_from_id and self.branched_at):
            return ""
        return Exchange(chat_id=self.branched_from_id, number=self.branched_at).get_absolute_url()

    @property
    def settings_version(self) -> str:
        return version_of(self.title, self.overrides, self.max_tokens)

    @property
    def arena_version(self) -> str:
        return version_of(self.line_up, self.threads)

    @property
    def line_up(self) -> str:
        """Equal for equal models and settings in the arena. It names none of them."""
        # By the connection's id, since its name may change.
        columns = ((each.connection_id, each.model_id, each.own_settings) for each in self.contenders.all())
        return version_of(self.blind, *columns)

    @property
    def file_count(self) -> int:
        return self.held_files.filter(is_sent=True).count()

    def next_number(self) -> int:
        return (self.exchanges.aggregate(last=Max("number"))["last"] or 0) + 1


class Attachment(models.Model):
    """An image, as re-encoded. It is kept here because web and worker processes share no disk."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    chat = models.ForeignKey(Chat, models.CASCADE, related_name="attachments")
    name = models.CharField(max_length=255)
    media_type = models.CharField(max_length=20)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    digest = models.CharField(max_length=16, default="")  # What the outlines of prompts call it.
    data = models.BinaryField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("arena:image", args=[self.chat_id, self.pk])


class HeldFile(models.Model):
    """A file that goes with each of a chat's prompts, or that waits in its composer after a refused send."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="held_files")
    file = models.ForeignKey(File, models.RESTRICT, related_name="+")
    is_sent = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["chat", "file"], name="file_held_once")]

    def __str__(self) -> str:
        return f"File {self.file_id}"


class Question(Overrides):
    """What the user sent, with a copy of all that went along, so that every column and retry is equal."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="questions")
    text = models.TextField()
    memory = models.TextField(blank=True)
    # Both are lists of {"id", "title", "text"}.
    notes = models.JSONField(default=list)
    passages = models.JSONField(default=list)
    images = models.ManyToManyField(Attachment, related_name="questions")
    # The files that came with it, and how much went of each that the chat held. See `chats.held_files`.
    files = models.JSONField(default=list)
    excerpts = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.text

    @property
    def file_ids(self) -> list[str]:
        return [file["id"] for file in self.files]

    @property
    def note_ids(self) -> list[uuid.UUID]:
        return [uuid.UUID(note["id"]) for note in self.notes]


class Exchange(models.Model):
    """A question and its answer. The conversation is made of the current ones, and of nothing else."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="exchanges")
    number = models.PositiveIntegerField()
    is_current = models.BooleanField(default=True)  # Regenerating or editing adds another with this number.
    question = models.OneToOneField(Question, models.CASCADE, related_name="exchange")
    answer = models.OneToOneField(Reply, models.CASCADE, related_name="exchange")
    use_agent = models.BooleanField(default=False)
    # Until its answer has ended: the version that comes back if this one does worse.
    fallback = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["number", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["chat", "number"], condition=Q(is_current=True), name="one_current_exchange"
            )
        ]

    def __str__(self) -> str:
        return f"Exchange {self.number}"

    def get_absolute_url(self) -> str:
        place = f"exchange-{self.number}"
        return reverse("arena:chat", args=[self.chat_id], query={"at": self.number}, fragment=place)

    @property
    def is_left_out(self) -> bool:
        """Of later requests. Unanswered, it would be answered then; declined, it might get them declined."""
        return self.answer.finish == "refusal" or not self.answer.text.strip()
