"""Streams that the recordings do not cover."""

import json
import time
from decimal import Decimal
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from providers.catalogue import listings
from providers.dialects import DIALECTS, failures
from providers.dialects.think_tags import part_unopened
from providers.errors import Failure
from providers.events import Usage
from providers.vendors import VENDORS
from tests.providers.reading import delta, endpoint, read, sse
from vault.secret import Secret

STOP = delta("stop")
FIELDS = [
    "choices",
    "delta",
    "content",
    "tool_calls",
    "function",
    "arguments",
    "usage",
    "completion_tokens",
    "cost",
    "error",
    "code",
    "message",
    "type",
    "index",
    "id",
    "name",
    "content_block",
    "text",
    "candidates",
    "parts",
    "functionCall",
    "usageMetadata",
    "finishReason",
    "finish_reason",
    "pricing",
    "prompt",
    "completion",
    "providers",
    "capabilities",
    "context_length",
    "details",
    "refusal",
    "reasoning_details",
    *["response", "output", "item", "status", "object"],
]
VALUES = st.sampled_from(
    [
        None,
        True,
        -1,
        7,
        1e308,
        "",
        "1e999999",
        "NaN",
        "error",
        "message_delta",
        "response.completed",
        "\ud83d",
    ]
)
ANY_JSON = st.recursive(
    VALUES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=5),
)


@pytest.mark.parametrize(
    ("said", "reasoning", "text"),
    [
        ("\n<think>a < b</think>\n\nYes.", "a < b", "Yes."),
        ("<think>never closed </thi", "never closed </thi", ""),
        ("Write <think>x</think> in it.", "", "Write <think>x</think> in it."),
        ("<thinking>plan</thinking>Tabs win.", "plan", "Tabs win."),
        ("[THINK]a[0][/THINK]Tabs win.", "a[0]", "Tabs win."),
        ("<|channel>thought\nplan<channel|>Tabs win.", "\nplan", "Tabs win."),
        ("<thought>a</think></thought>\n<think>b</think>[1] Yes.", "a</think>b", "[1] Yes."),
        ("<thinking> tags hold a plan.", "", "<thinking> tags hold a plan."),
        ("<think>", "", ""),
        ("<thin", "", "<thin"),
        ("  <b>bold</b>", "", "  <b>bold</b>"),
    ],
)
def test_think_tags_are_parted_however_the_tokens_fall(said, reasoning, text):
    for size in range(1, len(said) + 1):
        pieces = [delta(content=said[at : at + size]) for at in range(0, len(said), size)]

        got = read(endpoint(), sse(*pieces, STOP))

        assert (got.reasoning, got.text) == (reasoning, text)


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (sse(delta(content="Half")), Failure.CUT_OFF),
        (sse(delta(content="Half")) + b'data: {"choi', Failure.CUT_OFF),
        (sse(delta("error", content="Half"), "[DONE]"), Failure.CUT_OFF),
        (sse(delta(content="Half"), "not json"), Failure.GARBLED),
        (sse(delta(content="Half")) + b"data: " + b"x" * 1_100_000, Failure.GARBLED),
        (sse(delta(content="Half")) + b'error: {"code": 503, "message": "Busy"}\n', Failure.OVERLOADED),
    ],
    ids=range(6),
)
def test_a_broken_stream_fails_and_keeps_what_came(body, kind):
    got = read(endpoint(), body[:100], body[100:])

    assert (got.text, got.error.kind) == ("Half", kind)


@pytest.mark.parametrize(
    ("reason", "finish", "calls"),
    [
        ("tool_use", "tool_calls", 1),
        ("refusal", "refusal", 0),
        ("schema_enforcement_failed", None, 0),
        ("pause_turn", None, 0),
    ],
)
def test_claudes_calls_are_run_only_if_its_turn_ended_well(reason, finish, calls):
    call = {"type": "content_block_start", "content_block": {"type": "tool_use", "id": "t", "name": "search"}}
    end = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 9}}

    got = read(endpoint("anthropic"), sse(call, end))

    assert (got.finish, len(got.calls), got.usage.output_tokens) == (finish, calls, 9)
    assert bool(got.error) == (finish is None)


@pytest.mark.parametrize(("reason", "finish"), [("CONTINUATION", "length"), ("ESCALATION", "refusal")])
def test_geminis_rarer_endings_and_a_usage_without_its_prompt_count(reason, finish):
    usage = {"candidatesTokenCount": 2, "thoughtsTokenCount": 10, "totalTokenCount": 112}

    got = read(endpoint("google"), sse({"candidates": [{"finishReason": reason}], "usageMetadata": usage}))

    assert (got.finish, got.error, got.usage) == (finish, None, Usage(100, 12))


def test_a_web_page_is_not_an_answer_and_is_not_echoed():
    error = read(endpoint(), b"<html>\nInternal secrets\n</html>").error

    assert (error.kind, error.detail) == (Failure.GARBLED, "")


def test_a_server_that_answers_whole_is_understood():
    whole = {"choices": [{"message": {"content": "All\u2028of it."}, "finish_reason": "stop"}]}

    got = read(endpoint(), json.dumps(whole, indent=2, ensure_ascii=False).encode())

    assert (got.text, got.finish, got.error) == ("All\u2028of it.", "stop", None)


