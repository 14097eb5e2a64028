"""What a draft says will happen is what then happens."""

import re

import pytest

from fights.debate.estimate import estimate
from streams.figures import dollars_at_least
from streams.models import Balance, Reply, Run
from tests.fights.support import stage
from tests.streams.money.support import CENT, cap_the_day, give
from tests.support.provider import Says
from tests.support.runs import drive_all

# A likely speech costs $2, and holds $3.
FIGHTERS = [{"model": "pooled/alpha", "max_tokens": 300}] * 2


@pytest.fixture
def limited(user, owner, pooled, provider):
    """A draft of ten rounds, in which one limit leaves this many cents."""
    provider.default = lambda request: Says("A point.", usage=(1, 200))

    def draft(limit, cents, rounds=10):
        left = dict.fromkeys(["budget", "credits", "daily_cap", "monthly_cap"], 5000) | {limit: cents}
        give(user, left["credits"])
        cap_the_day(left["daily_cap"])
        Balance.objects.update(monthly_cap_nanos=left["monthly_cap"] * CENT)
        return stage(owner, *FIGHTERS, max_rounds=rounds, budget_usd=left["budget"] / 100)

    return draft


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("budget", "The budget will probably end it at about round 4"),
        ("credits", "Your credit will probably pause it at about round 4"),
        ("monthly_cap", "Your monthly cap will probably pause it at about round 4"),
        ("daily_cap", "daily limit for pooled models will probably pause it at about round 4"),
    ],
)
def test_a_draft_names_the_limit_that_will_end_it_and_the_round(limited, limit, words):
    fight = limited(limit, 850)
    forecast = estimate(fight.row, 10).forecast

    assert words in fight.page()
    assert 600 * CENT == forecast.likely_nanos <= forecast.worst_nanos
    assert limit == "daily_cap" or forecast.worst_nanos == 850 * CENT
    export = fight.run()
    assert (fight.row.run.reason, len(export["turns"]), export["cost_usd"]) == (limit, 3, "6")


@pytest.mark.parametrize(
    ("limit", "advice"),
    [
        ("budget", "add $18.01 to the budget"),
        ("credits", "staff for $18.01 more"),
        ("monthly_cap", "Raise the cap in Settings by $18.01"),
        ("daily_cap", "Wait until tomorrow"),
    ],
)
def test_a_fight_in_which_no_call_can_start_stays_a_draft_and_says_what_to_change(limited, limit, advice):
    fight = limited(limit, 299)

    page = fight.page()

    assert advice in page
    assert "Likely cost" not in page
    assert advice in fight.post("start", expect=409).text
    assert fight.export()["status"] == "draft"


def test_the_amount_that_a_draft_asks_for_is_enough(limited):
    fight = limited("budget", 299 + 1801)

    assert "It will probably end with its last round" in fight.page()
    assert fight.run()["stop_reason"] == "max_rounds"


def test_a_draft_never_asks_for_more_than_the_hard_limit(limited):
    assert "No budget can pass $50" in limited("budget", 850, rounds=40).page()


def test_a_draft_is_refused_only_if_the_engine_would_refuse_its_first_call(owner, local, provider):
    fight = stage(owner, *[{"model": "local/paid", "max_tokens": 10}] * 2, max_rounds=1)
    fight.run()
    hold = Reply.objects.get().charge.held_nanos

    for budget, status in [(hold - 1, 409), (hold, 302)]:
        again = stage(owner, *[{"model": "local/paid", "max_tokens": 10}] * 2, max_rounds=1)
        Run.objects.filter(fight=again.row).update(budget_nanos=budget)
        again.post("start", expect=status)


def test_the_time_limit_is_foreseen_at_the_models_own_pace(owner, local):
    fight = stage(owner, "local/alpha", "local/alpha", max_rounds=20, max_minutes=1, length="brief")
    assert "The time limit will probably end it at about round 16" in fight.page()

    stage(owner, "local/alpha", "local/alpha", max_rounds=1).run()
    Reply.objects.update(duration_ms=10_000, output_tokens=100)

    assert "The time limit will probably end it at about round 4" in fight.page()


def test_more_rounds_that_cannot_start_leave_the_fight_as_it_ended(limited, owner):
    fight = limited("budget", 500, rounds=2)
    fight.run()

    assert "No call can start" in owner.get(f"{fight.url}more/").text
    fight.post("more", expect=409, rounds=2, question="Why?")

    assert (fight.export()["stop_reason"], fight.row.max_rounds) == ("max_rounds", 2)
    assert not fight.row.questions.exists()


def test_a_set_says_where_it_will_stop_and_does_not_start_without_funds(user, owner, pooled, provider):
    prompts = "\n".join(f"Question {number}?" for number in range(30))
    form = {"prompts": prompts, "model": ["pooled/alpha", "pooled/beta"], "max_tokens": 3}
    address = owner.post("/prompt-sets/new/", form).url
    provider.default = lambda request: Says("One two three.")
    assert "your credit has $0.00 left" in owner.post(f"{address}start/").text
    assert not Run.objects.exists()
    give(user, 80)

    said = re.search(r"Your credit will probably pause it at about prompt (\d+)", owner.get(address).text)
    assert "The budget will probably end it" in owner.get(f"{address}cost/", {"budget_usd": "0.1"}).text
    owner.post(f"{address}start/")
    drive_all()

    assert (int(said[1]), len(provider.requests)) == (14, 26)


@pytest.mark.parametrize(
    ("nanos", "shown"), [(1, "$0.000000001"), (12_100_000, "$0.013"), (151_000_000, "$0.16")]
)
def test_an_amount_that_must_be_enough_is_rounded_up(nanos, shown):
    assert dollars_at_least(nanos) == shown
