"""What a call has produced so far, and what that costs."""

import math
import time
from dataclasses import dataclass, replace

from providers.calling.tokens import likely_tokens, most_tokens
from providers.events import Usage
from providers.facts import ModelFacts, Price, to_nanos
from streams.money.streamed_text import StreamedText

HIDDEN_TOKENS_PER_SECOND = 200  # On the high side, since it guards a budget.
MAX_COUNT = 2**31 - 1  # What the database holds, whatever a provider claims.
MAX_COST_NANOS = 10**15
# With less than this, a rate would measure the network's jitter.
FEWEST_TIMED_TOKENS = 20
SHORTEST_TIMED_SECONDS = 0.2


@dataclass(frozen=True)
class Cost:
    nanos: int | None  # At the user's price. None when that is unknown.
    site_nanos: int = 0  # At the price that the site pays, for a pooled model.

    @classmethod
    def at_worst(cls, model: ModelFacts, input_tokens: int, output_tokens: int) -> "Cost":
        return cls(
            model.price.worst_case(input_tokens, output_tokens) if model.price else None,
            model.site_price.worst_case(input_tokens, output_tokens) if model.site_price else 0,
        )


@dataclass(frozen=True)
class Bill:
    usage: Usage
    cost_nanos: int | None
    estimated: bool
    site_nanos: int = 0

    @property
    def cost(self) -> Cost:
        return Cost(self.cost_nanos, self.site_nanos)


@dataclass(frozen=True)
class Timing:
    first_token_ms: int | None
    duration_ms: int
    tokens_per_second: float | None


class Meter:
    def __init__(
        self, model: ModelFacts, input_tokens: int, held_nanos: int | None, site_held_nanos: int = 0
    ) -> None:
        self.model = model
        self.input_tokens = input_tokens
        self.held_nanos = held_nanos
        self.site_held_nanos = site_held_nanos
        self.text = StreamedText()
        self.reasoning = StreamedText()
        self.tool_arguments = StreamedText()
        self.usage: Usage | None = None
        self.billable = False  # Whether a request may have reached the provider and been taken up.
        self.started_at = time.monotonic()  # Of the latest request.
        self.first_asked_at: float | None = None
        self.first_token_at: float | None = None
        self._last_token_at = 0.0
        self._timed_characters = 0
        self._affordable_tokens = self._affordable()

    def start(self) -> None:
        self.billable = True
        self.started_at = time.monotonic()
        self.first_asked_at = self.first_asked_at or self.started_at

    def restart_clock(self) -> None:
        self.started_at = self.first_asked_at = time.monotonic()

    def time_piece(self, piece: str, now: float) -> None:
        """How long the first piece took to write is unknown, so it only starts the clock for the rate."""
        if self.first_token_at is not None:
            self._last_token_at = now
            self._timed_characters += len(piece)
        elif piece.strip():
            self.first_token_at = now

    def timing(self, now: float) -> Timing:
        """From the first request: the provider's refusals count, and waiting for our slots does not."""
        began, first = self.first_asked_at or self.started_at, self.first_token_at
        if first is None:
            return Timing(None, _ms(now - began), None)
        return Timing(_ms(first - began), _ms(now - began), self._rate(self._last_token_at - first))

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

    def bill(self, *, complete: bool, ended_at: float) -> Bill:
        """`complete` says that the stream reached its end, so that its last usage is final."""
        if not self.billable:
            return Bill(Usage(0, 0), 0, estimated=False)
        price, site_price, reported = self.model.price, self.model.site_price, self.usage
        if (
            reported
            and (complete or reported.cost_usd is not None)
            and reported.input_tokens + reported.output_tokens
        ):
            if site_price is None:
                return Bill(reported, _billed(reported, price), estimated=False)
            # Users pay the operator's price, whatever the provider reports.
            cost = _billed(replace(reported, cost_usd=None), price)
            return Bill(reported, cost, estimated=False, site_nanos=_billed(reported, site_price) or 0)
        usage = likely = self.estimate()
        if price is None or self.held_nanos is None:
            return Bill(usage, None, estimated=True)
        if self._may_hide_reasoning:
            written = self._tokens_seen() + self._tokens_hidden(ended_at)
            likely = replace(usage, output_tokens=max(written, usage.output_tokens))
        site_nanos = self._guess(likely, site_price, self.site_held_nanos) if site_price else 0
        return Bill(usage, self._guess(likely, price, self.held_nanos), estimated=True, site_nanos=site_nanos)

    def _guess(self, usage: Usage, price: Price, held_nanos: int) -> int:
        # A running total from the provider is a fact, and may pass the hold where a guess may not.
        floor = min(price.cost(self.usage), MAX_COST_NANOS) if self.usage else 0
        return max(min(price.cost(usage), held_nanos), floor)

    @property
    def _may_hide_reasoning(self) -> bool:
        return bool(self.model.reasoning) and not self.reasoning.length

    def _tokens_seen(self) -> int:
        transcripts = [self.text, self.reasoning, self.tool_arguments]
        return sum(max(likely_tokens(str(each)), each.words) for each in transcripts)

    def _rate(self, seconds: float) -> float | None:
        if seconds < SHORTEST_TIMED_SECONDS:
            return None
        written = f"{self.reasoning}{self.text}{self.tool_arguments}"
        tokens, reported = self._tokens_seen(), self.usage.output_tokens if self.usage else 0
        # The provider's count is better, unless it is behind or holds reasoning that was never streamed.
        most = tokens if self._may_hide_reasoning else most_tokens(written)
        if self.text.words + self.reasoning.words <= reported <= most:
            tokens = reported
        timed = tokens * min(1, self._timed_characters / max(1, len(written)))
        return round(timed / seconds, 1) if timed >= FEWEST_TIMED_TOKENS else None

    def _tokens_hidden(self, ended_at: float) -> int:
        """What a fast model could have written in the silence before its answer, or before it was cut."""
        silence = (self.first_token_at or ended_at) - self.started_at
        return math.ceil(max(silence, 0) * HIDDEN_TOKENS_PER_SECOND)

    def _affordable(self) -> int | None:
        holds = [(self.model.price, self.held_nanos), (self.model.site_price, self.site_held_nanos)]
        return min(
            (
                int((held - price.cost(Usage(self.input_tokens, 0))) / (price.output * 1000))
                for price, held in holds
                if held and price and price.output
            ),
            default=None,
        )


def _ms(seconds: float) -> int:
    return max(0, round(seconds * 1000))


def _billed(usage: Usage, price: Price | None) -> int | None:
    """The provider's own figure, or else the price's."""
    if usage.cost_usd is not None:
        return min(to_nanos(usage.cost_usd), MAX_COST_NANOS)
    return min(price.cost(usage), MAX_COST_NANOS) if price else None
