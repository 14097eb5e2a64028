"""This process's event loop, on which all its runs are driven."""

import asyncio
import threading
from contextlib import suppress
from functools import cache
from uuid import UUID

from django.conf import settings

from providers.calling import outbound
from streams.engine import leases, logs
from streams.engine.database import in_database
from streams.engine.supervisor import Engine
from streams.markdown import rendering

SHUTDOWN_SECONDS = 2

_engines: dict[Engine, asyncio.Task[object] | None] = {}
_driven: set[UUID] = set()  # From before the claim, which may wait for the database.
_closing = threading.Event()
_starting = threading.Lock()


def event_loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _started_loop()


@cache
def _started_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="runs", daemon=True).start()
    return loop


def drive(run_id: UUID) -> None:
    """Claim the run if it needs a worker, and return when this process has let go of it."""
    asyncio.run_coroutine_threadsafe(_drive(run_id), event_loop()).result()


async def _drive(run_id: UUID) -> None:
    # The sweeper offers a declined run again, most likely to another worker.
    if _closing.is_set() or sum(len(engine.calls) for engine in _engines) >= settings.WORKER_STREAMS:
        return
    if run_id in _driven:
        return  # Even if its lease has lapsed: its answers are here, waiting to be saved.
    _driven.add(run_id)
    try:
        await _claim_and_run(run_id)
    finally:
        _driven.remove(run_id)


async def _claim_and_run(run_id: UUID) -> None:
    logs.current_run.set(run_id)
    lease = await in_database(leases.claim, run_id)
    if lease is None:
        return
    engine = Engine(lease)
    _engines[engine] = asyncio.current_task()
    try:
        if _closing.is_set():
            engine.leave()
        await engine.run()
    finally:
        del _engines[engine]


def warm_up() -> None:
    """Do at start what would otherwise delay the first token."""
    outbound.warm_up()
    rendering.render("# A\n\n```python\npass\n```")
    event_loop()


def shut_down() -> None:
    async def leave_all() -> None:
        for engine in _engines:
            engine.leave()
        await asyncio.gather(*filter(None, _engines.values()), return_exceptions=True)

    _closing.set()
    with suppress(TimeoutError):
        asyncio.run_coroutine_threadsafe(leave_all(), event_loop()).result(SHUTDOWN_SECONDS)
