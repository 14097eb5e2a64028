"""Chooses the speeches that a model with a short context is given."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from fights.record.speeches import FRAME_TOKENS, OWNER, Speech
from providers.calling.context import cautious_tokens, clip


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
    return [_clipped(speech, share) for speech in kept]


def _clipped(speech: Speech, tokens: float) -> Speech:
    """The report on its quotes keeps at least its first line, which has the counts."""
    check = speech.check if cautious_tokens(speech.check) <= tokens / 2 else speech.check.partition("\n")[0]
    return replace(speech, text=clip(speech.text, tokens - cautious_tokens(check)), check=check)
