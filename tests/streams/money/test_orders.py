import pytest

from providers.catalogue import choices
from streams import commands
from streams.models import Reply, Run
from streams.money import budgets
from tests.support.provider import Says
from tests.support.runs import drive_all, fresh

CENT = 10_000_000


@pytest.fixture
def order(user, local):
    def order(run, share_nanos, seconds=300, **options):
        ordered = commands.order(run, "once", share_nanos, seconds, **options)
        commands.queue_reply(ordered, choices.resolve(user, "local/paid"), Reply.Purpose.ANSWER)
        return ordered

    return order


def test_a_run_that_runs_out_leaves_its_order_its_share(start, order, provider):
    provider.default = lambda request: Says("Hi.", usage=(10, 45))
    run, *_ = start(*["local/paid"] * 9, budget_nanos=60 * CENT)
    ordered = order(run, 25 * CENT)

    drive_all()

    assert (fresh(run).reason, fresh(ordered).reason) == ("budget", "done")
    assert (run.spent_nanos, ordered.spent_nanos) == (20 * CENT, 10 * CENT)


def test_an_order_gets_what_its_run_leaves_but_not_the_next_orders_share(start, order):
    run, _ = start("local/paid", budget_nanos=100 * CENT)
    first, _ = order(run, 10 * CENT), order(run, 30 * CENT)
    assert (budgets.uncommitted(run), budgets.uncommitted(first)) == (60 * CENT, 10 * CENT)

    Run.objects.filter(pk=run.pk).update(status="finished", spent_nanos=15 * CENT)

    assert budgets.uncommitted(first) == 55 * CENT


def test_an_orders_overrun_comes_out_of_its_runs_budget(start, order):
    run, _ = start("local/paid", budget_nanos=100 * CENT)
    ordered = order(run, 10 * CENT, alongside=True)

    Run.objects.filter(pk=ordered.pk).update(spent_nanos=45 * CENT)

    assert budgets.uncommitted(run) == 55 * CENT


def test_stop_also_ends_what_was_ordered(start, order, provider):
    run, _ = start("local/paid")
    ordered = order(run, 25 * CENT)

    commands.stop(run)
    drive_all()

    assert (fresh(ordered).status, ordered.reason, provider.requests) == ("finished", "stopped", [])


@pytest.mark.parametrize(("own_limit", "left"), [(3600, 3300), (600, 600)])
def test_the_hour_covers_a_run_and_the_orders_that_follow_it(start, order, own_limit, left):
    run, _ = start("local/paid", max_seconds=own_limit)
    order(run, 0, 300)
    order(run, 0, 3600, alongside=True)

    assert budgets.seconds_left(run) == left
