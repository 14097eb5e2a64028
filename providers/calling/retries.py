"""Whether a failed attempt is made again, and after how long."""

import random
from dataclasses import dataclass, field

from providers.dialects.failures import LONGEST_WAIT_SECONDS
from providers.errors import Failure, ProviderError

SECOND = 1.0  # Tests shorten it.
# A limit is often counted by the minute, so it is waited out for longer than an overload.
BACKOFF_SECONDS = {Failure.RATE_LIMITED: [2, 4, 8, 16, 32], Failure.OVERLOADED: [1, 2, 4]}
MAX_LOWERINGS = 3
# Spectators read these, so they hold nothing that the provider said.
REASONS = {
    Failure.RATE_LIMITED: "The provider is limiting the rate",
    Failure.OVERLOADED: "The provider is busy",
}


@dataclass
class Retries:
    """One call's attempts so far. Only a rejected attempt is repeated, so at most one of them is billed."""

    waits: int = 0
    lowerings: int = 0
    without: set[str] = field(default_factory=set)

    def drop_parameter(self, error: ProviderError) -> bool:
        """True if the call should go again at once, without the parameter that the error names."""
        if not error.parameter or error.parameter in self.without:
            return False
        self.without.add(error.parameter)
        return True

    def lower_limit(self, error: ProviderError, max_tokens: int, likely_prompt_tokens: int) -> int | None:
        """The token limit with which the call should go again at once, if the error names one."""
        if not (error.rejected and error.allowance) or self.lowerings >= MAX_LOWERINGS:
            return None
        self.lowerings += 1
        return error.allowance.lowered(max_tokens, likely_prompt_tokens)

    def wait_after(self, error: ProviderError) -> float | None:
        """Seconds until the next attempt. None gives up."""
        schedule = BACKOFF_SECONDS.get(error.kind, [])
        if not error.rejected or self.waits >= len(schedule):
            return None
        if (error.retry_after or 0) > LONGEST_WAIT_SECONDS:
            error.detail = (
                f"It asks for a wait of {(error.retry_after or 0) / 60:,.0f} minutes. {error.detail}"
            )
            return None
        self.waits += 1
        # The spread keeps a round's fighters from all coming back in the same instant.
        return (error.retry_after or schedule[self.waits - 1]) + random.uniform(0, 0.5)
