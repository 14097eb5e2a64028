import asyncio
import math
from contextlib import suppress
from types import SimpleNamespace
from uuid import uuid4

from streams.live import frames, messaging


def test_a_publisher_ends_even_if_a_send_swallows_its_cancellation(monkeypatch):
    sending = asyncio.Event()

    async def send(group, message):
        if not sending.is_set():
            sending.set()
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()

    async def publish():
        async with asyncio.timeout(30), frames.Publisher(uuid4(), on_nudge=print) as publisher:
            publisher.rows_changed()
            await sending.wait()
        return [task.done() for task in publisher.tasks]

    monkeypatch.setattr(messaging, "send", send)

    assert asyncio.run(publish()) == [True, True]


def test_a_reply_that_cannot_be_shown_does_not_stop_the_others(monkeypatch):
    sent = asyncio.Queue()

    async def publish():
        async with asyncio.timeout(30), frames.Publisher(uuid4(), on_nudge=print) as publisher:
            publisher.replies = {
                "broken": SimpleNamespace(id="broken"),
                "sound": SimpleNamespace(id="sound", news=lambda render_seconds: "words"),
            }
            publisher.news(urgent=True)
            return await sent.get()

    monkeypatch.setattr(messaging, "send", lambda group, message: sent.put(message))

    assert asyncio.run(publish())["html"] == "words"


def test_after_a_slow_rendering_the_other_replies_are_only_typed_until_the_next_frame(monkeypatch):
    clock, sent = SimpleNamespace(now=0), asyncio.Queue()

    class SlowToRender:
        is_rendered = False

        def news(self, render_seconds):
            if self.is_rendered or render_seconds == math.inf:
                return "typed "
            self.is_rendered, clock.now = True, clock.now + 1
            return "rendered "

    async def publish():
        async with asyncio.timeout(30), frames.Publisher(uuid4(), on_nudge=print) as publisher:
            publisher.replies = {"first": SlowToRender(), "second": SlowToRender()}
            publisher.news(urgent=True)
            return [(await sent.get())["html"] for _ in range(2)]

    monkeypatch.setattr(frames, "time", SimpleNamespace(thread_time=lambda: clock.now))
    monkeypatch.setattr(frames, "HEARTBEAT_SECONDS", 60)
    monkeypatch.setattr(messaging, "send", lambda group, message: sent.put(message))

    assert asyncio.run(publish()) == ["rendered typed ", "typed rendered "]
