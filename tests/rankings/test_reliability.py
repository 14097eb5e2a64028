import csv
import io
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import strip_tags

from streams.models import Charge, Request
from tests.arena.support import ChatPage
from tests.support.provider import Says, refuses
from tests.support.runs import drive_all

PAGE = "/providers/reliability/"


def exported(client, **query):
    text = client.get(f"{PAGE}export.csv", query).text
    return {row["model"]: row for row in csv.DictReader(io.StringIO(text))}


def cells(row, names):
    return [row[name] for name in names.split()]


def verdict(client):
    lede = re.search(r'<p class="lede holds-up">(.*?)</p>', client.get(PAGE).text, re.DOTALL)[1]
    return " ".join(strip_tags(lede).split())


@pytest.fixture
def made(user):
    def record(model, count=1, *, hours_ago=1, **fields):
        name, model_id = model.split("/")
        sent_at = timezone.now() - timedelta(hours=hours_ago)
        fields = {"outcome": "answered", "first_token_ms": 100, "duration_ms": 500} | fields
        Request.objects.bulk_create(
            Request(user=user, connection_name=name, model_id=model_id, sent_at=sent_at, **fields)
            for _ in range(count)
        )

    return record


def test_real_calls_are_counted_and_looking_makes_none(owner, stranger, local, provider):
    provider.script("alpha", refuses(429), refuses(429), Says("Late."), Says("Cut", finish=None))
    chat = ChatPage.start(owner, "local/alpha")
    for prompt in ["One", "Two", "Three"]:
        chat.say(prompt)
    assert chat.html.count("See which provider holds up") == 1
    chat.post("delete")

    row = exported(owner)["local/alpha"]

    assert cells(row, "requests rate_limited failed answers no_answer calls first_try") == list("5212131")
    assert "1 cut off" in owner.get(PAGE).text
    assert len(provider.requests) == 5
    assert exported(stranger) == {}


def test_times_are_the_median_and_the_95th_percentile(owner, made):
    for number in range(1, 41):
        made("a/m", first_token_ms=10 * number, duration_ms=100 * number, tokens_per_second=50)
    made("a/m", outcome="failed", error_kind="timed_out", first_token_ms=None, duration_ms=120_000)

    times = "first_token_p50_ms first_token_p95_ms duration_p50_ms duration_p95_ms tokens_per_second"
    assert cells(exported(owner)["a/m"], times) == ["205", "380", "2050", "3800", "50.0"]


def test_a_period_holds_its_own_requests(owner, made):
    for hours in [1, 23, 25, 24 * 8, 24 * 31]:
        made("a/m", hours_ago=hours)

    assert [exported(owner, days=days)["a/m"]["requests"] for days in (1, 7, 30, "")] == list("2343")
    assert owner.get(PAGE, {"days": 1}).text.count('<rect class="fine"') == 2


@pytest.mark.parametrize("days", ["0", "-1", "367", "week", "1.5"])
def test_a_period_that_makes_no_sense_is_refused(owner, days):
    response = owner.get(f"{PAGE}export.csv", {"days": days})

    assert (response.status_code, "from 1 to 366" in response.text) == (400, True)


@pytest.mark.parametrize(
    ("steady", "shaky", "said"),
    [
        ((9, 0), (3, 6), "Too few calls to tell."),
        ((10, 0), (9, 0), "a/steady answered 10 of 10 calls at the first try. No other model"),
        ((20, 0), (18, 2), "No clear leader. a/steady answered 20 of 20 calls at the first try, but b/shaky"),
        ((20, 0), (14, 6), "a/steady is the most reliable. It answered 20 of 20"),
    ],
)
def test_a_leader_is_named_only_when_the_calls_show_one(owner, made, steady, shaky, said):
    for model, (at_once, late) in {"a/steady": steady, "b/shaky": shaky}.items():
        made(model, at_once)
        made(model, late, was_delayed=True)

    assert verdict(owner).startswith(said)


def test_a_stop_or_a_fault_of_the_users_is_not_held_against_the_provider(owner, made):
    made("a/m", 10)
    made("a/m", 2, outcome="failed", error_kind="too_long")
    made("a/m", outcome="stopped")
    made("a/m", outcome="adjusted", error_kind="bad_request", is_last=False)

    row = exported(owner)["a/m"]

    assert cells(row, "requests failed calls first_try too_few_calls") == ["14", "2", "10", "10", "no"]


