"""Runs the jobs of the threads beside an event loop one at a time, with users taking turns.

Python runs one thread at once anyway. Side by side they finish no sooner, and the loop has to queue behind
each of them at every read, which makes tokens late.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import copy_context
from typing import TypeVar
from uuid import UUID
from weakref import WeakValueDictionary

from django.db import connection

from common.database import release_connection

T = TypeVar("T")

LONGEST_WAIT_SECONDS = 0.15  # For any one job, so that a slow one holds up no lease.
LOOK_SECONDS, BUSY_SHARE = 0.02, 0.25
LULL_SECONDS = 0.01  # Longer than the gap between two steps of a run.


class _Job:
    def __init__(self) -> None:
        self.done = threading.Event()
        self.ended_at = 0.0

    def close(self) -> None:
        self.ended_at = time.monotonic()
        self.done.set()


_line, _door = threading.Lock(), threading.Lock()
_doors_of_users: WeakValueDictionary[UUID, threading.Lock] = WeakValueDictionary()
_latest = _Job()
_latest.done.set()


async def in_background(threads: Executor, job: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(threads, copy_context().run, one_at_a_time()(job))


class SharedThreads:
    """For jobs that may be many or slow. One user has at most `each` in the line, so others get a turn."""

    def __init__(self, name: str, count: int, *, each: int) -> None:
        self._threads = ThreadPoolExecutor(max_workers=count, thread_name_prefix=name)
        self._each = each
        self._shares: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    async def run(self, whose: Hashable, job: Callable[[], T]) -> T:
        key = asyncio.get_running_loop(), whose
        async with self._shares.setdefault(key, asyncio.Semaphore(self._each)):
            return await in_background(self._threads, job)


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """It is no lock: a job that is slow, or is only waiting, is passed."""
    with closing(_next_job()):
        yield


@contextmanager
def as_new_work(user_id: UUID) -> Iterator[None]:
    """The same for a request. Requests join the line singly, and users take turns.

    So a rush of them holds up neither the runs that have begun nor another user's request.
    """
    if connection.vendor != "sqlite":
        release_connection()  # Or those that wait would empty the pool.
    with _doors_of_users.setdefault(user_id, threading.Lock()), _door:
        job = _next_job()
    with closing(job):
        yield


async def lull(within_seconds: float) -> None:
    """For a job that should let all others go first."""
    deadline, pause = time.monotonic() + within_seconds, LULL_SECONDS
    while (now := time.monotonic()) < deadline:
        if _latest.done.is_set() and now - _latest.ended_at >= LULL_SECONDS:
            return
        await asyncio.sleep(min(pause, deadline - now))
        pause *= 1.5  # Each of a crowd's sockets may be asking.


def _next_job() -> _Job:
    global _latest
    with _line:
        _wait_while_busy(_latest)
        _latest = _Job()
        return _latest


def _wait_while_busy(job: _Job) -> None:
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline:
        before = time.process_time()
        if job.done.wait(LOOK_SECONDS) or time.process_time() - before < LOOK_SECONDS * BUSY_SHARE:
            return
