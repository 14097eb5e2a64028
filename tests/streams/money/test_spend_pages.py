from datetime import UTC, date, datetime

import pytest
from django.db import transaction
from django.utils import timezone

from streams import commands
from streams.models import Balance, Charge, Reply
from streams.money import spend_chart, statement
from streams.money.holds import Holds, NoFunds
from streams.money.meter import Cost
from streams.money.spend import Month
from tests.streams.money.support import CENT, cents_left, give, start_fight, start_run
from tests.support.runs import drive_all

MARCH = date(2025, 3, 1)


def charge(user, model, cents, at=None):
    connection, _, model_id = model.partition("/")
    made = Charge.objects.create(
        user=user,
        connection_name=connection,
        model_id=model_id,
        cost_nanos=None if cents is None else cents * CENT,
        settled_at=timezone.now(),
    )
    Charge.objects.filter(pk=made.pk).update(created_at=at or timezone.now())


def march(day, hour=12):
    return datetime(2025, 3, day, hour, tzinfo=UTC)


def test_a_month_adds_up_by_day_connection_and_model(user, stranger):
    charge(user, "groq/llama", 10, march(1, 0))
    charge(user, "groq/qwen", 20, march(31, 23))
    charge(user, "openai/gpt", 40, march(31))
    charge(user, "openai/new", None, march(31))
    charge(user, "openai/gpt", 999, datetime(2025, 4, 1, tzinfo=UTC))
    charge(stranger.user, "openai/gpt", 999, march(2))

    month = Month(user.pk, MARCH)

    def cents(totals):
        return [(total.name, total.nanos // CENT) for total in totals]

    assert cents(month.by_day) == [("1 March", 10), ("31 March", 60)]
    assert cents(month.by_connection) == [("openai", 40), ("groq", 30)]
    assert cents(month.by_model) == [
        ("openai/gpt", 40),
        ("groq/qwen", 20),
        ("groq/llama", 10),
        ("openai/new", 0),
    ]
    assert (month.total.calls, month.total.unpriced) == (4, 1)
    bars = spend_chart.chart(month).bars
    assert [(round(bar.y), round(bar.height)) for bar in bars] == [(83, 17), (33, 67), (0, 33)]


def test_days_and_months_follow_the_sites_time_zone(user, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    charge(user, "groq/llama", 10, march(1, 20))
    charge(user, "groq/llama", 20, march(31, 20))

    assert [(total.name, total.nanos) for total in Month(user.pk, MARCH).by_day] == [("2 March", 10 * CENT)]


def test_settings_shows_this_months_spend_to_its_owner_alone(user, owner, stranger, client):
    charge(user, "groq/<b>llama", 123)
    charge(user, "groq/new", None)

    page = owner.get("/settings/").text

    assert all(
        part in page for part in ["$1.23", "groq/&lt;b&gt;llama", "<rect", "1 call at an unknown price"]
    )
    assert "llama" not in stranger.get("/settings/spend/").text
    assert [client.get(f"/settings/{name}/").status_code for name in ["spend", "credits"]] == [302, 302]


@pytest.mark.parametrize(
    "query", ["month=0001-01", "month=9999-12", "month=x%00", "page=0", "page=" + "9" * 30]
)
def test_odd_addresses_still_give_a_page(owner, query):
    assert [owner.get(f"/settings/{name}/?{query}").status_code for name in ["spend", "credits"]] == [
        200,
        200,
    ]


def test_a_cap_is_set_and_removed_and_leaves_the_credits_alone(user, owner):
    give(user, 5)

    assert owner.post("/settings/spend/", {"monthly_cap_usd": "$7,50"}).url == "/settings/#spend"
    assert "of your cap of $7.50" in owner.get("/settings/").text

    owner.post("/settings/spend/", {"monthly_cap_usd": ""})
    assert (Balance.objects.get().monthly_cap_nanos, cents_left(user)) == (None, 5)


@pytest.mark.parametrize("typed", ["-1", "lots", "1e99", "NaN", "0.0000000001"])
def test_a_bad_cap_is_shown_again(owner, typed):
    response = owner.post("/settings/spend/", {"monthly_cap_usd": typed})

    assert response.status_code == 400
    assert f'value="{typed}"' in response.text


def test_the_cap_pauses_a_fight_until_it_is_raised(user, owner, local, provider):
    charge(user, "groq/llama", 499)
    charge(user, "groq/llama", 99_999, march(1))
    owner.post("/settings/spend/", {"monthly_cap_usd": "5"})
    address = start_fight(owner, "local/alpha", "local/paid")
    drive_all()

    assert owner.get(f"{address}export.json").json()["pause_reason"] == "monthly_cap"
    assert [request.body["model"] for request in provider.requests] == ["alpha"]

    owner.post("/settings/spend/", {"monthly_cap_usd": "10"})
    owner.post(f"{address}resume/")
    drive_all()

    assert owner.get(f"{address}export.json").json()["status"] == "finished"


def test_under_a_cap_a_model_with_no_price_is_not_called(user, owner, local):
    owner.post("/settings/spend/", {"monthly_cap_usd": "5"})
    run = start_run(user, "local/alpha")

    with pytest.raises(NoFunds) as refusal, transaction.atomic():
        Holds(run, []).add(run.replies.get(), Cost(None))

    assert "price is unknown" in refusal.value.outcome.detail


def test_the_statement_runs_to_the_balance_across_pages(user, owner, pooled, monkeypatch):
    monkeypatch.setattr(statement, "PAGE_SIZE", 2)
    give(user, 100)
    run = start_run(user, "pooled/alpha", "pooled/beta")
    drive_all()
    give(user, -4)
    give(user, 10)
    commands.delete_room(run.room)

    entries = [entry for number in "123" for entry in statement.page(user.pk, number)[1]]

    lines = [(entry.nanos // CENT, entry.balance_nanos // CENT) for entry in entries]
    assert lines == [(10, 100), (-4, 90), (-3, 94), (-3, 97), (100, 100)]
    assert "pooled/" in owner.get("/settings/credits/?page=2").text.partition("<table")[2]


def test_a_blind_column_is_not_named_in_spend_or_statement(user, owner, pooled):
    give(user, 100)
    start_run(user, "pooled/alpha")
    drive_all()
    Reply.objects.update(concealed=True)

    pages = [owner.get(f"/settings/{page}").text for page in ["", "spend/", "credits/"]]

    assert all("$0.03" in page and "alpha" not in page for page in pages)
