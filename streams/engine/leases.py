"""A worker's exclusive, expiring hold on a run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Coalesce, Now

from streams.models import Run
from streams.models.runs import LEASE
from streams.money import budgets


class LeaseLost(Exception):
    """Another worker or a command has taken the run. Its former holder writes nothing more."""


class RunLease:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.fence = run.fence
        self._clock_zero = time.monotonic() - run.elapsed_ms / 1000
        self._deadline = time.monotonic() + budgets.seconds_left(run)

    @property
    def seconds_left(self) -> float:
        """Of the run's time limit."""
        return self._deadline - time.monotonic()

    def renew(self) -> None:
        """Also takes the run's row lock, so every transaction of a worker begins with it."""
        elapsed_ms = int((time.monotonic() - self._clock_zero) * 1000)
        mine = Run.objects.filter(pk=self.run.pk, fence=self.fence)
        if not mine.update(lease_until=Now() + LEASE, elapsed_ms=elapsed_ms):
            raise LeaseLost

    @contextmanager
    def locked(self) -> Iterator[Run]:
        with transaction.atomic():
            self.renew()
            self.run.refresh_from_db()
            yield self.run


@transaction.atomic
def claim(run_id: UUID) -> RunLease | None:
    """None if the run needs no worker, has one, or must wait for an earlier run of its room."""
    run = Run.objects.next_in_room().unheld().select_for_update().filter(pk=run_id).first()
    if run is None:
        return None
    Run.objects.filter(pk=run_id).update(
        status=Run.Status.RUNNING,
        fence=F("fence") + 1,
        lease_until=Now() + LEASE,
        claims_without_progress=F("claims_without_progress") + 1,
        started_at=Coalesce("started_at", Now()),
    )
    run.refresh_from_db()
    return RunLease(run)
