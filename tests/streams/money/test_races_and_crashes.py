import threading
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from home.account_deletion import delete_account
from streams.engine import leases
from streams.engine.admission import Admission
from streams.models import Balance, Charge, Grant, Reply, Run, SiteDay
from streams.money import charges, credits
from streams.money.meter import Cost
from streams.reasons import Wait
from tests.streams.money.support import (
    CENT,
    TenTokens,
    assert_books_balance,
    cap_the_day,
    cents_left,
    give,
    site_cents,
    start_run,
)
from tests.support.provider import Says, hangs
from tests.support.runs import drive_all, driving
from tests.support.waiting import wait_until

WHOLE_HOLD = Says("One two three four five six seven eight nine ten.", delay=0.01)


def crash_mid_call(user):
    """Leaves what a killed worker does: a streaming reply, its hold, and a lease that has lapsed."""
    run = start_run(user)
    lease = leases.claim(run.pk)
    [call] = Admission(lease, TenTokens(run)).admit([run.replies.get()])
    Run.objects.filter(pk=run.pk).update(lease_until=timezone.now() - timedelta(seconds=1))
    return run, call


def test_parallel_runs_never_take_a_balance_below_zero(user, pooled, provider):
    provider.default = lambda request: WHOLE_HOLD
    give(user, 55)
    for _ in range(8):
        start_run(user, "pooled/alpha", "pooled/beta")

    with driving():
        pass

    assert (len(provider.requests), cents_left(user)) == (5, 5)
    assert_books_balance(user)


def test_parallel_users_never_pass_the_daily_cap(pooled, provider):
    provider.default = lambda request: WHOLE_HOLD
    cap_the_day(45)
    users = [User.objects.create(username=f"user{number}") for number in range(8)]
    for user in users:
        give(user, 100)
        start_run(user, "pooled/alpha", "pooled/beta")

    with driving():
        pass

    assert (len(provider.requests), site_cents()) == (4, 40)
    assert_books_balance(*users)


def test_parallel_runs_on_own_connections_never_pass_the_monthly_cap(user, owner, provider):
    provider.models.append({"id": "dear", "pricing": {"prompt": "0", "completion": "0.01"}})
    provider.default = lambda request: WHOLE_HOLD
    Balance.objects.create(user=user, monthly_cap_nanos=35 * CENT)
    for number in range(6):
        owner.post("/providers/new/", {"vendor": "custom", "name": f"c{number}", "base_url": provider.url})
        start_run(user, f"c{number}/dear")

    with driving():
        pass

    assert len(provider.requests) == 3
    assert Run.objects.filter(reason="monthly_cap").count() == 3


@pytest.mark.parametrize("limit", ["credits", "day", "month"])
def test_a_call_waits_for_another_runs_hold_to_settle(user, pooled, provider, limit):
    give(user, 15 if limit == "credits" else 100)
    cap_the_day(15 if limit == "day" else 100)
    Balance.objects.update(monthly_cap_nanos=15 * CENT if limit == "month" else None)
    gate = threading.Event()
    provider.default = lambda request: Says("Short.", gate=gate)
    start_run(user)
    start_run(user)

    with driving():
        wait_until(lambda: provider.requests and Reply.objects.filter(waiting_for=Wait.OTHER_CALLS).exists())
        assert len(provider.requests) == 1
        gate.set()

    assert [reply.status for reply in Reply.objects.all()] == ["done", "done"]


def test_the_site_bears_a_crash_once_and_the_hard_caps_count_its_worst_case(user, pooled):
    give(user, 100)
    run, call = crash_mid_call(user)

    drive_all()
    with transaction.atomic():
        # The lost worker was only frozen, and wakes.
        charges.settle(run, call.charge, Cost(3 * CENT, 3 * CENT))
    charges.settle_orphans()

    assert (cents_left(user), site_cents()) == (100, 10)
    assert "no credits were taken" in Reply.objects.get().notices[-1]
    assert (Run.objects.get().spent_nanos, SiteDay.objects.get().absorbed_nanos) == (10 * CENT, 10 * CENT)
    assert_books_balance(user)


def test_a_settlement_that_dies_halfway_is_made_again_in_full(user, pooled):
    give(user, 100)
    run, call = crash_mid_call(user)
    run.refresh_from_db()

    with transaction.atomic():
        charges.settle(run, call.charge, Cost(3 * CENT, 3 * CENT))
        transaction.set_rollback(True)
    drive_all()

    assert (cents_left(user), site_cents()) == (100, 10)


def test_a_hold_settles_on_the_day_that_it_began(user, pooled, monkeypatch):
    give(user, 100)
    today = timezone.localdate()
    crash_mid_call(user)
    monkeypatch.setattr(timezone, "localdate", lambda: today + timedelta(days=1))

    drive_all()

    assert list(SiteDay.objects.values_list("date", "spent_nanos")) == [(today, 10 * CENT)]


def test_a_room_deleted_mid_call_costs_the_day_its_hold_once(user, pooled, provider):
    give(user, 100)
    provider.script("alpha", hangs())
    run = start_run(user)

    with driving():
        wait_until(lambda: provider.requests)
        with transaction.atomic():
            Run.objects.select_for_update().get(pk=run.pk).room.delete()
    charges.settle_orphans()
    charges.settle_orphans()

    assert (cents_left(user), site_cents()) == (100, 10)
    assert_books_balance(user)


@pytest.mark.parametrize("delete", [User.delete, lambda user: delete_account(user.pk)])
def test_deleting_an_account_mid_call_keeps_its_spend_and_strands_no_hold(user, pooled, provider, delete):
    give(user, 100)
    provider.script("alpha", Says("One two three."), hangs())
    start_run(user)
    drive_all()
    start_run(user)

    with driving():
        wait_until(lambda: len(provider.requests) == 2)
        delete(user)

    assert site_cents() == 3 + 10
    assert not Charge.objects.exists()


def test_staff_cannot_take_back_what_is_held(user, pooled):
    give(user, 15)
    crash_mid_call(user)

    with pytest.raises(credits.Overdrawn):
        credits.give(Grant(user=user, nanos=-6 * CENT))
    give(user, -5)
    drive_all()

    assert cents_left(user) == 10
