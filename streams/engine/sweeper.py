"""A thread in every worker that picks up whatever a crash or a lost message left behind."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.db import connection
from django.db.models import Exists, OuterRef
from django.db.models.functions import Coalesce, Now

from common import jobs
from common.database import DATABASE_AWAY
from streams.live import messaging
from streams.models import Run, WorkerBeat
from streams.money import charges
from vault import unlock_lease

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 1
BEAT_SECONDS = 5
TIDY_SECONDS = 60
SILENT_WORKER = timedelta(seconds=20)
STRANDED = timedelta(seconds=30)
WAKE_AT_ONCE = 500


def start() -> None:
    threading.Thread(target=_sweep_forever, name="sweeper", daemon=True).start()


def wake_unheld_runs() -> None:
    """Only those that can be claimed, so that runs that wait in one chat cannot crowd out the others."""
    claimable = Run.objects.next_in_room().unheld().order_by("created_at")
    for run_id in claimable.values_list("pk", flat=True)[:WAKE_AT_ONCE]:
        messaging.wake_worker(run_id)


def a_run_is_stranded() -> bool:
    long_ago = Now() - STRANDED
    just_ended = Run.objects.filter(room=OuterRef("room"), finished_at__gt=long_ago)
    waiting = Run.objects.next_in_room().alias(since=Coalesce("lease_until", "due_at", "created_at"))
    return waiting.filter(~Exists(just_ended), since__lt=long_ago).exists()


def beat() -> None:
    WorkerBeat.objects.update_or_create(
        name=f"{socket.gethostname()}:{os.getpid()}", defaults={"seen_at": Now()}
    )


def a_worker_is_alive() -> bool:
    return WorkerBeat.objects.filter(seen_at__gt=Now() - SILENT_WORKER).exists()


def tidy() -> None:
    charges.settle_orphans()
    jobs.forget_finished()
    jobs.start_chores()
    unlock_lease.forget_expired()
    WorkerBeat.objects.filter(seen_at__lt=Now() - SILENT_WORKER).delete()


def _sweep_forever() -> None:
    # These share one thread, so each must be quick. Slower work is a job.
    intervals = {
        beat: BEAT_SECONDS,
        jobs.renew_leases: BEAT_SECONDS,
        wake_unheld_runs: SWEEP_SECONDS,
        jobs.sweep: SWEEP_SECONDS,
        tidy: TIDY_SECONDS,
    }
    due = dict.fromkeys(intervals, 0.0)
    while True:
        for step, seconds in intervals.items():
            if time.monotonic() >= due[step]:
                due[step] = time.monotonic() + seconds
                _try(step)
        connection.close()
        time.sleep(SWEEP_SECONDS)


def _try(step: Callable[[], None]) -> None:
    try:
        step()
    except DATABASE_AWAY:
        logger.warning("The database is away; %s waits", step.__name__)
        connection.close()
    except Exception:
        logger.exception("%s failed", step.__name__)
