from importlib import import_module

import pytest
from django.apps import apps
from django.template.loader import render_to_string
from django.utils import timezone

from providers.events import Usage
from providers.facts import ModelFacts
from streams import commands
from streams.figures import speed_figures
from streams.models import Reply, Request
from streams.money.meter import Meter
from streams.speed import Speed
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving, fresh
from tests.support.waiting import wait_until


def rate(pieces, seconds_apart, reported=None, **facts):
    meter = Meter(ModelFacts("m", **facts), 10, None)
    meter.start()
    now = meter.started_at
    for piece in pieces:
        now += seconds_apart
        meter.text.add(piece)
        meter.time_piece(piece, now)
    meter.usage = reported and Usage(10, reported)
    return meter.timing(now).tokens_per_second


def test_the_rate_is_that_of_the_tokens_that_were_watched_arriving():
    assert rate([" word"] * 100, 1 / 160, 100) == 160
    assert rate([" word" * 50] * 2, 1, 100) == 50
    assert rate([" the"] * 100, 1 / 160) == 160


@pytest.mark.parametrize(("words", "seconds_apart"), [(1, 1), (2, 0.002), (10, 0.1), (500, 0.0001)])
def test_too_little_to_measure_gives_no_rate(words, seconds_apart):
    assert rate([" word"] * words, seconds_apart, words) is None


@pytest.mark.parametrize(("reported", "reasoning"), [(2000, None), (125, True)])
def test_reasoning_that_was_never_streamed_does_not_swell_the_rate(reported, reasoning):
    assert rate([" the"] * 100, 1 / 100, reported, reasoning=reasoning) == 100


@pytest.mark.parametrize(
    ("per_second", "shown"), [(0.1, "0.1"), (0.4, "0.4"), (0.999, "1"), (1234.4, "1,234")]
)
def test_a_slow_rate_does_not_show_as_nothing(per_second, shown):
    cells = render_to_string("streams/speed.html#cells", {"speed": Speed(tokens_per_second=per_second)})

    assert speed_figures(None, None, per_second) == [f"{shown} tokens/s"]
    assert f">{shown}</td>" in cells


def test_white_space_is_no_first_token():
    meter = Meter(ModelFacts("m"), 10, None)
    meter.start()
    meter.time_piece("\n", meter.started_at)
    meter.time_piece("Yes", meter.started_at + 3)

    assert meter.timing(meter.started_at + 3).first_token_ms == 3000


def test_occasional_waits_and_lost_calls_show_in_the_summary():
    quick = Request(outcome="answered", first_token_ms=200, duration_ms=400, tokens_per_second=300)
    slow = Request(outcome="answered", first_token_ms=2300, duration_ms=2500, tokens_per_second=75)
    limited = Request(outcome="failed", error_kind="rate_limited", is_last=False, duration_ms=50)
    timed_out = Request(outcome="failed", error_kind="timed_out", duration_ms=6000)
    stopped = Request(outcome="stopped", duration_ms=10)

    speed = Speed.of([quick, quick, limited, slow, timed_out, stopped])

    assert speed == Speed(6, 2, 1, 3, 1, 900, 3100, pytest.approx(150), 0)


def recorded():
    return list(Request.objects.order_by("sent_at").values_list("outcome", "error_kind", "is_last"))


def test_every_attempt_is_recorded_and_timed_from_the_first(user, local, start, provider):
    provider.script(
        "alpha", refuses(400, "Unknown stream_options"), refuses(429, retry_after="100"), refuses(503)
    )
    run, reply = start("local/alpha")

    drive_all()

    assert recorded() == [
        ("adjusted", "bad_request", False),
        ("failed", "rate_limited", False),
        ("failed", "overloaded", False),
        ("answered", "", True),
    ]
    assert Request.objects.get(is_last=True).first_token_ms == fresh(reply).first_token_ms >= 100
    commands.delete_room(run.room)
    assert user.requests.filter(connection=local, model_id="alpha").count() == 4


def test_waiting_for_a_slot_is_not_the_providers_time(local, start, provider):
    local.max_parallel = 1
    local.save()
    provider.script("alpha", Says("Slow", delay=0.2))
    _, _, second = start("local/alpha", "local/beta")

    drive_all()

    first, request = Request.objects.order_by("sent_at")
    assert (request.sent_at - first.sent_at).total_seconds() >= 0.2
    since_it_was_sent = fresh(second).charge.settled_at - request.sent_at
    assert second.duration_ms <= since_it_was_sent.total_seconds() * 1000 + 1


def test_a_stop_is_no_failure_even_if_the_connection_has_gone(local, start, provider):
    provider.script("alpha", refuses(429), hangs())
    run, _ = start("local/alpha")

    with driving():
        wait_until(lambda: len(provider.requests) == 2 and recorded())  # A crash would not lose it.
        local.delete()
        commands.stop(run)

    assert recorded() == [("failed", "rate_limited", False), ("stopped", "", True)]


def test_older_replies_get_a_request_and_a_rate_where_one_can_be_believed(local, start, provider):
    provider.script("delta", refuses(400))
    start("local/alpha", "local/beta", "local/gamma", "local/delta")
    drive_all()
    Request.objects.all().delete()
    for model, tokens in {"alpha": 101, "beta": 2, "gamma": 5000}.items():
        old = Reply.objects.filter(model_id=model)
        old.update(text="word " * 100, output_tokens=tokens, first_token_ms=100, duration_ms=600)

    migration = import_module("streams.migrations.0009_fill_requests")
    migration.fill_rates(apps, None)
    migration.fill_requests(apps, None)

    assert {each.model_id: (each.outcome, each.tokens_per_second) for each in Request.objects.all()} == {
        "alpha": ("answered", 200),
        "beta": ("answered", None),
        "gamma": ("answered", None),
        "delta": ("failed", None),
    }


def test_a_call_that_had_to_wait_is_marked_and_older_ones_are_too(local, start, provider):
    provider.script("alpha", refuses(429))
    provider.script("beta", refuses(400, "Unknown stream_options"))
    _, waited, _, retry = start("local/alpha", "local/beta", "local/gamma")
    drive_all()
    delayed = Request.objects.filter(was_delayed=True).values_list("model_id", "outcome")
    assert list(delayed.all()) == [("alpha", "answered")]

    Request.objects.update(was_delayed=False)
    Request.objects.filter(reply=retry).update(reply=waited, sent_at=timezone.now())
    import_module("streams.migrations.0019_request_was_delayed").mark_delayed(apps, None)

    assert list(delayed.all()) == [("alpha", "answered")]
