import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock
from uuid import uuid4

import pytest

from streams import background
from streams.background import as_new_work, in_background, one_at_a_time

pytestmark = pytest.mark.once


def test_busy_jobs_do_not_overlap(monkeypatch):
    monkeypatch.setattr(background, "LONGEST_WAIT_SECONDS", 60)
    monkeypatch.setattr(background, "BUSY_SHARE", 0)
    events = []

    def job():
        events.append("begins")
        threading.Event().wait(0.03)
        events.append("ends")

    async def run_all():
        with ThreadPoolExecutor(4) as threads:
            await asyncio.gather(*(in_background(threads, job) for _ in range(4)))

    asyncio.run(run_all())

    assert events == ["begins", "ends"] * 4


@pytest.mark.parametrize(
    ("setting", "value"),
    [("BUSY_SHARE", 0), ("LONGEST_WAIT_SECONDS", 3600)],
    ids=["it is slow", "it only waits"],
)
def test_a_job_that_does_not_end_is_passed(monkeypatch, setting, value):
    monkeypatch.setattr(background, setting, value)

    with ThreadPoolExecutor(1) as threads, one_at_a_time():
        assert threads.submit(one_at_a_time()(lambda: "passed")).result(60) == "passed"


def test_a_job_that_fails_lets_the_next_go():
    with pytest.raises(ZeroDivisionError), one_at_a_time():
        raise ZeroDivisionError

    assert background._latest.done.is_set()


class Door:
    """Counts those who come to it."""

    def __init__(self):
        self.lock, self.arrivals = threading.Lock(), threading.Semaphore(0)

    def __enter__(self):
        self.arrivals.release()
        self.lock.acquire()

    def __exit__(self, *exception):
        self.lock.release()


def test_one_users_flood_takes_one_place_before_another_users_request(monkeypatch):
    monkeypatch.setattr(background, "_door", door := Door())
    flooder, other = uuid4(), uuid4()

    def send(user_id):
        with as_new_work(user_id):
            return user_id

    with ThreadPoolExecutor(21) as threads, door.lock:
        sent = [threads.submit(send, user_id) for user_id in [*[flooder] * 20, other]]
        waiting = [door.arrivals.acquire(timeout=seconds) for seconds in (60, 60, 0.2)]

    assert waiting == [True, True, False]
    assert [each.result() for each in sent] == [*[flooder] * 20, other]
    assert not background._doors_of_users


def test_a_request_gives_its_pooled_connection_back_before_it_waits(monkeypatch):
    events = []
    monkeypatch.setattr(background, "connection", Mock(vendor="postgresql"))
    monkeypatch.setattr(background, "release_connection", lambda: events.append("released"))
    monkeypatch.setattr(background, "_wait_while_busy", lambda job: events.append("waits"))

    with as_new_work(uuid4()):
        assert events == ["released", "waits"]


def test_a_visitors_send_takes_no_place_in_the_line(client, db, settings):
    settings.PERSONAL = False
    before = background._latest

    assert client.post(f"/chats/{uuid4()}/send/", {"prompt": "Hello"}).status_code == 302
    assert background._latest is before
