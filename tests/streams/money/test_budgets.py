import threading
from decimal import Decimal

import pytest
from django.db import IntegrityError

from providers.events import Usage
from providers.facts import ModelFacts, Price
from streams import commands
from streams.figures import dollars
from streams.models import Balance, Charge, Run
from streams.money import charges
from streams.money.meter import Cost, Meter
from streams.money.streamed_text import StreamedText
from tests.providers.reading import delta, sse
from tests.support.provider import Raw, Says, hangs, refuses
from tests.support.runs import drive_all, driving, fresh
from tests.support.waiting import wait_until

CENT = 10_000_000


def test_no_call_starts_unless_its_worst_case_fits(start, provider, local):
    run, *_ = start(*["local/paid"] * 12, budget_nanos=CENT)

    drive_all()

    assert (fresh(run).reason, run.spent_nanos, provider.requests) == ("budget", 0, [])


def test_a_call_that_does_not_fit_yet_waits_for_those_in_flight(start, provider, local):
    gate = threading.Event()
    provider.script("paid", Says("Cheap.", gate=gate, usage=(1, 1)))
    run, _, second = start("local/paid", "local/paid", budget_nanos=30 * CENT)

    with driving():
        wait_until(lambda: provider.requests and fresh(second).waiting_for)
        assert len(provider.requests) == 1
        gate.set()

    assert (fresh(run).reason, fresh(second).status) == ("done", "done")


def test_a_rejected_request_costs_nothing(start, provider, local):
    provider.script("paid", refuses(401))
    run, reply = start("local/paid")

    drive_all()

    assert (fresh(reply).cost_nanos, fresh(run).spent_nanos, run.held_nanos) == (0, 0, 0)


def test_a_stopped_stream_is_charged_an_estimate(start, provider, local):
    provider.script("paid", hangs("one two three"))
    run, reply = start("local/paid")

    with driving():
        wait_until(lambda: fresh(reply).text)
        commands.stop(run)

    assert fresh(reply).estimated
    assert 0 < reply.cost_nanos == fresh(run).spent_nanos < reply.charge.held_nanos


def test_a_stream_that_ignores_its_limit_is_cut_at_its_hold(start, provider, local):
    provider.script("paid", hangs("word " * 5000))
    run, reply = start("local/paid")

    drive_all()

    assert (fresh(reply).status, reply.error_kind) == ("stopped", "past_hold")
    assert 100 <= len(reply.text.split()) < 120
    assert fresh(run).spent_nanos <= reply.charge.held_nanos


def test_an_overrun_is_recorded_and_shown_and_nothing_more_starts(start, provider, local):
    provider.script("paid", Says("Dear.", usage=(1000, 1)))
    run, first, _ = start("local/paid", "local/paid", budget_nanos=30 * CENT)

    drive_all()

    assert (fresh(run).reason, run.spent_nanos, len(provider.requests)) == ("budget", 1_002_000_000, 1)
    assert "billed more" in fresh(first).notices[-1]


def test_a_later_run_of_the_room_expects_the_overrun_again(start, provider, local):
    provider.script("paid", Says("Dear.", usage=(1000, 1)))
    first, _ = start("local/paid")
    drive_all()
    second, _ = start("local/paid", room=first.room, budget_nanos=50 * CENT)

    drive_all()

    assert (fresh(second).reason, len(provider.requests)) == ("budget", 1)


def test_indentation_is_not_taken_for_tokens():
    text = StreamedText()
    text.add(("\n" + " " * 24 + "pass") * 100)

    assert text.fewest_tokens == 100


def test_a_waiting_call_is_not_sent_to_a_new_address_at_the_old_price(start, provider, local):
    gate = threading.Event()
    provider.script("alpha", Says("First.", gate=gate))
    local.max_parallel = 1
    local.save()
    _, _, second = start("local/alpha", "local/alpha")

    with driving():
        wait_until(lambda: provider.requests and fresh(second).waiting_for)
        local.base_url = provider.url.replace("/v1", "/elsewhere/v1")
        local.save()
        gate.set()

    assert (fresh(second).status, len(provider.requests)) == ("failed", 1)


