"""Settling money. Callers hold the run's row lock, which comes before every other lock."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from streams.models import Charge, Pool, Run
from streams.money import credits, overruns
from streams.money.meter import Cost
from streams.reasons import ErrorKind, Fault

SITES_FAULTS = [Fault.SHUTDOWN, Fault.OURS]


def settle(run: Run | None, charge: Charge, cost: Cost, ended_by: ErrorKind | str | None = None) -> None:
    """Record what was billed, even if it is more than was held. A second settlement does nothing."""
    _settle(run, charge, cost, site_pays=ended_by in SITES_FAULTS)


def settle_unseen(run: Run | None, charge: Charge) -> None:
    """For a call whose end nobody saw. Caps count its worst case, but a pooled one takes no credits."""
    worst = Cost(charge.held_nanos, charge.site_held_nanos)
    _settle(run, charge, worst, site_pays=True, is_upper_bound=True)


def unseen_notices(charge: Charge) -> list[str]:
    if not charge.held_nanos:
        return []
    spared = " The site bore it, and no credits were taken." if charge.day_id else ""
    return [f"The cost shown is the most that it could have been.{spared}"]


def _settle(
    run: Run | None, charge: Charge, cost: Cost, *, site_pays: bool, is_upper_bound: bool = False
) -> None:
    paid = nanos = cost.nanos or 0
    if charge.day_id:
        Pool.locked()
        # The user pays no more than was held, which is why a balance cannot go below zero.
        paid = 0 if site_pays else min(nanos, charge.held_nanos or 0)
    unsettled = Charge.objects.open().filter(pk=charge.pk)
    if not unsettled.update(
        cost_nanos=cost.nanos,
        absorbed_nanos=nanos - paid,
        site_cost_nanos=cost.site_nanos,
        is_upper_bound=is_upper_bound,
        settled_at=timezone.now(),
    ):
        return
    if charge.day_id and (paid or cost.site_nanos):
        credits.collect(charge, paid, cost.site_nanos)
    if run and (nanos or charge.held_nanos or cost.site_nanos):
        overruns.note(run, charge, cost)
        run.held_nanos -= charge.held_nanos or 0
        run.spent_nanos += nanos
        run.save(update_fields=["held_nanos", "spent_nanos", "overruns"])


def settle_orphans() -> None:
    """The holds of replies that were deleted mid-call."""
    for charge in Charge.objects.open().filter(reply=None):
        with transaction.atomic():
            settle_unseen(None, charge)


def settle_before_deletion(instance: User, **signal: Any) -> None:
    """A user's charges go with the account, so the site's day takes those in flight at their holds."""
    instance.runs.lock_live()
    for charge in Charge.objects.open().pooled().filter(user=instance):
        settle_unseen(None, charge)
