"""Orders that go alongside their run.

Such an order pauses as `waiting` when it has caught up, so it holds no worker, and its run wakes it.
"""

from functools import partial

from django.db import transaction
from django.utils import timezone

from streams.drivers import Outcome
from streams.live import messaging
from streams.models import Run
from streams.reasons import Reason

WAITS = [Reason.WAITING, Reason.OWNER, Reason.BUDGET]  # Any other pause lasts until its owner resumes.


def follow(run: Run, *, resumed: bool = False) -> None:
    """Have the run's orders pause, stop or go on as it does. The caller holds the run's lock."""
    is_stopped = run.wanted == Run.Wanted.STOP or run.reason == Reason.STOPPED
    # They catch up with a run that waits for its owner's turn, so that the owner has them in time.
    is_paused = (
        run.wanted == Run.Wanted.PAUSE
        and run.status != Run.Status.FINISHED
        and run.reason != Reason.YOUR_TURN
    )
    # Locked, or one that is just deciding to wait would miss this.
    orders = run.orders.filter(alongside=True).exclude(status=Run.Status.FINISHED).select_for_update()
    for order in orders.order_by("pk"):
        if order.wanted == Run.Wanted.STOP:
            continue
        if order.is_live:
            order.wanted = (
                Run.Wanted.STOP if is_stopped else Run.Wanted.PAUSE if is_paused else Run.Wanted.RUN
            )
        elif is_stopped:
            order.status, order.finished_at = Run.Status.FINISHED, timezone.now()
            order.reason, order.detail = Reason.STOPPED, ""
        elif not is_paused and (resumed or order.status == Run.Status.DRAFT or order.reason in WAITS):
            order.status, order.wanted, order.due_at = Run.Status.QUEUED, Run.Wanted.RUN, timezone.now()
            order.reason = order.detail = ""
            transaction.on_commit(partial(messaging.wake_worker, order.pk))
        order.save(update_fields=["status", "wanted", "reason", "detail", "due_at", "finished_at"])


def may_get_more_money(order: Run, outcome: Outcome) -> bool:
    """Its share grows as its run goes on, and at the end it gets what is left."""
    going = Run.objects.filter(orders=order).exclude(status=Run.Status.FINISHED)
    return order.alongside and outcome.reason == Reason.BUDGET and going.exists()
