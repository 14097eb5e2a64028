"""How often a run sends frames. A frame costs the same however little it holds, so load makes them fewer."""

import time
from collections import Counter
from uuid import UUID

from streams.live import messaging
from streams.markdown.streaming import RENDER_SECONDS

QUICKEST_SECONDS = 0.004
FRAMES_A_SECOND = 300  # For all of a worker's rooms: each of twelve gets a frame every 40 ms.
VIEWERS_PER_SECOND_OF_PAUSE = 1250  # A room of 500 gets one every 400 ms.
RENDERS_A_SECOND = 40  # Of open blocks, for all of a worker's streams. In between, text is only typed.
SLOWEST_RENDER_SECONDS = 3
SLOWEST_FOR_ROOMS, SLOWEST_FOR_VIEWERS = 0.25, 1
CROWD = 6  # Fewer viewers than this slow nothing down.
REPORT_SECONDS = 2

viewers: Counter[UUID] = Counter()  # This web process's, by room.
_reported_at: dict[UUID, float] = {}


class Pace:
    def __init__(self) -> None:
        self._crowd = 0
        self._crowd_until = 0.0

    def hear_of_crowd(self, size: int) -> None:
        """Each web process reports its own, and the largest counts."""
        now = time.monotonic()
        if size >= self._crowd or now > self._crowd_until:
            self._crowd, self._crowd_until = size, now + 3 * REPORT_SECONDS

    def pause(self, streaming_rooms: int) -> float:
        """After a frame. A token that comes later than this goes out at once."""
        crowd = self._crowd if time.monotonic() < self._crowd_until else 0
        return max(
            QUICKEST_SECONDS,
            min(streaming_rooms / FRAMES_A_SECOND, SLOWEST_FOR_ROOMS),
            min(crowd / VIEWERS_PER_SECOND_OF_PAUSE, SLOWEST_FOR_VIEWERS),
        )


def render_seconds(streams: int) -> float:
    return max(RENDER_SECONDS, min(streams / RENDERS_A_SECOND, SLOWEST_RENDER_SECONDS))


async def report_crowd(room_id: UUID) -> None:
    now = time.monotonic()
    if viewers[room_id] >= CROWD and now - _reported_at.get(room_id, 0) > REPORT_SECONDS:
        _reported_at[room_id] = now
        await messaging.send(messaging.holder_of(room_id), {"type": "crowd", "size": viewers[room_id]})


def viewer_left(room_id: UUID) -> None:
    viewers[room_id] -= 1
    if not viewers[room_id]:
        del viewers[room_id]
        _reported_at.pop(room_id, None)
