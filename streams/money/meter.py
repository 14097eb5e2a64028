"""What a call has produced so far, and what that costs."""

import math
import time
from dataclasses import dataclass, replace

from providers.calling.tokens import likely_tokens
from providers.events import Usage
from providers.facts import ModelFacts, to_nanos
from streams.money.streamed_text import StreamedText

HIDDEN_TOKENS_PER_SECOND = 200  # On the high side, since it guards a budget.
MAX_COUNT = 2**31 - 1  # What the database holds, whatever a provider claims.
MAX_COST_NANOS = 10**15


@dataclass(frozen=True)
class Bill:
    usage: Usage
    cost_nanos: int | None
    estimated: bool


class Meter:
    def __init__(self, model: ModelFacts, input_tokens: int, held_nanos: int | None) -> None:
        self.model = model
        self.input_tokens = input_tokens
        self.held_nanos = held_nanos
        self.text = StreamedText()
        self.reasoning = StreamedText()
        self.tool_arguments = StreamedText()
        self.usage: Usage | None = None
        self.billable = False  # Whether a request may have reached the provider and been taken up.
        self.started_at = time.monotonic()
        self.first_token_at: float | None = None
        self._affordable_tokens = self._affordable()

    def start(self) -> None:
        self.billable = True
        self.started_at = time.monotonic()

    @property
    def past_hold(self) -> bool:
        """True once the output has surely cost more than was held. Some vendors ignore the output limit."""
        if self._affordable_tokens is None:
            return False
        seen = self.text.fewest_tokens + self.reasoning.fewest_tokens
        return max(seen, self.usage.output_tokens if self.usage else 0) > self._affordable_tokens

    def estimate(self) -> Usage:
        output_tokens = self._tokens_seen()
        if self.usage is None:
            return Usage(self.input_tokens, output_tokens)
        return Usage(
            self.usage.input_tokens or self.input_tokens,
            max(self.usage.output_tokens, output_tokens),
            self.usage.cached_tokens,
            self.usage.cache_write_tokens,
        )

    def bill(self, *, complete: bool) -> Bill:
        """`complete` says that the stream reached its end, so that its last usage is final."""
        if not self.billable:
            return Bill(Usage(0, 0), 0, estimated=False)
        price, reported = self.model.price, self.usage
        if (
            reported
            and (complete or reported.cost_usd is not None)
            and reported.input_tokens + reported.output_tokens
        ):
            if reported.cost_usd is not None:
                return Bill(reported, min(to_nanos(reported.cost_usd), MAX_COST_NANOS), estimated=False)
            return Bill(
                reported, min(price.cost(reported), MAX_COST_NANOS) if price else None, estimated=False
            )
        usage = self.estimate()
        if price is None or self.held_nanos is None:
            return Bill(usage, None, estimated=True)
        cost = self.held_nanos
        if not self._may_hide_reasoning:
            cost = min(price.cost(usage), cost)
        elif self.text.length or self.tool_arguments.length:
            output_tokens = max(self._tokens_seen() + self._tokens_hidden(), usage.output_tokens)
            cost = min(price.cost(replace(usage, output_tokens=output_tokens)), cost)
        # A running total from the provider is a fact, and may pass the hold where a guess may not.
        floor = min(price.cost(reported), MAX_COST_NANOS) if reported else 0
        return Bill(usage, max(cost, floor), estimated=True)

    @property
    def _may_hide_reasoning(self) -> bool:
        return bool(self.model.reasoning) and not self.reasoning.length

    def _tokens_seen(self) -> int:
        transcripts = [self.text, self.reasoning, self.tool_arguments]
        return sum(max(likely_tokens(str(each)), each.words) for each in transcripts)

    def _tokens_hidden(self) -> int:
        """What a fast model could have written in the silence before its answer."""
        silence = (self.first_token_at or time.monotonic()) - self.started_at
        return math.ceil(max(silence, 0) * HIDDEN_TOKENS_PER_SECOND)

    def _affordable(self) -> int | None:
        price = self.model.price
        if not self.held_nanos or price is None or not price.output:
            return None
        for_output = self.held_nanos - price.cost(Usage(self.input_tokens, 0))
        return int(for_output / (price.output * 1000))
