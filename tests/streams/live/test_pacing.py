import asyncio
from uuid import uuid4

from streams.live import messaging, pacing


def test_frames_are_fewer_under_load_but_never_stop():
    pace = pacing.Pace()
    assert [pace.pause(rooms) for rooms in (1, 12, 10_000)] == [0.004, 0.04, 0.25]
    assert [pacing.render_seconds(streams) for streams in (4, 48, 10_000)] == [0.25, 1.2, 3]

    pace.hear_of_crowd(500)
    pace.hear_of_crowd(100)

    assert pace.pause(1) == 0.4


def test_a_crowd_is_reported_once_for_all_its_sockets(monkeypatch):
    room, sent = uuid4(), []

    async def send(group, message):
        sent.append(message["size"])

    monkeypatch.setattr(messaging, "send", send)
    monkeypatch.setattr(pacing, "REPORT_SECONDS", 1)
    monkeypatch.setattr(pacing.time, "monotonic", lambda: 100.0)
    for _ in range(100):
        pacing.viewers[room] += 1
        asyncio.run(pacing.report_crowd(room))
    for _ in range(100):
        pacing.viewer_left(room)

    assert sent == [pacing.CROWD]
    assert room not in pacing.viewers
