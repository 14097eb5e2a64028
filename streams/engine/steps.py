"""The engine's questions to the database."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from streams import drivers
from streams.drivers import Driver, Outcome
from streams.engine import alongside, endings
from streams.engine.leases import LeaseLost, RunLease
from streams.models import Reply, Run
from vault import unlock_lease

MAX_CLAIMS_WITHOUT_PROGRESS = 3


@dataclass(frozen=True)
class Wishes:
    pause: bool
    stop_all: bool
    stop_replies: set[UUID]
    vault_locked: bool


def read_wishes(lease: RunLease, in_flight: Collection[UUID], *, uses_vault: bool) -> Wishes:
    rows = Reply.objects.filter(pk__in=in_flight, run__fence=lease.fence).values_list(
        "pk", "stop_requested", "run__wanted"
    )
    if not rows:
        raise LeaseLost
    return Wishes(
        pause=any(wanted == Run.Wanted.PAUSE for _, _, wanted in rows),
        stop_all=any(wanted == Run.Wanted.STOP for _, _, wanted in rows),
        stop_replies={reply_id for reply_id, stop_requested, _ in rows if stop_requested},
        vault_locked=uses_vault and not unlock_lease.is_unlocked(lease.run.owner_id),
    )


def save_stops(lease: RunLease, stopped_ids: Collection[UUID]) -> None:
    """Write the wishes that their commands could not."""
    with lease.locked() as run:
        Run.objects.filter(pk=run.pk, pk__in=stopped_ids).update(wanted=Run.Wanted.STOP)
        endings.stop_replies(run.replies.filter(pk__in=stopped_ids))


def next_replies(
    lease: RunLease, driver: Driver, in_flight: Collection[UUID], halt: Outcome | None
) -> list[Reply] | None:
    """The queued replies that may start now, or None once the run has paused or finished."""
    with lease.locked() as run:
        endings.recover(run, in_flight)
        queued = run.replies.filter(status=Reply.Status.QUEUED).order_by("created_at")
        if in_flight:
            return list(queued) if run.wanted == Run.Wanted.RUN and halt is None else []
        has_queued = queued.exists()
        if outcome := _outcome(lease, driver, halt, has_queued=has_queued):
            endings.halt(run, outcome)
            return None
        if not has_queued:
            alongside.follow(run)
        assert queued, "A driver that gives no outcome must queue a reply"
        return list(queued)


def _outcome(lease: RunLease, driver: Driver, halt: Outcome | None, *, has_queued: bool) -> Outcome | None:
    run = lease.run
    if run.wanted == Run.Wanted.STOP:
        return drivers.STOPPED
    if lease.seconds_left <= 0:
        return drivers.OUT_OF_TIME
    if run.claims_without_progress > MAX_CLAIMS_WITHOUT_PROGRESS:
        return drivers.STALLED
    # The driver is asked even when a pause is wanted, so that a run with nothing left finishes.
    outcome = halt or (None if has_queued else driver.advance())
    return outcome or (drivers.PAUSED if run.wanted == Run.Wanted.PAUSE else None)


def give_up(lease: RunLease) -> None:
    with lease.locked() as run:
        endings.halt(run, drivers.CRASHED)


def hand_over(lease: RunLease) -> None:
    """Let another worker take the run at once."""
    with lease.locked() as run:
        run.status, run.lease_until, run.due_at = Run.Status.QUEUED, None, timezone.now()
        run.fence += 1
        run.claims_without_progress = max(0, run.claims_without_progress - 1)
        run.save()
