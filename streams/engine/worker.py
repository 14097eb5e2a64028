"""This process's event loop, on which all its runs are driven."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache
from uuid import UUID

from django.conf import settings

from providers.calling import outbound
from streams.engine import leases, logs
from streams.engine.database import in_database
from streams.engine.supervisor import Engine

if sys.platform == "win32":
    new_event_loop = asyncio.new_event_loop
else:
    import uvloop

    new_event_loop = uvloop.new_event_loop

SHUTDOWN_SECONDS = 2
# Runs that come at once start in turn. Side by side, every one would start as late as the last.
STARTING_AT_ONCE, TURN_SECONDS = 3, 0.5

_engines: dict[Engine, asyncio.Task[object] | None] = {}
_driven: set[UUID] = set()  # From before the claim, which may wait for the database.
_closing = threading.Event()
_turns = asyncio.Semaphore(STARTING_AT_ONCE)
_starting = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


def use_loop(loop: asyncio.AbstractEventLoop) -> None:
    """The web server's, if it is in this process. A frame then reaches its socket on the same thread."""
    global _loop
    _loop = loop
    outbound.keep_connections(loop)


def event_loop() -> asyncio.AbstractEventLoop:
    with _starting:
        if _loop is None:
            use_loop(loop := new_event_loop())
            threading.Thread(target=loop.run_forever, name="runs", daemon=True).start()
    assert _loop
    return _loop


def drive(run_id: UUID) -> None:
    """Claim the run if it needs a worker, and return when this process has let go of it."""
    asyncio.run_coroutine_threadsafe(_drive(run_id), event_loop()).result()


async def _drive(run_id: UUID) -> None:
    # The sweeper offers a declined run again, most likely to another worker.
    if _is_full():
        return
    if run_id in _driven:
        return  # Even if its lease has lapsed: its answers are here, waiting to be saved.
    _driven.add(run_id)
    try:
        async with _turn_to_start() as end_turn:
            if not _is_full():
                await _claim_and_run(run_id, end_turn)
    finally:
        _driven.remove(run_id)


def _is_full() -> bool:
    return _closing.is_set() or sum(len(engine.calls) for engine in _engines) >= settings.WORKER_STREAMS


@asynccontextmanager
async def _turn_to_start() -> AsyncIterator[Callable[[], None]]:
    await _turns.acquire()
    end_turn = cache(_turns.release)  # Only the first call counts.
    timer = asyncio.get_running_loop().call_later(TURN_SECONDS, end_turn)
    try:
        yield end_turn
    finally:
        timer.cancel()
        end_turn()


async def _claim_and_run(run_id: UUID, on_started: Callable[[], None]) -> None:
    logs.current_run.set(run_id)
    lease = await in_database(leases.claim, run_id)
    if lease is None:
        return
    engine = Engine(lease, on_started)
    _engines[engine] = asyncio.current_task()
    try:
        if _closing.is_set():
            engine.leave()
        await engine.run()
    finally:
        del _engines[engine]


def shut_down() -> None:
    async def leave_all() -> None:
        for engine in _engines:
            engine.leave()
        await asyncio.gather(*filter(None, _engines.values()), return_exceptions=True)
        await outbound.close_connections()

    _closing.set()
    with suppress(TimeoutError):
        if event_loop().is_running():
            asyncio.run_coroutine_threadsafe(leave_all(), event_loop()).result(SHUTDOWN_SECONDS)
        else:  # The web server's, which has stopped.
            event_loop().run_until_complete(asyncio.wait_for(leave_all(), SHUTDOWN_SECONDS))
