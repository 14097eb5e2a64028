"""The order in which a socket sends a page's state and its text, and when it is refused or closed."""

import asyncio
import threading
from contextlib import AsyncExitStack
from uuid import uuid4

import pytest
from asgiref.sync import sync_to_async
from channels.layers import get_channel_layer
from channels.testing import WebsocketCommunicator
from django.contrib.auth.models import AnonymousUser
from django.db import OperationalError

from config.asgi import application
from streams import background
from streams.live import consumers, messaging, visitors
from streams.live.consumers import RoomConsumer
from streams.live.renderings import Audience, Update
from streams.viewers import SPECTATOR

WITH_REPLY = "a state with a place for the reply"


class Viewer:
    def __init__(self, state):
        self.state, self.room, self.may_render = state, uuid4(), threading.Event()
        self.may_render.set()
        self.is_allowed, self.renderings = True, 0
        viewer = self

        class Consumer(RoomConsumer):
            def find_audience(self, object_id, user):
                return Audience(object_id, viewer.room, SPECTATOR) if viewer.is_allowed else None

            def render(self, audience, cursor):
                viewer.renderings += 1
                viewer.may_render.wait(30)
                if isinstance(viewer.state, Exception):
                    raise viewer.state
                return Update(
                    viewer.state, 0, False, frozenset(["one"] if viewer.state == WITH_REPLY else [])
                )

        self.socket = WebsocketCommunicator(Consumer.as_asgi(), "/")
        self.socket.scope |= {"user": AnonymousUser(), "url_route": {"kwargs": {"id": uuid4()}}}

    async def __aenter__(self):
        await self.socket.connect(30)
        await self.next()
        return self

    async def __aexit__(self, *exception):
        await self.socket.disconnect(timeout=30)

    async def frame(self, number, html, *, changed=False):
        frame = {"series": "s", "number": number, "html": html, "changed": changed, "replies": ["one"]}
        await messaging.send(messaging.viewers_of(self.room), {"type": "frame", **frame})

    async def next(self):
        return (await self.socket.receive_from(30)).partition("-->")[2]


def test_text_waits_for_the_place_that_it_goes_into(transactional_db):
    async def watch():
        async with Viewer("empty") as viewer:
            viewer.state = WITH_REPLY
            await viewer.frame(1, "text", changed=True)
            return [await viewer.next(), await viewer.next()]

    assert asyncio.run(watch()) == [WITH_REPLY, "text"]


def test_text_that_has_its_place_does_not_wait_for_the_database(transactional_db):
    async def watch():
        async with Viewer(WITH_REPLY) as viewer:
            viewer.may_render.clear()
            viewer.state = "later state"
            await viewer.frame(1, "text", changed=True)
            first = await viewer.next()
            viewer.may_render.set()
            return [first, await viewer.next()]

    assert asyncio.run(watch()) == ["text", "later state"]


def test_changes_during_a_rendering_cost_one_more_between_them(transactional_db):
    async def watch():
        async with Viewer(WITH_REPLY) as viewer:
            viewer.may_render.clear()
            viewer.renderings, viewer.state = 0, "later state"
            for number in range(1, 11):
                await viewer.frame(number, "text", changed=True)
                await viewer.next()
            viewer.may_render.set()
            assert await viewer.next() == "later state"
            return viewer.renderings

    assert asyncio.run(watch()) <= 2


def test_one_visitors_many_sockets_hold_up_nobody_elses_page(transactional_db):
    async def watch():
        many, other = [Viewer("costly") for _ in range(8)], Viewer("cheap")
        other.socket.scope["client"] = ["127.0.0.2", 1]
        async with AsyncExitStack() as stack:
            for viewer in many:
                await stack.enter_async_context(viewer)
                stack.callback(viewer.may_render.set)
                viewer.may_render.clear()
                viewer.renderings = 0
            for viewer in many:
                await viewer.socket.send_json_to({"resync": True})
            await asyncio.sleep(2 * consumers.WATCH_SECONDS)
            async with asyncio.timeout(10), other:
                assert any(viewer.renderings for viewer in many)

    asyncio.run(watch())


def test_a_change_that_waited_for_other_work_is_not_rendered_twice(transactional_db, monkeypatch):
    async def watch():
        has_yielded, is_quiet = asyncio.Event(), asyncio.Event()

        async def lull(seconds):
            has_yielded.set()
            await is_quiet.wait()

        monkeypatch.setattr(background, "lull", lull)
        async with Viewer("empty") as viewer:
            viewer.renderings, viewer.state = 0, WITH_REPLY
            await sync_to_async(messaging.announce)(viewer.room, keeps_access=True)
            await has_yielded.wait()
            await viewer.frame(1, "text", changed=True)
            assert [await viewer.next(), await viewer.next()] == [WITH_REPLY, "text"]
            is_quiet.set()
            await viewer.socket.receive_nothing(0.3)
            return viewer.renderings

    assert asyncio.run(watch()) == 1


