"""What has been said in a fight, and how much of it a model can be given."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from providers.calling.tokens import likely_tokens, most_tokens
from providers.facts import ModelFacts

OWNER = -1  # The seat of a question from the fight's owner.
FRAME_TOKENS = 20  # The label and quoting around a speech.
CUT = " […]"


@dataclass(frozen=True)
class Speech:
    round: int
    seat: int
    text: str

    @cached_property
    def quoted(self) -> str:
        return quote(self.text)

    @cached_property
    def tokens(self) -> int:
        return cautious_tokens(self.quoted) + FRAME_TOKENS


def quote(text: str) -> str:
    """Marks every line, however it was broken, so that none can pose as another speaker."""
    return "\n".join(f"> {line}" for line in text.strip().splitlines())


def cautious_tokens(text: str) -> int:
    """Enough for any usual tokenizer, without giving up a third of the context as `most_tokens` would."""
    return (likely_tokens(text) + most_tokens(text)) // 2


def clip(text: str, tokens: float) -> str:
    while (size := cautious_tokens(text)) > max(tokens, FRAME_TOKENS):
        kept = text.removesuffix(CUT)
        text = kept[: int(len(kept) * max(tokens, FRAME_TOKENS) / size * 0.9)] + CUT
    return text


def share_context(model: ModelFacts, max_tokens: int) -> tuple[int, float]:
    """The tokens that a model may write, and those left for its prompt."""
    max_tokens = min(max_tokens, model.max_output or max_tokens)
    if not model.context_length:
        return max_tokens, math.inf
    max_tokens = max(1, min(max_tokens, model.context_length // 2))
    return max_tokens, model.context_length - max_tokens


def fit(speeches: Sequence[Speech], room: float, extra: dict[int, int], keep_from: int) -> list[Speech]:
    """Keeps each speaker's opening, every round from `keep_from`, and the latest rounds that have room.

    `extra` is what a seat's speech costs beyond itself. Rounds go a quarter of the room at a time, so that
    the prompt begins in the same way for several turns and a provider's cache still applies.
    """

    def size(speech: Speech) -> int:
        return speech.tokens + extra.get(speech.seat, 0)

    excess = sum(map(size, speeches)) - room
    if excess <= 0:
        return list(speeches)
    openings = {speech.seat: speech for speech in reversed(speeches) if speech.seat != OWNER}
    middle: Counter[int] = Counter()
    for speech in speeches:
        if speech.round < keep_from and speech is not openings.get(speech.seat):
            middle[speech.round] += size(speech)
    step = max(room // 4, 1)
    to_drop, last_dropped = math.ceil(excess / step) * step, 0
    for number, tokens in middle.items():
        if to_drop > 0:
            to_drop, last_dropped = to_drop - tokens, number
    kept = [each for each in speeches if each.round > last_dropped or each is openings.get(each.seat)]
    if sum(map(size, kept)) <= room:
        return kept
    share = (room - sum(extra.get(speech.seat, 0) for speech in kept)) / max(len(kept), 1) - 2 * FRAME_TOKENS
    return [replace(speech, text=clip(speech.text, share)) for speech in kept]
