"""What is known about a model. None always means unknown."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum

from providers.allowances import Allowance
from providers.events import Usage

NANOS_PER_USD = 10**9
DEFAULT_MAX_TOKENS = 1024
DEFAULT_REASONING_MAX_TOKENS = 4096


def to_nanos(usd: Decimal) -> int:
    return math.ceil(usd * NANOS_PER_USD)


def to_usd(nanos: int) -> Decimal:
    return Decimal(nanos) / NANOS_PER_USD


def rate_in_words(dollars: Decimal) -> str:
    """A price for a million tokens: $3, $0.60, $0.075. Something never shows as nothing."""
    places = 2 if dollars >= 1 or not dollars else 2 - dollars.adjusted()
    whole, _, fraction = f"{dollars:,.{places}f}".partition(".")
    fraction = fraction.rstrip("0")
    return f"${whole}.{fraction:0<2}" if fraction else f"${whole}"


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens."""

    input: Decimal
    output: Decimal
    cached: Decimal | None = None
    cache_write: Decimal | None = None
    # A prompt of more than this many tokens puts the whole call on the other price.
    long_prompt: "tuple[int, Price] | None" = None

    @property
    def is_free(self) -> bool:
        return not (self.input or self.output)

    def cost(self, usage: Usage) -> int:
        """In nano-dollars, rounded up."""
        if self.long_prompt and usage.input_tokens > self.long_prompt[0]:
            return self.long_prompt[1].cost(usage)
        cached = min(usage.cached_tokens, usage.input_tokens)
        written = min(usage.cache_write_tokens, usage.input_tokens - cached)
        per_million = (
            (usage.input_tokens - cached - written) * self.input
            + cached * (self.input if self.cached is None else self.cached)
            + written * (self.input if self.cache_write is None else self.cache_write)
            + usage.output_tokens * self.output
        )
        return to_nanos(per_million / 1_000_000)

    def worst_case(self, input_tokens: int, output_tokens: int) -> int:
        """Writing to a cache can cost more than plain input."""
        plain = Usage(input_tokens, output_tokens)
        return max(self.cost(plain), self.cost(Usage(input_tokens, output_tokens, 0, input_tokens)))


FREE = Price(Decimal(0), Decimal(0))


class PriceSource(StrEnum):
    USER = "you entered it"
    LIST = "the provider lists it"
    VARIES = "the provider lists no fixed price"
    GENAI_PRICES = "from the genai-prices package"
    TABLE = "from Sparring's table of models"
    OWN_SERVER = "a keyless server that lists no price"


@dataclass(frozen=True)
class ModelFacts:
    id: str
    context_length: int | None = None
    max_output: int | None = None
    vision: bool | None = None
    tools: bool | None = None
    reasoning: bool | None = None
    price: Price | None = None
    price_source: PriceSource | None = None
    site_price: Price | None = None  # For a pooled model, what the site pays. Users never see it.
    schema: bool | None = None  # It can be held to a JSON Schema.
    temperature: bool | None = None
    adaptive_thinking: bool | None = None  # Anthropic's newer models take an effort, the older a budget.
    allowance: Allowance | None = None

    def over(self, weaker: "ModelFacts") -> "ModelFacts":
        """These facts, with their gaps filled from a less trusted source."""
        return replace(weaker, **{name: value for name, value in vars(self).items() if value is not None})

    @property
    def default_max_tokens(self) -> int:
        wanted = DEFAULT_REASONING_MAX_TOKENS if self.reasoning else DEFAULT_MAX_TOKENS
        return min(wanted, self.max_output or wanted)
