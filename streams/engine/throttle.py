"""Keeps a run that tops up from asking faster than a provider allows."""

from collections.abc import Collection

from providers.errors import Failure
from streams.backlog import ModelKey, key_of
from streams.engine.calls import COMPLETE, Call


class Throttle:
    """A model gets no new calls while one of its own waits out a rate limit.

    It then goes on with half as many at once, and gains one for each round that meets no limit.
    """

    def __init__(self) -> None:
        self._windows: dict[ModelKey, float] = {}
        self._answered_for: set[Call] = set()  # In flight at the last halving, so they cause no other.

    def allowed(self, in_flight: Collection[Call]) -> dict[ModelKey, int]:
        """How many replies may be live, for each model that has met a limit."""
        limited = [call for call in in_flight if _met_a_limit(call) and not call.meter.first_token_at]
        for call in limited:
            self._halve(call, in_flight)
        windows = {key: int(window) for key, window in self._windows.items()}
        return windows | {key_of(call.reply): 0 for call in limited}

    def note_ended(self, call: Call, in_flight: Collection[Call]) -> None:
        """`in_flight` still holds the call."""
        key = key_of(call.reply)
        if _met_a_limit(call):
            self._halve(call, in_flight)
        elif call.ending is COMPLETE and key in self._windows:
            self._windows[key] += 1 / self._windows[key]
        self._answered_for.discard(call)

    def _halve(self, limited: Call, in_flight: Collection[Call]) -> None:
        if limited not in self._answered_for:
            key = key_of(limited.reply)
            same = [call for call in in_flight if key_of(call.reply) == key]
            self._windows[key] = max(1, len(same) / 2)
            self._answered_for.update(same)


def _met_a_limit(call: Call) -> bool:
    return any(request.error_kind == Failure.RATE_LIMITED for request in call.refused)