def test_calls_that_share_an_index_stay_apart():
    calls = [{"index": 0, "id": name, "function": {"name": name, "arguments": {"n": 1}}} for name in "ab"]

    got = read(endpoint(), sse(delta(tool_calls=calls), "[DONE]"))

    assert [(call.name, call.arguments) for call in got.calls] == [("a", '{"n": 1}'), ("b", '{"n": 1}')]
    assert got.finish == "tool_calls"


def test_endless_tool_arguments_hit_the_size_limit():
    piece = sse(delta(tool_calls=[{"index": 0, "function": {"arguments": "x" * 500_000}}]))

    assert "size limit" in str(read(endpoint(), *[piece] * 5, sse(STOP)).error)


@pytest.mark.parametrize(
    ("slug", "reported", "cost"),
    [
        ("custom", {"cost": 0.25}, Decimal("0.25")),
        ("custom", {"cost": -1}, None),
        ("custom", {"cost": 0}, None),
        ("openrouter", {"cost": 0}, 0),
        ("openrouter", {"cost": 1, "is_byok": True, "cost_details": {"upstream_inference_cost": 20}}, 21),
    ],
)
def test_a_reported_cost_counts_only_if_it_is_a_real_one(slug, reported, cost):
    usage = {"usage": {"prompt_tokens": 1, "completion_tokens": 1} | reported}

    assert read(endpoint(slug), sse(STOP, usage)).usage.cost_usd == cost


@given(ANY_JSON)
def test_no_json_raises_anything_but_a_provider_error(event):
    for dialect in DIALECTS:
        got = read(endpoint("custom", dialect), sse(json.dumps(event)))
        assert got.finish or str(got.error)
    assert str(failures.from_response(400, {}, json.dumps(event).encode()))
    entries = [event | {"id": "m"}] if isinstance(event, dict) else [event]
    for facts in listings.chat_models(VENDORS["custom"], entries):
        assert facts.price is None or facts.price.output >= 0


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (
            429,
            {"type": "insufficient_quota", "message": "You exceeded your current quota"},
            Failure.NO_CREDIT,
        ),
        (400, {"message": "Your credit balance is too low"}, Failure.NO_CREDIT),
        (403, "Your team has used all available credits", Failure.NO_CREDIT),
        (429, {"code": "1113", "message": "余额不足"}, Failure.NO_CREDIT),
        (429, {"details": [{"violations": [{"quotaId": "RequestsPerDay"}]}]}, Failure.NO_CREDIT),
        (
            429,
            {"message": "Reduce the length of your prompts, or see /settings/billing"},
            Failure.RATE_LIMITED,
        ),
        (403, {"message": "Input validation error: `max_new_tokens` must be <= 8193"}, Failure.TOO_LONG),
        (403, {"message": "Not available in your country"}, Failure.FORBIDDEN),
        (400, {"message": "x is not a valid model ID"}, Failure.NOT_FOUND),
        (400, {"message": "The supported API model names are a or b"}, Failure.NOT_FOUND),
        (500, {"message": "image input is not supported"}, Failure.BAD_REQUEST),
        (529, {"type": "overloaded_error"}, Failure.OVERLOADED),
        (504, {}, Failure.TIMED_OUT),
    ],
)
def test_a_vendors_words_decide_where_its_status_misleads(status, error, kind):
    assert failures.from_response(status, {}, json.dumps({"error": error}).encode()).kind == kind


def test_retry_after_in_each_of_its_forms():
    def wait(value, name="retry-after"):
        return failures.from_response(429, {name: value}, b"").retry_after

    assert (wait("7"), wait("0.5"), wait("1500", "retry-after-ms")) == (7, 0.5, 1.5)
    assert 0 < wait(formatdate(time.time() + 600, usegmt=True)) <= 600
    assert [wait(value) for value in ["soon", "-1", "inf", "²"]] == [None] * 4


@pytest.mark.parametrize(
    "echo", ["sk-proj-abcdefgh12345678", "sk-proj-abcd...", "sk-pr****5678", "…efgh12345678"]
)
def test_an_echoed_key_is_taken_out_whole_or_in_part(echo):
    redacted = failures.redact(f"Bad key {echo} given", Secret("sk-proj-abcdefgh12345678"))

    assert redacted.replace(".", "").replace("…", "") == "Bad key [key] given"


@pytest.mark.parametrize("said", ["Hm.\n</think>\n\nYes.", "Hm.</think>Yes.", "Hm.[/THINK]Yes."])
def test_reasoning_with_only_a_closing_tag_is_parted_from_the_answer(said):
    assert part_unopened(said, reasons=None) == ("Hm.", "Yes.")


@pytest.mark.parametrize(
    "said",
    [
        "No tag.",
        "The closing tag is:\n</think>\nPut it after the reasoning.",
        "The whole answer.</think>",
        "End with </think> and answer.",
        "End with `</think>`.",
        "So:\n```\n</think>\n```",
        "Write <think>x</think> in it.",
        '{"quote": "Hm.</think>Yes."}',
    ],
)
def test_an_answer_that_speaks_of_the_closing_tag_is_left_whole(said):
    assert part_unopened(said, reasons=None) == ("", said)


def test_whether_the_model_reasons_decides_what_a_closing_tag_means():
    assert part_unopened("Hm.\n</think>\nYes.", reasons=False) == ("", "Hm.\n</think>\nYes.")
    assert part_unopened("I will say:\n</think>\nYes.", reasons=True) == ("I will say:", "Yes.")
