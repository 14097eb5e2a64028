"""The ways a run stops going. A worker and a command both come here, holding the run's row lock."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from providers.calling.tokens import likely_tokens
from streams.drivers import Outcome, driver_for
from streams.engine import alongside
from streams.live import messaging
from streams.models import Reply, Run
from streams.money import charges
from streams.reasons import ErrorKind, Reason


def recover(run: Run, in_flight: Collection[UUID] = ()) -> None:
    """Close the replies that a lost worker left streaming. Nobody saw their usage, so each costs its hold."""
    abandoned = run.replies.filter(status=Reply.Status.STREAMING).exclude(pk__in=in_flight)
    for reply in abandoned.select_related("charge"):
        reply.status = Reply.Status.STOPPED if reply.stop_requested else Reply.Status.INTERRUPTED
        reply.error = "The server stopped while this was being written. What had been saved is kept."
        reply.output_tokens = likely_tokens(reply.reasoning + reply.text)
        reply.cost_nanos = reply.charge.held_nanos
        reply.estimated = True
        reply.notices += charges.unseen_notices(reply.charge)
        reply.save(update_fields=["status", "error", "output_tokens", "cost_nanos", "estimated", "notices"])
        charges.settle_unseen(run, reply.charge)


def halt(run: Run, outcome: Outcome) -> None:
    """Pause or finish the run, and shut out whichever worker held it."""
    recover(run)
    driver = driver_for(run)
    if driver.pausable and (outcome.resumable or alongside.may_get_more_money(run, outcome)):
        run.status, run.wanted = Run.Status.PAUSED, Run.Wanted.PAUSE
    else:
        run.status, run.finished_at = Run.Status.FINISHED, timezone.now()
    run.reason, run.detail = outcome.reason, outcome.detail
    run.fence += 1
    run.lease_until = None
    run.claims_without_progress = 0
    run.save()
    driver.on_halt()
    alongside.follow(run)
    if run.status == Run.Status.FINISHED:
        drop_queued(run.replies.all(), Reply.Status.STOPPED, outcome.detail, outcome.reason)
        _pass_to_orders(run)
        successor = run.room.runs.live().order_by("created_at").first()
        if successor:
            transaction.on_commit(lambda: messaging.wake_worker(successor.pk))


def _pass_to_orders(run: Run) -> None:
    """Stop stops all the spending. After any other ending, what was ordered with the run goes next."""
    waiting, now = run.orders.filter(status=Run.Status.DRAFT), timezone.now()
    if run.reason == Reason.STOPPED:
        waiting.update(status=Run.Status.FINISHED, reason=Reason.STOPPED, finished_at=now)
    else:
        waiting.update(status=Run.Status.QUEUED, due_at=now)


def stop_replies(replies: QuerySet[Reply]) -> None:
    """Those that are streaming are left to their worker."""
    live = replies.filter(status__in=Reply.LIVE)
    live.update(stop_requested=True)
    drop_queued(live, Reply.Status.STOPPED)


def drop_queued(
    replies: QuerySet[Reply], status: Reply.Status, error: str = "", kind: ErrorKind | None = None
) -> None:
    """End replies that were never sent, and so cost nothing."""
    replies.filter(status=Reply.Status.QUEUED).update(
        status=status,
        error=error,
        error_kind=kind or "",
        waiting_for="",
        input_tokens=0,
        output_tokens=0,
        cost_nanos=0,
    )
