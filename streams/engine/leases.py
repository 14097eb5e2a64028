"""A worker's exclusive, expiring hold on a run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models.functions import Now

from streams.models import Run
from streams.models.runs import LEASE
from streams.money import budgets

FRESH_SECONDS = 1  # A lease that was renewed since is not renewed by every transaction.


class LeaseLost(Exception):
    """Another worker or a command has taken the run. Its former holder writes nothing more."""


class RunLease:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.fence = run.fence
        self._renewed_at = time.monotonic()
        self._clock_zero = time.monotonic() - run.elapsed_ms / 1000
        self._deadline = time.monotonic() + budgets.seconds_left(run)

    @property
    def seconds_left(self) -> float:
        """Of the run's time limit."""
        return self._deadline - time.monotonic()

    def renew(self) -> None:
        """Also takes the run's row lock, so every transaction of a worker begins with it or with `locked`."""
        now = time.monotonic()
        mine = Run.objects.filter(pk=self.run.pk, fence=self.fence)
        if not mine.update(lease_until=Now() + LEASE, elapsed_ms=self._elapsed_ms):
            raise LeaseLost
        transaction.on_commit(partial(setattr, self, "_renewed_at", now))

    @contextmanager
    def locked(self) -> Iterator[Run]:
        with transaction.atomic():
            if time.monotonic() - self._renewed_at > FRESH_SECONDS:
                self.renew()
            mine = Run.objects.select_for_update(no_key=True).filter(fence=self.fence)
            try:
                self.run.refresh_from_db(from_queryset=mine)
            except Run.DoesNotExist:
                raise LeaseLost from None
            self.run.elapsed_ms = self._elapsed_ms
            yield self.run

    @property
    def _elapsed_ms(self) -> int:
        return int((time.monotonic() - self._clock_zero) * 1000)


@transaction.atomic
def claim(run_id: UUID) -> RunLease | None:
    """None if the run needs no worker, has one, or must wait for an earlier run of its room."""
    run = Run.objects.next_in_room().unheld().select_for_update().filter(pk=run_id).first()
    if run is None:
        return None
    run.status, run.fence = Run.Status.RUNNING, run.fence + 1
    run.claims_without_progress += 1
    Run.objects.filter(pk=run_id).update(
        status=run.status,
        fence=run.fence,
        lease_until=Now() + LEASE,
        claims_without_progress=run.claims_without_progress,
        started_at=run.started_at or Now(),
    )
    return RunLease(run)
