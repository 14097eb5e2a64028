"""What the serve and worker commands share."""

import faulthandler
import gc
import os
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

from django.conf import settings
from django.db import connection

from common import jobs, open_files
from common.database import DATABASE_AWAY
from config.celery import app
from providers.calling import outbound
from providers.catalogue import published_prices
from streams.engine import pulse, sweeper, worker
from streams.markdown import rendering

WARM_UP_DELAY_SECONDS = 1  # The first page comes first.
NEW_OBJECTS_BETWEEN_COLLECTIONS = 10_000  # Most are freed by themselves before then.


def start_worker() -> threading.Thread:
    """Run Celery, the pulse and the sweeper in threads of this process."""
    # Each thread does a job, or waits for one run, whose work is done on the process's event loop.
    celery = app.WorkController(
        pool_cls="threads",
        concurrency=settings.WORKER_STREAMS + jobs.AT_ONCE,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    thread = threading.Thread(target=celery.start, name="celery", daemon=True)
    thread.start()
    pulse.start()
    sweeper.start()
    return thread


def settle_in() -> None:
    """Call once everything is imported."""
    faulthandler.enable()  # Or a crash of Python itself would leave nothing in the log.
    gc.freeze()  # Or every full collection would walk all of Django, and pause every stream.
    gc.set_threshold(NEW_OBJECTS_BETWEEN_COLLECTIONS)
    threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()


def _warm_up() -> None:
    """Do now what would otherwise delay the first token."""
    time.sleep(WARM_UP_DELAY_SECONDS)
    outbound.tls_context()
    rendering.render("# A\n\n```python\npass\n```")
    with suppress(*DATABASE_AWAY):
        published_prices.warm_up()
    connection.close()


def set_limits() -> None:
    open_files.raise_limit()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would hold whichever keys were in use.


def hand_over_and_exit(status: int = 0) -> NoReturn:
    """Save what is streaming and release every lease. Nothing else is worth waiting for."""
    worker.shut_down()
    sys.stdout.flush()
    os._exit(status)
