"""A thread in every worker that picks up whatever a crash or a lost message left behind."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.db import connection
from django.db.models.functions import Now

from common.database import DATABASE_AWAY
from streams.live import messaging
from streams.models import Run, WorkerBeat
from streams.money import charges
from vault import unlock_lease

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 1
BEAT_SECONDS = 5
SILENT_WORKER = timedelta(seconds=20)

Chore = Callable[[], None]
_chores: list[tuple[Chore, float]] = []


def every(seconds: float, chore: Chore) -> None:
    """Register a chore, in AppConfig.ready(). Every worker does it, in a thread of its own."""
    _chores.append((chore, seconds))


def start() -> None:
    own = [(wake_unheld_runs, SWEEP_SECONDS), (beat, BEAT_SECONDS), (tidy, 60)]
    for chore, seconds in own + _chores:
        threading.Thread(target=_repeat, args=[chore, seconds], name=chore.__name__, daemon=True).start()


def wake_unheld_runs() -> None:
    for run_id in Run.objects.live().unheld().order_by("created_at").values_list("pk", flat=True)[:500]:
        messaging.wake_worker(run_id)


def beat() -> None:
    WorkerBeat.objects.update_or_create(
        name=f"{socket.gethostname()}:{os.getpid()}", defaults={"seen_at": Now()}
    )


def a_worker_is_alive() -> bool:
    return WorkerBeat.objects.filter(seen_at__gt=Now() - SILENT_WORKER).exists()


def tidy() -> None:
    charges.settle_orphans()
    unlock_lease.forget_expired()
    WorkerBeat.objects.filter(seen_at__lt=Now() - SILENT_WORKER).delete()


def _repeat(chore: Chore, seconds: float) -> None:
    while True:
        try:
            chore()
        except DATABASE_AWAY:
            logger.warning("The database is away; %s waits", chore.__name__)
        except Exception:
            logger.exception("%s failed", chore.__name__)
        connection.close()
        time.sleep(seconds)
