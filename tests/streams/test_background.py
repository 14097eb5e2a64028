import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from streams import background
from streams.background import in_background, one_at_a_time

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
