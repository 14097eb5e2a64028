"""Whole calls, through the worker's own code, to the stand-in provider."""

import logging
import time
from dataclasses import dataclass, replace

import pytest
from django.db import connection

from providers.calling import client, retries
from providers.calling.truncation import truncation_warning
from providers.errors import Failure
from providers.events import Waiting
from providers.prompts import Message, Prompt
from streams import commands
from streams.engine import calls
from streams.models import Charge
from streams.money import meter
from tests.providers.reading import HELLO, delta, sse
from tests.streams.conftest import OnceDriver
from tests.support.forms import API_KEY
from tests.support.provider import Raw, Says, hangs, refuses
from tests.support.runs import drive_all, driving
from tests.support.waiting import wait_until
from vault import unlock_lease

PAID_CALL = 10 * 1_000_000 + 5 * 2_000_000
ANSWER = Says("At last.", usage=(10, 5))


@pytest.fixture
def ask(start, provider, monkeypatch):
    """Make one call that meets these responses in turn, and return its reply."""

    def ask(*responses, on="local", **asked):
        prompt = replace(Prompt(HELLO, max_tokens=100), **asked)
        monkeypatch.setattr(OnceDriver, "prompt", lambda *args: prompt)
        provider.script("paid", *responses)
        _, reply = start(f"{on}/paid")
        drive_all()
        reply.refresh_from_db()
        return reply

    return ask


@pytest.fixture
def waits(monkeypatch):
    """What pages are told while a call waits."""
    shown, take = [], calls.Call._take

    def watch(call, event):
        if isinstance(event, Waiting):
            shown.append(event.message)
        take(call, event)

    monkeypatch.setattr(calls.Call, "_take", watch)
    return shown


def test_rate_limits_and_overloads_are_retried_under_one_charge(local, ask, provider):
    reply = ask(refuses(429), refuses(529), Raw(200, sse({"error": {"code": 503}})), ANSWER)

    assert (reply.status, reply.text, len(provider.requests)) == ("done", "At last.", 4)
    assert [charge.cost_nanos for charge in Charge.objects.all()] == [PAID_CALL]


def test_the_wait_is_the_providers_and_is_counted_down_in_our_own_words(local, ask, waits):
    ask(refuses(429, "Account 42 is over its limit", retry_after="3"), ANSWER)

    countdown = [f"The provider is limiting the rate. Trying again in {left} s" for left in [3, 2, 1]]
    assert waits == [*countdown, "Trying again"]


@pytest.mark.parametrize(
    ("response", "attempts", "kind"),
    [
        (refuses(429), 6, Failure.RATE_LIMITED),
        (refuses(503), 4, Failure.OVERLOADED),
        (refuses(429, retry_after="3600"), 1, Failure.RATE_LIMITED),
        (refuses(429, "insufficient_quota"), 1, Failure.NO_CREDIT),
        (refuses(402), 1, Failure.NO_CREDIT),
        (refuses(401), 1, Failure.BAD_KEY),
        (refuses(400, "temperature is not supported"), 1, Failure.BAD_REQUEST),  # None was sent.
        (refuses(400, "max_tokens is too large"), 1, Failure.BAD_REQUEST),
    ],
)
def test_a_refused_call_gives_up_when_it_should_and_costs_nothing(
    local, ask, provider, response, attempts, kind
):
    reply = ask(*[response] * 10)

    assert (reply.status, reply.error_kind, reply.cost_nanos) == ("failed", kind, 0)
    assert len(provider.requests) == attempts


def test_an_overload_after_the_first_token_is_billed_and_not_repeated(local, ask, provider):
    reply = ask(Raw(200, sse(delta(content="Half"), {"error": {"code": 503}})))

    assert (reply.status, reply.text, len(provider.requests)) == ("failed", "Half", 1)
    assert reply.estimated
    assert reply.cost_nanos > 0


def test_a_failure_after_long_hidden_reasoning_is_billed_and_not_repeated(local, ask, provider, monkeypatch):
    monkeypatch.setattr(client, "HIDDEN_WORK_SECONDS", -1)
    monkeypatch.setattr(meter, "HIDDEN_TOKENS_PER_SECOND", 10**9)
    local.corrections.create(model_id="paid", reasoning=True)

    reply = ask(Raw(200, sse({"error": {"code": 500}})))

    assert len(provider.requests) == 1
    assert reply.cost_nanos == reply.charge.held_nanos


@pytest.mark.parametrize("adaptive", [False, True])
def test_a_cut_claude_costs_its_whole_hold_only_if_it_may_have_reasoned(local, ask, adaptive, monkeypatch):
    monkeypatch.setattr(meter, "HIDDEN_TOKENS_PER_SECOND", 10**9)
    local.dialect = "anthropic"
    local.save()
    local.listed_models.update(reasoning=True, adaptive_thinking=adaptive)

    reply = ask(Raw(200, sse({"type": "ping"})))

    assert (reply.error_kind, reply.estimated) == ("cut_off", True)
    assert (reply.cost_nanos == reply.charge.held_nanos) == adaptive


def test_stop_during_a_wait_ends_it_and_costs_nothing(local, start, provider, waits, monkeypatch):
    monkeypatch.setattr(retries, "SECOND", 1)
    provider.script("paid", refuses(429, retry_after="100"))
    run, reply = start("local/paid")

    with driving():
        wait_until(lambda: waits)
        commands.stop(run)

    reply.refresh_from_db()
    assert (reply.status, reply.cost_nanos, len(provider.requests)) == ("stopped", 0, 1)


