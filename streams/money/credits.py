"""Every change to a balance. Locks go in this order: the run, the connection, the pool, the balance."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F

from accounts.models import User
from streams.models import Balance, Charge, Grant, Pool, SiteDay


class Overdrawn(Exception):
    """More was to be taken back than the user has free."""


def balance_of(user_id: UUID) -> Balance:
    return Balance.objects.filter(user=user_id).first() or Balance(user_id=user_id)


def locked_balance(user_id: UUID) -> Balance:
    return Balance.objects.select_for_update().get_or_create(user_id=user_id)[0]


def held_credits(user_id: UUID) -> int:
    return Charge.objects.pooled().filter(user=user_id).held()


def free_credits(balance: Balance) -> int:
    return balance.credit_nanos - held_credits(balance.user_id)


@transaction.atomic
def give(grant: Grant) -> None:
    balance = locked_balance(grant.user_id)
    if -grant.nanos > free_credits(balance):
        raise Overdrawn
    balance.credit_nanos += grant.nanos
    balance.save(update_fields=["credit_nanos"])
    grant.save()


def welcome(user: User, **signal: Any) -> None:
    if nanos := Pool.current().signup_grant_nanos:
        give(Grant(user=user, nanos=nanos, note="Welcome"))


def collect(charge: Charge, paid: int, site_cost: int) -> None:
    """Book a pooled charge as it is settled. The caller holds the pool's lock."""
    assert charge.day_id
    SiteDay.objects.filter(pk=charge.day_id).update(
        spent_nanos=F("spent_nanos") + site_cost,
        absorbed_nanos=F("absorbed_nanos") + max(0, site_cost - paid),
    )
    Balance.objects.filter(user=charge.user_id).update(credit_nanos=F("credit_nanos") - paid)
