"""Who is looking, and what they may see. Pages, sockets and exports all go by this."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.utils.safestring import SafeString

from providers.calling import retries
from providers.dialects.think_tags import part_opened
from providers.errors import PLAIN_WORDS, Failure
from providers.events import Waiting
from providers.models import UsesModel
from streams.figures import reply_figures
from streams.markdown import rendering
from streams.models import Reply
from streams.reasons import NO_VISION, Fault

OUTAGES = (Failure.RATE_LIMITED, Failure.OVERLOADED, Failure.UNREACHABLE, Failure.TIMED_OUT, Failure.CUT_OFF)
# Failures that any model can meet on any connection, in words that hold nothing of what its provider said.
COMMON_FAILURES: dict[str, str] = {
    kind: PLAIN_WORDS[kind] for kind in (*OUTAGES, Failure.TOO_LONG, Failure.BAD_REQUEST)
}
BLIND_REASONS = COMMON_FAILURES | {Fault.EMPTY: "The model returned no text."}
CONTESTANTS = {Reply.Purpose.SPEECH, Reply.Purpose.COLUMN, Reply.Purpose.SET_ANSWER}
ANSWERS = {Reply.Purpose.ANSWER, Reply.Purpose.MERGE}  # In a chat, whose link may be blind.

FINISH_NOTES = {
    "length": "It reached its token limit here.",
    "refusal": "The model or its provider declined to go on.",
}


@dataclass(frozen=True)
class Viewer:
    """It holds rights and no identity, so equal viewers can share one rendering of a page."""

    is_owner: bool = False
    is_blind: bool = False  # Nothing may tell them which model is which, or how a fight was judged.
    hides_reasoning: bool = False  # Models think aloud about documents that this viewer may not read.
    by_link: bool = False  # They came by a private link: they only read, and not what a model was told.

    @classmethod
    def of(cls, user: Any, owner_id: UUID) -> "Viewer":
        return cls(is_owner=user.pk == owner_id)

    def blinded(self, when: bool = True) -> "Viewer":
        return replace(self, is_blind=self.is_blind or when)

    def facing(self, replies: Iterable[Reply]) -> "Viewer":
        """Blind to all of them while one is concealed, since the others' names would give it away."""
        return self.blinded(any(reply.concealed for reply in replies))

    def model_name(self, row: UsesModel) -> str | None:
        """A connection's name, and a path or an account in a model's id, are the owner's business."""
        if self.is_blind:
            return None
        return row.model if self.is_owner else row.public_model

    @property
    def is_blind_reader(self) -> bool:
        """They read what the contestants wrote. Whatever else a model wrote may be a judgement."""
        return self.is_blind and not self.is_owner

    @property
    def reads_reasoning(self) -> bool:
        """It may tell which model this is, or repeat a system prompt or a note."""
        return not (self.is_blind or self.by_link or self.hides_reasoning)

    @property
    def streams_only_text(self) -> bool:
        return self.is_blind_reader or self.by_link

    def may_know_of(self, waiting: Waiting) -> bool:
        """Any provider can be busy. A download or a key to fetch would tell which connection it is."""
        return not self.is_blind or waiting.message.startswith(tuple(retries.REASONS.values()))

    def see(self, reply: Reply) -> "SeenReply":
        return SeenReply(reply, self.facing([reply]))


OWNER, SPECTATOR, LINK_VISITOR = Viewer(is_owner=True), Viewer(), Viewer(by_link=True)


@dataclass(frozen=True)
class Measures:
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_nanos: int | None = None
    estimated: bool | None = None
    first_token_ms: int | None = None
    duration_ms: int | None = None
    tokens_per_second: float | None = None


class SeenReply:
    """As much of a reply as one viewer may see. What is withheld is empty, or is not here at all."""

    def __init__(self, reply: Reply, viewer: Viewer) -> None:
        self._reply, self._viewer = reply, viewer
        readable = CONTESTANTS | ANSWERS if viewer.by_link else CONTESTANTS
        self.is_withheld = viewer.is_blind_reader and reply.purpose not in readable
        self.pk, self.dom_id, self.text = reply.pk, reply.dom_id, "" if self.is_withheld else reply.text
        self._has_thought = False
        if viewer.by_link and reply.origin != Reply.Origin.TYPED:
            thought, answer = part_opened(self.text)  # Some reasoning was saved as text.
            self._has_thought, self.text = bool(thought), answer if thought else self.text
        self.status, self.status_label, self.finish = reply.status, reply.get_status_display(), reply.finish
        self.is_live, self.has_error, self.is_blind = reply.is_live, bool(reply.error), viewer.is_blind
        self.model = viewer.model_name(reply)
        self.shows_details = viewer.is_owner and not viewer.is_blind  # Its prompt, notices and error.

    @property
    def body(self) -> SafeString:
        if self._has_thought:
            return rendering.render(self.text)
        return SafeString() if self.is_withheld else self._reply.body

    @property
    def reasoning(self) -> str:
        return self._reply.reasoning if self._viewer.reads_reasoning else ""

    @property
    def waiting_for(self) -> str:
        return "" if self.is_blind or self._viewer.by_link else self._reply.get_waiting_for_display()

    @property
    def error(self) -> str:
        reply = self._reply
        if not self._viewer.is_owner:
            return ""
        if self.shows_details or reply.met_a_cap or reply.error == NO_VISION:
            return reply.error
        return BLIND_REASONS.get(reply.error_kind, "")

    @property
    def was_let_down(self) -> bool:
        """By its provider, where another might have answered."""
        return self.shows_details and self._reply.error_kind in OUTAGES

    @property
    def finish_note(self) -> str:
        return FINISH_NOTES.get(self.finish, "") if self.status == Reply.Status.DONE else ""

    @property
    def remarks(self) -> list[str]:
        """All that a page says under it, for an export."""
        status = "" if self.status == Reply.Status.DONE else f"{self.status_label}. {self.error}".strip()
        return [each for each in [status, self.finish_note, *self.notices] if each]

    @property
    def notices(self) -> list[str]:
        return self._reply.notices if self.shows_details else []

    @property
    def has_prompt(self) -> bool:
        return self.shows_details and self._reply.prompt is not None

    @property
    def measures(self) -> Measures:
        shown = () if self.is_blind else vars(Measures())
        return Measures(**{name: getattr(self._reply, name) for name in shown})

    @property
    def figures(self) -> str:
        """The measures in one line, once it has ended."""
        measures = self.measures
        if self.is_live or not (measures.input_tokens or measures.output_tokens):
            return ""
        return reply_figures(
            measures.output_tokens or 0,
            measures.cost_nanos,
            measures.first_token_ms,
            measures.duration_ms if self.status == Reply.Status.DONE else None,
            measures.tokens_per_second,
            estimated=bool(measures.estimated),
        )
