import asyncio
import gc
import socket
import threading
from ipaddress import ip_address

import pytest

from providers.calling import outbound
from tests.support.waiting import wait_until

pytestmark = pytest.mark.once

LOOPBACK = [ip_address("127.0.0.1")]


class NameServer:
    """Says nothing about slow.example and the names below it until it may."""

    def __init__(self):
        self.asked, self.may_answer = [], threading.Event()

    def getaddrinfo(self, host, *args, **kwargs):
        self.asked.append(host)
        if host.endswith("slow.example"):
            self.may_answer.wait(60)
        if host.startswith("missing."):
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", 0))]


@pytest.fixture
def names(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", (server := NameServer()).getaddrinfo)
    return server


def test_a_name_that_gets_no_answer_holds_up_no_other(names):
    async def look_up():
        slow = [asyncio.create_task(outbound.resolve("slow.example")) for _ in range(100)]
        await asyncio.sleep(0)
        try:
            assert await asyncio.wait_for(outbound.resolve("quick.example"), 10) == LOOPBACK
            slow.pop(0).cancel()  # One call is stopped, and the others still want the answer.
            await asyncio.sleep(0)
        finally:
            names.may_answer.set()
        return await asyncio.gather(*slow)

    assert asyncio.run(look_up()) == [LOOPBACK] * 99


def test_many_slow_names_hold_up_no_other_and_leave_few_threads(names):
    async def look_up():
        slow = [asyncio.create_task(outbound.resolve(f"{n}.slow.example")) for n in range(100)]
        await asyncio.sleep(0)
        try:
            return await asyncio.wait_for(outbound.resolve("quick.example"), 10)
        finally:
            names.may_answer.set()
            await asyncio.gather(*slow)

    assert asyncio.run(look_up()) == LOOPBACK
    wait_until(lambda: sum(thread.name.startswith("lookup") for thread in threading.enumerate()) < 20)


def test_a_name_that_fails_after_its_call_gave_up_logs_no_error(names, caplog):
    async def give_up():
        first, second = (asyncio.create_task(outbound.resolve("missing.slow.example")) for _ in range(2))
        await asyncio.sleep(0)
        first.cancel()
        await asyncio.wait([first])
        names.may_answer.set()
        with pytest.raises(socket.gaierror):
            await second

    asyncio.run(give_up())
    gc.collect()

    assert not caplog.records


def test_no_answer_is_remembered(names):
    for _ in range(3):
        asyncio.run(outbound.resolve("quick.example"))

    assert names.asked == ["quick.example"] * 3
