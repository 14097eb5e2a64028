"""Makes text fit a model's context."""

import math

from providers.calling.tokens import likely_tokens, most_tokens
from providers.facts import ModelFacts

FEWEST_CLIPPED_TOKENS = 20
SUPPOSED_CONTEXT = 128_000  # Where a model's is unknown, for deciding whether a file goes whole.
CUT = " […]"


def quote(text: str) -> str:
    """Marks every line, however it was broken, so that none can pose as another speaker."""
    return "\n".join(f"> {line}" for line in text.strip().splitlines())


def cautious_tokens(text: str) -> int:
    """Enough for any usual tokenizer, without giving up a third of the context as `most_tokens` would."""
    return (likely_tokens(text) + most_tokens(text)) // 2


def clip(text: str, tokens: float) -> str:
    while (size := cautious_tokens(text)) > max(tokens, FEWEST_CLIPPED_TOKENS):
        kept = text.removesuffix(CUT)
        text = kept[: int(len(kept) * max(tokens, FEWEST_CLIPPED_TOKENS) / size * 0.9)] + CUT
    return text


def share_context(model: ModelFacts, max_tokens: int) -> tuple[int, float]:
    """The tokens that a model may write, and those left for its prompt."""
    max_tokens = min(max_tokens, model.max_output or max_tokens)
    if not model.context_length:
        return max_tokens, math.inf
    max_tokens = max(1, min(max_tokens, model.context_length // 2))
    return max_tokens, model.context_length - max_tokens
