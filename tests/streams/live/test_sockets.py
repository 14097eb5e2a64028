import json
import re
import threading

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from streams.live import outbox
from streams.live.origins import is_allowed
from tests.support.provider import Says, hangs
from tests.support.site import Script

pytestmark = pytest.mark.slow


@pytest.fixture
def script(site, provider):
    user = site.sign_up()
    user.connect(provider)
    return user


def read_until(socket, wanted):
    messages = [socket.recv(60)]
    while wanted not in messages[-1]:
        messages.append(socket.recv(60))
    return messages


def test_frames_are_numbered_and_a_resync_brings_the_whole_text(script, provider):
    provider.script("alpha", Says("one two three four five", delay=0.05, gate=threading.Event()))

    with script.socket(script.start_fight()) as socket:
        messages = read_until(socket, "five")
        socket.send("not JSON")
        socket.send(json.dumps({"resync": True}))
        snapshot = read_until(socket, 'id="bar"') + read_until(socket, "innerHTML:#r")

    numbers = [int(re.match(r"<!--(\d+)-->", message)[1]) for message in messages + snapshot]
    assert numbers == list(range(1, len(numbers) + 1))
    assert re.sub("<.*?>", "", snapshot[-1]).split() == ["one", "two", "three", "four", "five"]


def test_a_long_answer_reaches_a_late_joiner(script, provider):
    provider.script("alpha", hangs("x" * 700_000 + " " + "y" * 700_000 + " end"))
    fight = script.start_fight()

    with script.socket(fight) as socket:
        assert read_until(socket, "y end")
    script.post(f"{fight}stop/")


def test_a_private_room_refuses_strangers_visitors_and_other_origins(site, script):
    fight = script.start_fight()
    chat = script.post("/chats/new/", {"model": "local/alpha"})
    attempts = [
        (site.sign_up(), {}),
        (Script(site.url), {}),
        (script, {"origin": "http://127.0.0.1:1"}),
    ]

    for who, options in attempts:
        for address in [fight, chat]:
            with pytest.raises(InvalidStatus, match="403"):
                who.socket(address, **options).__enter__()


def test_signing_out_closes_the_users_sockets(script):
    with script.socket(script.post("/chats/new/", {"model": "local/alpha"})) as socket:
        socket.recv(60)

        script.post("/accounts/logout/")

        with pytest.raises(ConnectionClosed, match="4403"):
            read_until(socket, "never sent")


def test_a_browser_that_stops_acknowledging_is_stalled(monkeypatch):
    box = outbox.Outbox()
    box.numbered("a")
    box.numbered("b")
    assert not box.is_stalled
    monkeypatch.setattr(outbox, "MAX_LAG_SECONDS", -1)

    box.acknowledge(1)
    assert box.is_stalled
    box.acknowledge(2)
    assert not box.is_stalled


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        ("https://site.example", True),
        ("https://site.example:8443", False),
        ("https://evil.example", False),
        ("null", False),
    ],
)
def test_a_wildcard_host_does_not_open_the_socket_to_every_origin(settings, origin, allowed):
    settings.ALLOWED_HOSTS = ["*"]

    assert is_allowed(origin, "site.example") is allowed