def test_after_a_gap_frames_are_dropped_until_a_snapshot_comes(transactional_db):
    async def watch():
        layer = get_channel_layer()
        async with Viewer(WITH_REPLY) as viewer:
            holder = await layer.new_channel()
            await layer.group_add(messaging.holder_of(viewer.room), holder)
            await viewer.frame(1, "one")
            await viewer.frame(3, "three")
            asked = await layer.receive(holder)
            await layer.group_discard(messaging.holder_of(viewer.room), holder)
            viewer.state = "what frame two told of"
            await layer.send(
                asked["channel"], {"type": "snapshot", "html": "all", "series": "s", "number": 3}
            )
            await viewer.frame(4, "four")
            return [await viewer.next() for _ in range(4)]

    assert asyncio.run(watch()) == ["one", "what frame two told of", "all", "four"]


def test_a_vote_does_not_hold_up_a_spectators_text(transactional_db):
    async def watch():
        async with Viewer(WITH_REPLY) as viewer:
            viewer.may_render.clear()
            viewer.state = "one more vote"
            await sync_to_async(messaging.announce)(viewer.room, keeps_access=True)
            await viewer.frame(1, "text")
            first = await viewer.next()
            viewer.may_render.set()
            return [first, await viewer.next()]

    assert asyncio.run(watch()) == ["text", "one more vote"]


def test_a_spectator_gets_no_text_while_access_cannot_be_checked(transactional_db):
    async def watch():
        async with Viewer(WITH_REPLY) as viewer:
            viewer.state = OperationalError()
            await sync_to_async(messaging.announce)(viewer.room)
            await viewer.frame(1, "perhaps private")
            while viewer.renderings < 3:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            viewer.state = "still public"
            return await viewer.next()

    assert asyncio.run(watch()) == "still public"


def test_a_visitor_without_an_account_has_a_limited_number_of_sockets(transactional_db, monkeypatch):
    async def is_accepted():
        socket = Viewer("state").socket
        accepted, _ = await socket.connect(30)
        await socket.disconnect(timeout=30)
        return accepted

    async def watch():
        async with Viewer("state"):
            beside_another = await is_accepted()
        return beside_another, await is_accepted()

    monkeypatch.setattr(visitors, "MAX_SOCKETS", 1)

    assert asyncio.run(watch()) == (False, True)


@pytest.mark.parametrize(
    ("proxies", "forwarded", "visitor"),
    [
        (0, b"192.0.2.1", "127.0.0.1"),
        (1, b"192.0.2.1, 192.0.2.2", "192.0.2.2"),
        (1, b"2001:db8::7", "2001:db8::/64"),
        (1, b"::ffff:192.0.2.3", "192.0.2.3"),
        (2, b"nonsense", "unknown"),
    ],
)
def test_only_a_trusted_proxy_can_say_who_a_visitor_is(settings, proxies, forwarded, visitor):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    headers = [(b"x-forwarded-for", forwarded)]

    assert (
        visitors.identify({"user": AnonymousUser(), "client": ["127.0.0.1", 1], "headers": headers})
        == visitor
    )


def test_a_socket_closes_when_access_ends_unannounced_even_after_a_fault(transactional_db, monkeypatch):
    async def watch():
        async with Viewer("state") as viewer:
            viewer.state, viewer.is_allowed = ValueError(), False
            return await viewer.socket.receive_output(30)

    monkeypatch.setattr(consumers, "WATCH_SECONDS", 0.05)
    monkeypatch.setattr(consumers, "RECHECK_SECONDS", 0)

    assert asyncio.run(watch())["code"] == consumers.CLOSE_FORBIDDEN


def test_a_socket_whose_group_cannot_be_joined_leaves_no_channel_behind(transactional_db, monkeypatch):
    layer = get_channel_layer()

    async def group_add(group, channel):
        await layer.send(channel, {"type": "recheck"})
        await asyncio.sleep(0.05)
        raise ConnectionError

    async def watch():
        before = set(layer.channels)
        socket = Viewer("state").socket
        await socket.send_input({"type": "websocket.connect"})
        with pytest.raises(ConnectionError):
            await socket.wait(30)
        return set(layer.channels) - before

    monkeypatch.setattr(layer, "group_add", group_add)

    assert asyncio.run(watch()) == set()


def test_a_socket_at_an_unknown_address_is_refused(transactional_db, settings):
    async def connect():
        socket = WebsocketCommunicator(application, "/ws/nothing/", [(b"host", b"localhost")])
        accepted, _ = await socket.connect(30)
        await socket.disconnect(timeout=30)
        return accepted

    settings.ALLOWED_HOSTS = ["localhost"]

    assert asyncio.run(connect()) is False


def test_joining_renders_the_page_once(transactional_db):
    async def watch():
        async with Viewer(WITH_REPLY) as viewer:
            await viewer.frame(7, "dropped")
            snapshot = {"type": "snapshot", "html": "all", "series": "s", "number": 7}
            await messaging.send(messaging.viewers_of(viewer.room), snapshot)
            return await viewer.next(), viewer.renderings

    assert asyncio.run(watch()) == ("all", 1)
