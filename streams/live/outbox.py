import time
from collections import deque

MAX_LAG_SECONDS = 60
MAX_UNACKNOWLEDGED_CHARACTERS = 16_000_000


class Outbox:
    """Numbers what a socket sends, and notices a browser that has stopped reading.

    Daphne has no backpressure: it would buffer for such a browser until memory ran out.
    """

    def __init__(self) -> None:
        self._number = 0
        self._unacknowledged: deque[tuple[int, float, int]] = deque()
        self._characters = 0

    def numbered(self, html: str) -> str:
        self._number += 1
        self._unacknowledged.append((self._number, time.monotonic(), len(html)))
        self._characters += len(html)
        return f"<!--{self._number}-->{html}"

    def acknowledge(self, number: int) -> None:
        while self._unacknowledged and self._unacknowledged[0][0] <= number:
            self._characters -= self._unacknowledged.popleft()[2]

    @property
    def is_stalled(self) -> bool:
        if not self._unacknowledged:
            return False
        lag = time.monotonic() - self._unacknowledged[0][1]
        return lag > MAX_LAG_SECONDS or self._characters > MAX_UNACKNOWLEDGED_CHARACTERS
