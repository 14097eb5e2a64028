"""Holding and settling money. Callers hold the run's row lock, which comes before every other lock."""

from typing import Any

from django.db import transaction
from django.db.models import F, Max, QuerySet
from django.utils import timezone

from accounts.models import User
from providers.catalogue.choices import Choice
from streams.drivers import OVER_BUDGET, Outcome
from streams.limits import MAX_BUDGET_NANOS
from streams.models import Charge, Pool, Reply, Run
from streams.money import caps, credits
from streams.money.meter import MAX_COST_NANOS


class NoFunds(Exception):
    """The call does not fit under a cap. The engine tries again while others of the run are in flight.

    With no outcome it may fit once other holds settle, so it waits for those of other runs too.
    """

    def __init__(self, outcome: Outcome | None) -> None:
        super().__init__(outcome)
        self.outcome = outcome


def lock_for(replies: list[Reply]) -> None:
    """Before several holds in one transaction: the pool's lock must precede a balance's."""
    if any(reply.is_pooled for reply in replies):
        Pool.locked()


def hold(run: Run, reply: Reply, worst_case: int | None) -> Charge:
    """`worst_case` is None when the price is unknown."""
    if worst_case is not None:
        worst_case += _largest_overrun(run, reply)
    if worst_case == 0:
        worst_case = _billed_though_free(run, reply)
    # After an overrun the remainder is negative, and then not even a free call starts.
    if (worst_case or 0) > run.uncommitted_nanos:
        raise NoFunds(OVER_BUDGET)
    if reply.is_pooled and not User.objects.filter(pk=run.owner_id, is_active=True).exists():
        raise NoFunds(caps.SUSPENDED)
    charge = Charge(user_id=run.owner_id, reply=reply, held_nanos=worst_case)
    charge.use_model(reply)
    if worst_case != 0:
        _check(caps.for_pooled_call(charge) if reply.is_pooled else caps.for_own_call(charge), worst_case)
    charge.save()
    if worst_case:
        run.held_nanos += worst_case
        run.save(update_fields=["held_nanos"])
    return charge


def settle(run: Run | None, charge: Charge, cost: int | None) -> None:
    """Record what was billed, even if it is more than was held. A second settlement does nothing."""
    absorbed = 0
    if charge.day_id:
        Pool.locked()
        # The user pays no more than was held, which is why a balance cannot go below zero.
        absorbed = max(0, (cost or 0) - (charge.held_nanos or 0))
    unsettled = Charge.objects.open().filter(pk=charge.pk)
    if not unsettled.update(cost_nanos=cost, absorbed_nanos=absorbed, settled_at=timezone.now()):
        return
    if charge.day_id and cost:
        credits.collect(charge, cost, absorbed)
    if run and (cost or charge.held_nanos):
        run.held_nanos -= charge.held_nanos or 0
        run.spent_nanos += cost or 0
        run.save(update_fields=["held_nanos", "spent_nanos"])


def record_trial(choice: Choice, cost_nanos: int | None) -> None:
    """The tiny call of Test connection belongs to no run, and has no hold."""
    assert choice.connection.owner_id
    cost = cost_nanos and min(cost_nanos, MAX_COST_NANOS)
    charge = Charge(user_id=choice.connection.owner_id, cost_nanos=cost, settled_at=timezone.now())
    charge.use_model(choice)
    charge.connection = None  # It may have been removed meanwhile, and the model is not one that was picked.
    charge.save()


def settle_orphans() -> None:
    """A hold whose reply was deleted mid-call costs the whole hold, as after a crash."""
    for charge in Charge.objects.open().filter(reply=None):
        with transaction.atomic():
            settle(None, charge, charge.held_nanos)


def settle_before_deletion(instance: User, **signal: Any) -> None:
    """A user's charges go with the account, so the site's day takes those in flight at their holds."""
    instance.runs.lock_live()
    for charge in Charge.objects.open().pooled().filter(user=instance):
        settle(None, charge, charge.held_nanos)


def _check(limits: list[caps.Cap], worst_case: int | None) -> None:
    for cap in limits:
        if worst_case is None:
            raise NoFunds(caps.UNPRICED)
        if worst_case > cap.unspent:
            raise NoFunds(cap.outcome)
    if any((worst_case or 0) > cap.unspent - cap.held for cap in limits):
        raise NoFunds(None)


def _largest_overrun(run: Run, reply: Reply) -> int:
    """A model that billed more than was held for it is expected to do so again."""
    if not run.spent_nanos and run.budget_nanos == MAX_BUDGET_NANOS:
        return 0  # Nothing has counted against its cap yet, here or in an earlier run of the room.
    return _overrun(Charge.objects.filter(reply__run__room=run.room_id), reply)


def _billed_though_free(run: Run, reply: Reply) -> int:
    """A gateway that lists no price counts as free, yet may report a cost that the cap must stop."""
    capped = Charge.objects.filter(user=run.owner_id, user__balance__monthly_cap_nanos__isnull=False)
    return _overrun(capped.filter(held_nanos=0).in_month(timezone.localdate()), reply)


def _overrun(earlier: QuerySet[Charge], reply: Reply) -> int:
    alike = earlier.filter(connection=reply.connection_id, model_id=reply.model_id)
    return max(alike.aggregate(most=Max(F("cost_nanos") - F("held_nanos")))["most"] or 0, 0)