def test_cost_is_what_was_paid_and_an_unknown_price_is_not_nothing(owner, user, made):
    for model, cost, absorbed in [("dear", 3_000_000, 1_000_000), ("dear", 2_000_000, 0), ("new", None, 0)]:
        made(f"a/{model}")
        money = {"cost_nanos": cost, "absorbed_nanos": absorbed, "settled_at": timezone.now()}
        Charge.objects.create(user=user, connection_name="a", model_id=model, **money)

    rows = exported(owner)

    assert float(rows["a/dear"]["cost_usd"]) == 0.004
    assert cells(rows["a/new"], "cost_usd unpriced_calls") == ["", "1"]
    assert "$0.002 each" in owner.get(PAGE).text


def test_a_blind_comparison_is_left_out_until_the_pick(owner, local, provider):
    provider.script("beta", refuses(503), refuses(401))
    chat = ChatPage.start(owner, "local/gamma")
    chat.arena("alpha", "beta", blind="on")
    chat.say("Which?")

    page = owner.get(PAGE).text
    assert (exported(owner), "local/" in page, "are left out until" in page) == ({}, False, True)
    assert PAGE not in chat.html

    chat.on_comparison("judge", verdict="tie")
    assert set(exported(owner)) == {"local/alpha", "local/beta"}


def test_a_blind_sets_failures_wait_with_its_answers(owner, local, provider):
    provider.script("alpha", Says("Cut", finish=None))
    fields = {"prompts": "One?\nTwo?", "model": ["local/alpha", "local/beta"]}
    address = owner.post("/prompt-sets/new/", fields).url
    owner.post(f"{address}start/")
    drive_all()
    assert exported(owner) == {}

    owner.post(f"{address}reveal/")
    assert cells(exported(owner)["local/alpha"], "requests failed") == ["2", "1"]


def test_a_connections_test_is_left_out_and_its_new_name_is_used(owner, local, provider):
    owner.post(f"/providers/{local.pk}/test/", {"call": "1"})
    assert (len(provider.requests), exported(owner)) == (1, {})

    ChatPage.start(owner, "local/alpha").say("Hi")
    owner.post(f"/providers/{local.pk}/edit/", {"name": "renamed"})
    ChatPage.start(owner, "renamed/alpha").say("Hi")

    assert {model: row["requests"] for model, row in exported(owner).items()} == {"renamed/alpha": "2"}


def test_one_model_can_be_drawn_alone_with_its_95th_percentile(owner, made):
    made("a/m")
    made("b/m")

    both, one = owner.get(PAGE).text, owner.get(PAGE, {"model": "b/m"}).text

    assert ("<title>a/m" in both, "<title>b/m" in both, ' dashed"' in both) == (True, True, False)
    assert ("<title>a/m" in one, "<title>b/m" in one, ' dashed"' in one) == (False, True, True)


def test_a_models_name_stays_text(owner, made):
    made("-a/<b>;=1")

    assert list(exported(owner)) == ["'-a/<b>;'=1"]
    assert "<b>" not in owner.get(PAGE).text


def test_the_page_makes_no_more_queries_as_it_grows(owner, made):
    def queries_with(model):
        made(model)
        with CaptureQueriesContext(connection) as queries:
            owner.get(PAGE)
        return len(queries)

    assert queries_with("a/m") >= queries_with("b/m")


@pytest.mark.parametrize("address", ["/providers/", "/providers/{}/", "/leaderboard/mine/"])
def test_it_is_linked_from_where_models_are_weighed(owner, local, address):
    assert f'href="{PAGE}"' in owner.get(address.format(local.pk)).text


def test_calls_that_all_failed_by_the_users_fault_are_not_called_too_few(owner, made):
    made("a/m", 12, outcome="failed", error_kind="bad_key")
    assert verdict(owner).startswith("The calls failed for a reason that you can fix.")
    assert "Too few" not in owner.get(PAGE).text

    made("b/m")
    page = owner.get(PAGE).text
    assert verdict(owner).startswith("Too few calls to tell.")
    assert (page.count("Needs a fix"), page.count("Too few to tell")) == (1, 1)
