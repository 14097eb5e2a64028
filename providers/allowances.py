"""A limit on an answer's tokens that a provider has named in refusing a call."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

FEWEST_USEFUL_TOKENS = 200
# Credit shrinks with each call, and a minute's tokens are shared with the calls before.
SHARE_USED = 0.9
LOWERED = "so max tokens was lowered"


class Bound(StrEnum):
    PLAN = "plan"  # On the prompt and the answer together.
    PLAN_OUTPUT = "plan_output"
    CREDIT = "credit"
    MODEL = "model"


REASONS = {
    Bound.PLAN: "Your plan at the provider allows {:,} tokens a minute, the prompt included",
    Bound.PLAN_OUTPUT: "Your plan at the provider allows {:,} output tokens a minute",
    Bound.CREDIT: "Your credit at the provider covers {:,} tokens",
    Bound.MODEL: "The provider lets this model write {:,} tokens",
}


@dataclass(frozen=True)
class Allowance:
    bound: Bound
    tokens: int
    requested: int = 0  # As the provider counted the call that it refused, if it said.

    @property
    def lifetime(self) -> timedelta:
        """Credit gets topped up, and plans get changed."""
        return timedelta(minutes=10) if self.bound == Bound.CREDIT else timedelta(hours=24)

    def lowered(self, max_tokens: int, likely_prompt_tokens: int) -> int | None:
        """What to ask for in place of `max_tokens`. None unless that is less, and still of use."""
        room = self.tokens
        if self.bound == Bound.PLAN:
            room -= self.requested - max_tokens if self.requested > max_tokens else likely_prompt_tokens
        if room >= max_tokens and self.requested:
            room = max_tokens - (self.requested - self.tokens)
        if not FEWEST_USEFUL_TOKENS <= room < max_tokens:
            return None
        return room if self.bound == Bound.MODEL else int(room * SHARE_USED)

    def notice(self, max_tokens: int, *, is_pooled: bool) -> str:
        """The operator's plan and credit are not for users to see."""
        if is_pooled:
            return f"The provider allows only a shorter answer just now, {LOWERED}."
        return f"{REASONS[self.bound].format(self.tokens)}, {LOWERED} to {max_tokens:,}."
