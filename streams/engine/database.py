"""The worker's way to the database: a few threads, and so a few connections, however many runs there are."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from common.database import DATABASE_AWAY, is_outage, note_full_disk, run_and_release
from streams.background import in_background

P = ParamSpec("P")
T = TypeVar("T")

PATIENCE_SECONDS = 60  # With a failure that may lie in the statement itself.
RETRY_SECONDS = 0.5

_threads = ThreadPoolExecutor(max_workers=4, thread_name_prefix="database")


async def in_database(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Waits out an outage or a full disk, however long, so `function` must be safe to repeat.

    Whatever it keeps in memory must not outlive a transaction that failed.
    """
    job = partial(run_and_release, partial(function, *args, **kwargs))
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return await in_background(_threads, job)
        except DATABASE_AWAY as error:
            if note_full_disk(error) or is_outage(error):
                deadline = time.monotonic() + PATIENCE_SECONDS
            elif time.monotonic() > deadline:
                raise
            await asyncio.sleep(RETRY_SECONDS)
