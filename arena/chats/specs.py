from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal
from uuid import UUID

from arena.comparisons.specs import CheckSpec, check_samples
from arena.limits import (
    MAX_FILES,
    MAX_IMAGES,
    MAX_NOTES,
    MAX_PROMPT_CHARACTERS,
    MAX_SYSTEM_CHARACTERS,
    MAX_TITLE,
)
from arena.models import Attachment
from common.specs import Checks
from providers.catalogue.choices import Choice
from providers.prompts import MAX_REPLY_TOKENS, check_tuning
from streams.limits import check_budget

NO_PROMPT = "Type a prompt."
TOO_MANY_IMAGES = f"Send at most {MAX_IMAGES} images with a prompt."
TOO_MANY_FILES = f"A chat holds at most {MAX_FILES} files. Remove some, or send them in one zip."


@dataclass(frozen=True)
class SettingsSpec:
    """None leaves a setting as it is."""

    title: str | None = None
    model: Choice | None = None
    system_prompt: str | None = None
    temperature: Decimal | Literal[""] | None = None  # Empty is the model's default, as for effort.
    effort: str | None = None
    max_tokens: int | Literal[""] | None = None
    use_notes: bool | None = None
    use_agent: bool | None = None
    is_remembered: bool = True  # Whether the owner's new chats take their Notes switch from this.

    def __post_init__(self) -> None:
        with Checks() as checks:
            checks.text("title", self.title or "", MAX_TITLE)
            checks.text("system_prompt", self.system_prompt or "", MAX_SYSTEM_CHARACTERS)
            check_tuning(checks, "", self.temperature or None, self.effort or "")
            if self.max_tokens != "":
                checks.number("max_tokens", self.max_tokens, 1, MAX_REPLY_TOKENS)

    @property
    def plain_changes(self) -> dict[str, Any]:
        """To the chat's own fields, but for the model."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        changes = {name: value for name, value in given.items() if name not in ("model", "is_remembered")}
        if self.temperature is not None:
            changes["temperature"] = None if self.temperature == "" else float(self.temperature)
        if self.max_tokens == "":
            changes["max_tokens"] = None
        return changes


@dataclass(frozen=True)
class Review:
    """The ids of the passages that the user was shown before sending."""

    ticked: frozenset[int] = frozenset()
    declined: frozenset[int] = frozenset()


@dataclass(frozen=True)
class MessageSpec:
    prompt: str
    images: Sequence[Attachment] = ()  # Not saved yet.
    kept: Sequence[UUID] = ()  # Images that the chat has already, from a send that was refused.
    stored: Sequence[UUID] = ()  # Files, as `files.store` has them.
    notes: Sequence[UUID] = ()
    review: Review | None = None  # With none, as from a script, whatever the search finds goes.
    samples: int = 1  # Of each column. This and the check are for the arena.
    check: CheckSpec = field(default_factory=CheckSpec)
    budget_usd: Decimal | None = None  # For all its answers. With none, the hard limit holds.

    def __post_init__(self) -> None:
        with Checks() as checks:
            if not self.prompt.strip():
                checks.fail("prompt", "required", NO_PROMPT)
            checks.text("prompt", self.prompt, MAX_PROMPT_CHARACTERS)
            check_samples(checks, self.samples)
            check_budget(checks, self.budget_usd)
            if len(self.images) + len(set(self.kept)) > MAX_IMAGES:
                checks.fail("images", "too_many_images", TOO_MANY_IMAGES)
            if len(set(self.stored)) > MAX_FILES:
                checks.fail("files", "too_many_files", TOO_MANY_FILES)
            if len(set(self.notes)) > MAX_NOTES:
                checks.fail("notes", "too_many_notes", f"Attach at most {MAX_NOTES} notes.")
