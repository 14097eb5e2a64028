"""Has the threads beside an event loop do their jobs one at a time.

Python runs one thread at once anyway. Side by side they finish no sooner, and the loop has to queue behind
each of them at every read, which makes tokens late.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

LONGEST_WAIT_SECONDS = 0.15  # For any one job, so that a slow one holds up no lease.
LOOK_SECONDS, BUSY_SHARE = 0.02, 0.25
LULL_SECONDS = 0.01  # Longer than the gap between two steps of a run.


class _Job:
    def __init__(self) -> None:
        self.done = threading.Event()
        self.ended_at = 0.0


_line, _door = threading.Lock(), threading.Lock()
_latest = _Job()
_latest.done.set()


async def in_background(threads: Executor, job: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(threads, copy_context().run, one_at_a_time()(job))


@contextmanager
def one_at_a_time(*, is_new_work: bool = False) -> Iterator[None]:
    """It is no lock: a job that is slow, or is only waiting, is passed.

    New work joins the line singly, so that a rush of it does not hold up what has begun.
    """
    global _latest
    with _door if is_new_work else nullcontext(), _line:
        _wait_while_busy(_latest)
        job = _latest = _Job()
    try:
        yield
    finally:
        job.ended_at = time.monotonic()
        job.done.set()


async def lull(within_seconds: float) -> None:
    """For a job that should let all others go first."""
    deadline, pause = time.monotonic() + within_seconds, LULL_SECONDS
    while (now := time.monotonic()) < deadline:
        if _latest.done.is_set() and now - _latest.ended_at >= LULL_SECONDS:
            return
        await asyncio.sleep(min(pause, deadline - now))
        pause *= 1.5  # Each of a crowd's sockets may be asking.


def _wait_while_busy(job: _Job) -> None:
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline:
        before = time.process_time()
        if job.done.wait(LOOK_SECONDS) or time.process_time() - before < LOOK_SECONDS * BUSY_SHARE:
            return
