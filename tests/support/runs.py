"""Drives runs inside the test process, with the worker's own code but without Celery."""

import threading
from contextlib import contextmanager

from streams.engine import worker
from streams.models import Run


def drive_all():
    """Return when no run is live."""
    while run := Run.objects.live().unheld().order_by("created_at").first():
        worker.drive(run.pk)


@contextmanager
def driving():
    """Drive the live runs while the block gives commands, and wait for them afterwards."""
    run_ids = Run.objects.live().values_list("pk", flat=True)
    threads = [threading.Thread(target=worker.drive, args=[run_id], daemon=True) for run_id in run_ids]
    for thread in threads:
        thread.start()
    yield
    for thread in threads:
        thread.join()


def fresh(row):
    row.refresh_from_db()
    return row
