"""What the engine reads and writes between calls. Each function runs in a database thread."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from streams import drivers
from streams.backlog import Backlog, ModelKey, key_of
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
    lease: RunLease,
    driver: Driver,
    in_flight: Mapping[UUID, ModelKey],
    allowed: Mapping[ModelKey, int],
    halt: Outcome | None,
) -> list[Reply] | None:
    """The queued replies that may start now, or None once the run has paused or finished."""
    with lease.locked() as run:
        queued = _queued(run, in_flight)
        outcome = _forced_outcome(lease) or halt
        may_start = run.wanted == Run.Wanted.RUN and outcome is None
        if driver.tops_up and may_start:
            driver.top_up(Backlog([*in_flight.values(), *map(key_of, queued)], allowed))
            queued = _queued(run, in_flight)
        if in_flight:
            return driver.due(queued) if may_start else []
        # Asked even when a pause is wanted, so that a run with nothing left finishes. A driver that tops
        # up is asked only after a top-up, since it may have more.
        if not (queued or outcome) and (may_start or not driver.tops_up):
            outcome = driver.advance()
        if outcome or run.wanted == Run.Wanted.PAUSE:
            endings.halt(run, outcome or drivers.PAUSED)
            return None
        if not queued:
            alongside.follow(run)
            queued = _queued(run, in_flight)
        assert queued or driver.tops_up, "A driver that gives no outcome must queue a reply"
        return driver.due(queued)


def _queued(run: Run, in_flight: Collection[UUID]) -> list[Reply]:
    """Any other reply that is live, and not in flight here, was left by a lost worker."""
    live = run.replies.filter(status__in=Reply.LIVE).order_by("created_at")
    replies = list(live.exclude(pk__in=list(in_flight)))
    queued = [reply for reply in replies if reply.status == Reply.Status.QUEUED]
    if len(queued) < len(replies):
        endings.recover(run, list(in_flight))
    return queued


def _forced_outcome(lease: RunLease) -> Outcome | None:
    if lease.run.wanted == Run.Wanted.STOP:
        return drivers.STOPPED
    if lease.seconds_left <= 0:
        return drivers.OUT_OF_TIME
    if lease.run.claims_without_progress > MAX_CLAIMS_WITHOUT_PROGRESS:
        return drivers.STALLED
    return None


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