def bills_ten_cents(request):
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "cost": "0.10"}
    return Raw(200, sse(delta("stop", content="Hi.") | {"usage": usage}))


def test_a_free_model_that_bills_is_kept_within_the_budget(start, provider, local):
    provider.default = bills_ten_cents
    local.max_parallel = 1
    local.save()
    run, *_ = start(*["local/alpha"] * 4, budget_nanos=25 * CENT)

    drive_all()

    assert (fresh(run).reason, run.spent_nanos) == ("budget", 20 * CENT)


def test_a_free_model_that_bills_is_kept_within_the_monthly_cap(start, provider, local, user):
    provider.default = bills_ten_cents
    Balance.objects.create(user=user, monthly_cap_nanos=25 * CENT)

    for _ in range(3):
        run, _ = start("local/alpha")
        drive_all()

    assert (fresh(run).reason, len(provider.requests)) == ("monthly_cap", 2)


def test_an_unknown_price_is_not_shown_as_free():
    meter = Meter(ModelFacts("m"), 10, None)
    meter.start()
    meter.usage = Usage(10, 10)

    assert meter.bill(complete=True, ended_at=0).cost_nanos is None


def test_a_charge_is_settled_once_and_outlives_its_run(start, provider, local):
    provider.script("paid", Says("Hi.", usage=(10, 0)))
    run, reply = start("local/paid")
    drive_all()

    charges.settle(fresh(run), reply.charge, Cost(99 * CENT))
    assert fresh(run).spent_nanos == CENT
    commands.delete_room(run.room)

    assert Charge.objects.get().cost_nanos == CENT


@pytest.mark.parametrize("past_the_cap", [{"budget_nanos": 5000 * CENT + 1}, {"max_seconds": 3601}])
def test_the_database_holds_the_hard_limits(start, local, past_the_cap):
    start("local/alpha")

    with pytest.raises(IntegrityError):
        Run.objects.update(**past_the_cap)


@pytest.mark.parametrize(
    ("reasoning_seen", "seconds", "nanos"),
    [("", 0.5, 110_000), ("", 5, 1_010_000), ("", 500, CENT), ("Hm", 500, 11_000)],
)
def test_a_cut_during_hidden_reasoning_is_estimated_by_the_time_that_it_ran(reasoning_seen, seconds, nanos):
    meter = Meter(ModelFacts("m", reasoning=True, price=Price(Decimal(1), Decimal(1))), 10, CENT)
    meter.start()
    meter.started_at = 1
    meter.reasoning.add(reasoning_seen)

    assert meter.bill(complete=False, ended_at=1 + seconds).cost_nanos == nanos


@pytest.mark.parametrize("complete", [False, True])
@pytest.mark.parametrize(("silent_seconds", "nanos"), [(0, 11_000), (5, 1_011_000), (500, CENT)])
def test_hidden_reasoning_before_an_answer_is_estimated_from_the_silence(silent_seconds, nanos, complete):
    meter = Meter(ModelFacts("m", reasoning=True, price=Price(Decimal(1), Decimal(1))), 10, CENT)
    meter.start()
    meter.started_at, meter.first_token_at = 1, 1 + silent_seconds
    meter.text.add("Yes")

    assert meter.bill(complete=complete, ended_at=1000).cost_nanos == nanos


def test_the_providers_own_figure_beats_the_listed_price():
    meter = Meter(ModelFacts("m", price=Price(Decimal(1), Decimal(1))), 10, CENT)
    meter.start()
    meter.usage = Usage(10, 10, cost_usd=Decimal("0.0000000011"))

    assert meter.bill(complete=True, ended_at=0).cost_nanos == 2


def test_a_surrogate_pair_split_between_chunks_is_joined():
    meter = Meter(ModelFacts("m"), 0, None)
    for piece in ["a\ud83d", "\ude00b"]:
        meter.text.add(piece)

    assert str(meter.text) == "a😀b"


@pytest.mark.parametrize(
    ("nanos", "shown"),
    [(0, "$0.00"), (1, "$0.000000001"), (123_456, "$0.00012"), (5 * CENT, "$0.05"), (5000 * CENT, "$50.00")],
)
def test_money_is_shown_to_a_useful_precision(nanos, shown):
    assert dollars(nanos) == shown
