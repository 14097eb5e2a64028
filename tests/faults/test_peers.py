"""Providers and browsers that misbehave."""

import threading
from dataclasses import dataclass

import psutil
import pytest

from tests.support.provider import Says, hangs
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


@dataclass
class Repeats:
    """Sends these bytes until the client hangs up."""

    content: bytes
    delay: float = 0

    def play(self, handler, request):
        handler.begin(200, "text/event-stream")
        while True:
            handler.wfile.write(self.content)
            handler.pause(self.delay)


def words(text):
    return b'data: {"choices": [{"delta": {"content": "%s"}}]}\n\n' % text


@pytest.mark.parametrize(
    ("response", "limits", "cause"),
    [
        (hangs("Then nothing"), {"silence_seconds": 2}, "too long"),
        (Repeats(words(b"drip "), delay=0.2), {"total_seconds": 2}, "too long"),
        (Repeats(b": keep-alive\n\n", delay=0.2), {"total_seconds": 2}, "too long"),
        (Repeats(words(b"x" * 50_000)), {}, "2 million characters"),
        (Repeats(b"data: \xff\xfe{{{\n\n"), {}, "format"),
        (Repeats(b"x" * 65_536), {}, "format"),
    ],
    ids=["stalls", "drips", "only keeps alive", "never ends", "sends garbage", "sends one huge line"],
)
def test_a_bad_provider_fails_its_own_reply_and_no_other(site, provider, response, limits, cause):
    gate = threading.Event()
    provider.script("alpha", response)
    provider.script("beta", Says("Untouched", gate=gate, rest=" to the end."))
    user = site.sign_up()
    user.connect(provider, "bad", **limits)
    user.connect(provider, "good")
    chat = user.post("/chats/new/", {"model": "good/beta"})
    user.post(f"{chat}arena/", {"model": ["bad/alpha", "good/beta"]})

    user.post(f"{chat}send/", {"prompt": "Go."})

    wait_until(lambda: user.export(chat)["columns"][0]["status"] == "failed")
    gate.set()
    wait_until(lambda: user.export(chat)["columns"][1]["status"] == "done")
    bad, good = user.export(chat)["columns"]
    assert cause in bad["error"]
    assert len(bad["text"]) < 2_100_000
    assert provider.requests_to("alpha")[0].hung_up.wait(30)
    assert good["text"] == "Untouched to the end."


def test_a_browser_that_stops_reading_is_dropped(site, provider):
    provider.default = lambda request: Says(("x" * 900_000 + " ") * 2)
    user = site.sign_up()
    user.connect(provider)
    chat = user.post("/chats/new/", {"model": "local/alpha"})
    user.post(f"{chat}arena/", {"model": ["local/alpha"] * 4})

    with user.socket(chat, max_queue=1, close_timeout=0, ping_interval=None) as socket:
        address = socket.local_address

        def is_connected():
            peers = [each.raddr for each in psutil.Process(site.web.pid).net_connections()]
            return address in peers

        assert is_connected()
        for _ in range(3):
            user.post(f"{chat}send/", {"prompt": "Go."})
            wait_until(lambda: {column["status"] for column in user.export(chat)["columns"]} == {"done"})

        wait_until(lambda: not is_connected(), seconds=120)
