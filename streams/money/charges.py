"""Holding and settling money. Callers hold the run's row lock, which comes before every other lock."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, Max, QuerySet
from django.utils import timezone

from accounts.models import User
from providers.calling.tokens import most_prompt_tokens
from providers.facts import ModelFacts
from providers.models import NamesModel
from providers.prompts import Prompt
from streams.drivers import OVER_BUDGET, Outcome
from streams.models import Charge, Pool, Reply, Run
from streams.money import budgets, caps, credits
from streams.money.meter import Cost
from streams.reasons import ErrorKind, Fault

SITES_FAULTS = [Fault.SHUTDOWN, Fault.OURS]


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


def worst_case(model: ModelFacts, prompt: Prompt) -> Cost:
    return Cost.at_worst(model, most_prompt_tokens(prompt), prompt.max_tokens)


def hold(run: Run, reply: Reply, worst: Cost) -> Charge:
    charge = Charge(user_id=run.owner_id, reply=reply)
    charge.use_model(reply)
    if worst.nanos is not None:
        overrun = largest_overrun(run.room_id, reply)
        charge.held_nanos = worst.nanos + (overrun.nanos or 0) or _billed_though_free(run, reply)
        if reply.is_pooled:
            charge.site_held_nanos = worst.site_nanos + overrun.site_nanos or _billed_to_site_today(reply)
    # After an overrun the remainder is negative, and then not even a free call starts.
    if (charge.held_nanos or 0) > budgets.uncommitted(run):
        raise NoFunds(OVER_BUDGET)
    if reply.is_pooled:
        if not User.objects.filter(pk=run.owner_id, is_active=True).exists():
            raise NoFunds(caps.SUSPENDED)
        _check(caps.for_pooled_call(charge), charge)
    elif charge.held_nanos != 0:
        _check(caps.for_own_call(charge), charge)
    charge.save()
    if charge.held_nanos:
        run.held_nanos += charge.held_nanos
        run.save(update_fields=["held_nanos"])
    return charge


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
    if run and (nanos or charge.held_nanos):
        run.held_nanos -= charge.held_nanos or 0
        run.spent_nanos += nanos
        run.save(update_fields=["held_nanos", "spent_nanos"])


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


def largest_overrun(room_id: UUID, model: NamesModel) -> Cost:
    """A model that billed more than was held for it in this room is expected to do so again."""
    return _overrun(Charge.objects.filter(reply__run__room=room_id), model)


def _check(limits: list[caps.Cap], charge: Charge) -> None:
    must_wait = False
    for cap in limits:
        needed = charge.site_held_nanos if cap.counts_site_price else charge.held_nanos
        if needed is None:
            raise NoFunds(caps.UNPRICED)
        if needed and needed > cap.unspent:
            raise NoFunds(cap.outcome)
        must_wait |= needed > max(cap.unspent - cap.held, 0)
    if must_wait:
        raise NoFunds(None)


def _billed_though_free(run: Run, reply: Reply) -> int:
    """A model that counts as free may yet report a cost that the cap must stop."""
    capped = Charge.objects.filter(user=run.owner_id, user__balance__monthly_cap_nanos__isnull=False)
    return _overrun(capped.filter(held_nanos=0).in_month(timezone.localdate()), reply).nanos or 0


def _billed_to_site_today(reply: Reply) -> int:
    return _overrun(Charge.objects.filter(day=timezone.localdate(), site_held_nanos=0), reply).site_nanos


def _overrun(earlier: QuerySet[Charge], model: NamesModel) -> Cost:
    most = earlier.filter(connection=model.connection_id, model_id=model.model_id).aggregate(
        of_user=Max(F("cost_nanos") - F("held_nanos")),
        of_site=Max(F("site_cost_nanos") - F("site_held_nanos")),
    )
    return Cost(max(most["of_user"] or 0, 0), max(most["of_site"] or 0, 0))