def test_the_key_is_fetched_again_for_each_attempt(keyed, user, ask, provider):
    @dataclass
    class LocksTheVault:
        def play(self, handler, request):
            unlock_lease.lock(user.pk)
            connection.close()
            refuses(429).play(handler, request)

    reply = ask(LocksTheVault(), ANSWER, on="keyed")

    assert (reply.error_kind, reply.cost_nanos, len(provider.requests)) == ("vault_locked", 0, 1)


@pytest.mark.parametrize(
    ("complaint", "asked", "field", "said"),
    [
        ("Unsupported value: 'temperature'", {"temperature": 0.2}, "temperature", "temperature"),
        ("Unrecognized argument: reasoning_effort", {"effort": "low"}, "reasoning_effort", "effort"),
        ("response_format is unavailable", {"schema": {"type": "object"}}, "response_format", "schema"),
        ("Extra inputs are not permitted: stream_options", {}, "stream_options", "token counts"),
        ("'max_tokens' is not supported with this model", {}, "max_tokens", "another name"),
    ],
)
def test_a_rejected_parameter_is_left_out_and_the_user_is_told(
    local, ask, provider, complaint, asked, field, said
):
    reply = ask(refuses(400, complaint), ANSWER, **asked)

    first, second = (request.body for request in provider.requests)
    assert set(first) - set(second) == {field}
    assert 100 in (second.get("max_tokens"), second.get("max_completion_tokens"))
    assert (reply.status, reply.cost_nanos) == ("done", PAID_CALL)
    assert [said in notice for notice in reply.notices] == [True]


def test_a_rejected_system_prompt_moves_into_the_first_message(local, ask, provider):
    ask(refuses(400, "System role not supported"), ANSWER, system="Be brief.")

    assert provider.requests[1].body["messages"] == [{"role": "user", "content": "Be brief.\n\nHello."}]


def test_a_parameter_is_given_up_only_once(local, ask, provider):
    reply = ask(*[refuses(400, "Unknown field max_tokens")] * 5)

    assert (reply.status, len(provider.requests)) == ("failed", 2)


def test_a_silent_server_is_left_at_the_connections_own_deadline(local, ask, provider):
    local.silence_seconds = 1
    local.save()

    reply = ask(hangs("Half"))

    assert (reply.error_kind, reply.text, len(provider.requests)) == (Failure.TIMED_OUT, "Half", 1)


def test_keep_alives_do_not_put_off_the_total_deadline(local, ask):
    class KeepsAlive:
        def play(self, handler, request):
            handler.begin(200, "text/event-stream")
            while True:
                handler.wfile.write(b": still here\n\n")
                time.sleep(0.05)

    local.total_seconds = 1
    local.save()

    assert ask(KeepsAlive()).error_kind == Failure.TIMED_OUT


def test_an_echoed_key_reaches_neither_the_reply_nor_the_log(keyed, ask, caplog):
    caplog.set_level(logging.DEBUG)

    reply = ask(refuses(401, f"Incorrect key {API_KEY}\0, or {API_KEY[:16]}..."), on="keyed")

    assert "Incorrect key [key], or [key]" in reply.error
    assert "marker" not in reply.error + caplog.text


def test_a_server_that_cuts_the_prompt_is_reported(local, ask):
    long = (Message("user", "The quick brown fox jumps over the lazy dog. " * 600),)

    cut = ask(Says("Yes.", usage=(2000, 1)), messages=long)
    whole = ask(Says("Yes.", usage=(6010, 1)), messages=long)

    assert ["cut the prompt: it read 2,000 tokens" in notice for notice in cut.notices] == [True]
    assert whole.notices == []


def test_a_count_that_exactly_fills_a_usual_context_is_a_cut():
    prompt = Prompt((Message("user", "The quick brown fox jumps over the lazy dog. " * 550),), 100)

    assert truncation_warning(prompt, 4096)
    assert not truncation_warning(prompt, 4200)


@pytest.mark.parametrize(("written", "finish"), [(99, "stop"), (100, "length")])
def test_an_answer_that_fills_its_limit_is_cut_whatever_a_responses_server_says(local, ask, written, finish):
    local.dialect = "responses"
    local.save()

    assert ask(Says("So", usage=(5, written))).finish == finish


def test_an_unverified_organisation_loses_summaries_and_streaming_but_keeps_its_effort(local, ask, provider):
    local.dialect = "responses"
    local.save()
    verify = "Your organization must be verified to"
    refusals = [
        refuses(400, f"{verify} {what}.") for what in ["generate reasoning summaries", "stream this model"]
    ]

    reply = ask(*refusals, ANSWER, effort="high")

    assert [(each.body["reasoning"], each.body["stream"]) for each in provider.requests] == [
        ({"effort": "high", "summary": "auto"}, True),
        ({"effort": "high"}, True),
        ({"effort": "high"}, False),
    ]
    assert (reply.status, reply.cost_nanos, len(reply.notices)) == ("done", PAID_CALL, 2)


@pytest.mark.parametrize(("is_late", "status", "sent"), [(True, 502, 2), (False, 502, 3), (True, 429, 3)])
def test_a_late_fault_of_an_unstreamed_call_is_billed_and_not_repeated(
    local, ask, provider, monkeypatch, is_late, status, sent
):
    monkeypatch.setattr(client, "HIDDEN_WORK_SECONDS", -1 if is_late else 1000)
    local.dialect = "responses"
    local.save()

    reply = ask(refuses(400, "You must be verified to stream this model."), refuses(status), ANSWER)

    assert len(provider.requests) == sent
    assert reply.cost_nanos > 0
