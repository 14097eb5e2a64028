"""What the site pays for pooled calls, and what it spares its users."""

import pytest

from providers.calling import client
from providers.catalogue import choices
from providers.events import Text
from providers.facts import Price
from providers.models import OfferedModel, PooledConnection
from providers.prompts import Message, Prompt
from streams import commands
from streams.engine import endings
from streams.models import Charge, Reply, SiteDay
from streams.money import statement
from streams.money.holds import Holds
from streams.money.meter import HIDDEN_TOKENS_PER_SECOND, Cost
from tests.streams.money.support import (
    CENT,
    TenTokens,
    assert_books_balance,
    cap_the_day,
    cents_left,
    give,
    offer,
    site_cents,
    start_run,
)
from tests.streams.money.test_admin import CONNECTIONS, connection_form
from tests.streams.money.test_budgets import bills_ten_cents
from tests.support.provider import Says, hangs
from tests.support.runs import drive_all, driving, fresh
from tests.support.waiting import wait_until


@pytest.fixture
def offer_gamma(staff, provider):
    """The provider lists it at a cent for an output token."""
    provider.models = [{"id": "gamma", "pricing": {"prompt": "0", "completion": "0.01"}}]
    provider.default = lambda request: Says("One two three.")

    def add(**prices):
        fields = {f"offered_models-0-{name}": value for name, value in prices.items()}
        return staff.post(f"{CONNECTIONS}add/", connection_form(provider, **fields), follow=True).text

    return add


def test_the_known_price_is_filled_in(offer_gamma, staff, user):
    assert "The site bears" not in offer_gamma(input_price="", output_price="")

    offered = OfferedModel.objects.get()
    assert offered.price == Price(0, 10_000)
    page = staff.get(f"{CONNECTIONS}{offered.connection_id}/change/").text
    assert "$0 in and $10,000 out (the provider lists it)" in page


def test_a_model_with_no_price_at_all_is_not_offered(offer_gamma, provider, user):
    provider.models = [{"id": "gamma"}]

    assert "once you have entered one" in offer_gamma(input_price="", output_price="")
    assert choices.resolve_or_none(user, "pooled/gamma") is None


def test_a_keyed_model_is_offered_for_nothing_only_once_its_cost_is_stated(offer_gamma, provider, user):
    provider.models = [{"id": "gamma"}]

    assert "once you have entered its site price" in offer_gamma(output_price=0)
    assert choices.resolve_or_none(user, "pooled/gamma") is None
    assert "pooled/gamma" not in map(str, choices.choices(user))

    OfferedModel.objects.update(site_input_price=0, site_output_price=10_000)
    start_run(user, "pooled/gamma")
    drive_all()

    assert (cents_left(user), site_cents()) == (0, 3)


def test_a_keyless_server_is_offered_for_nothing_as_it_is(provider, user):
    offer(PooledConnection.objects.create(name="attic", vendor="custom", base_url=provider.url), "gamma", 0)

    assert choices.resolve(user, "pooled/gamma").facts.site_price.is_free


@pytest.mark.parametrize(("price", "paid"), [(0, 0), (1000, 0.3), (20_000, 6)])
def test_the_day_counts_what_the_site_pays_whatever_users_do(offer_gamma, user, price, paid):
    give(user, 100)
    assert ("The site bears the difference" in offer_gamma(output_price=price)) is (price < 10_000)

    start_run(user, "pooled/gamma")
    drive_all()

    assert (cents_left(user), site_cents()) == (100 - paid, 3)
    assert SiteDay.objects.get().absorbed_nanos == round(max(3 - paid, 0) * CENT)
    assert_books_balance(user)


@pytest.mark.parametrize("price", [0, 1000])
def test_the_daily_cap_stops_a_model_that_is_offered_below_its_cost(offer_gamma, user, provider, price):
    give(user, 100)
    cap_the_day(15)
    offer_gamma(output_price=price)

    run = start_run(user, *["pooled/gamma"] * 4)
    drive_all()

    assert (fresh(run).reason, len(provider.requests), site_cents()) == ("daily_cap", 2, 6)


def test_the_operators_own_site_price_beats_the_known_one(offer_gamma, user):
    offer_gamma(output_price=0, site_input_price=0, site_output_price=20_000)

    start_run(user, "pooled/gamma")
    drive_all()

    assert site_cents() == 6


def test_a_cost_that_the_provider_reports_counts_against_the_day(offer_gamma, user, provider):
    provider.models, provider.default = [{"id": "gamma"}], bills_ten_cents
    cap_the_day(25)
    offer_gamma(output_price=0, site_input_price=0, site_output_price=0)

    for _ in range(3):
        run = start_run(user, "pooled/gamma")
        drive_all()

    assert (fresh(run).reason, site_cents(), cents_left(user)) == ("daily_cap", 20, 0)


def test_a_stop_while_a_pooled_model_thinks_costs_the_time_that_it_ran(user, pooled, provider, monkeypatch):
    monkeypatch.setattr(TenTokens, "prompt", lambda *_: Prompt((Message("user", "Go."),), max_tokens=100_000))
    OfferedModel.objects.update(reasoning=True, output_price=1)
    give(user, 100)
    provider.script("alpha", hangs())
    run = start_run(user)

    with driving():
        wait_until(lambda: provider.requests)
        commands.stop(run)

    reply = Reply.objects.get()
    assert reply.cost_nanos / 1000 == pytest.approx(
        reply.duration_ms * HIDDEN_TOKENS_PER_SECOND / 1000, abs=2
    )
    assert reply.cost_nanos < reply.charge.held_nanos


def test_a_fault_of_sparrings_own_takes_no_credits(user, pooled, monkeypatch):
    async def breaks(*arguments):
        yield Text("One two three")
        raise RuntimeError

    monkeypatch.setattr(client, "stream", breaks)
    give(user, 100)

    start_run(user)
    drive_all()

    assert (Reply.objects.get().error_kind, cents_left(user), site_cents()) == ("fault", 100, 3)
    assert [entry.what for entry in statement.page(user.pk, "1")[1] if "pooled/" in entry.what] == []
    assert_books_balance(user)


def test_spend_says_at_most_after_a_crash_on_a_key_of_ones_own(start, local, owner):
    run, reply = start("local/paid")
    assert "At most" not in owner.get("/settings/spend/").text
    with commands.locked(run):
        holds = Holds(run, [reply])
        holds.add(reply, Cost(31 * CENT))
        holds.save()
        Reply.objects.update(status=Reply.Status.STREAMING)
        endings.recover(run)

    page = owner.get("/settings/spend/").text

    assert Charge.objects.get().is_upper_bound
    assert "At most <strong>$0.31</strong>" in page
    assert "<td>at most $0.31</td>" in page

    unpriced = Charge.objects.get()
    unpriced.pk, unpriced.reply, unpriced.cost_nanos, unpriced.is_upper_bound = None, None, None, False
    unpriced.save()

    assert "About <strong>$0.31</strong>" in owner.get("/settings/spend/").text
