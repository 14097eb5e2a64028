import json
from decimal import Decimal

import pytest

from providers.calling.tokens import most_prompt_tokens
from providers.errors import Failure
from providers.events import Usage
from providers.facts import ModelFacts
from providers.prompts import Message, Prompt
from tests.providers.dialects.test_requests import PICTURE, SCORE, SEARCH
from tests.providers.dialects.tool_steps import done, ended, function_call, said, thought
from tests.providers.reading import HELLO, endpoint, read, request, sse
from tests.support.forms import API_KEY

ASTRA = "gpt-6-astra"
ADDED = {"type": "response.output_item.added"}


def piece(kind, text):
    return {"type": f"response.{kind}.delta", "delta": text}


def heard(*events, slug="openai"):
    return read(endpoint(slug, "responses"), sse(*events))


def step(*items):
    got = heard(*done(*items), ended())
    results = [Message("tool", "Found.", tool_call_id=call.id) for call in got.calls]
    return (*HELLO, Message("assistant", got.text, tool_calls=tuple(got.calls)), *results)


def sent_back(messages, slug="openai", **options):
    return request(slug, ASTRA, messages=messages, **options).json["input"][1:]


def test_the_request_stores_nothing_and_has_tools_beside_reasoning():
    sent = request("openai", ASTRA, system="Be brief.", effort="high", temperature=1, tools=(SEARCH,))

    assert (sent.url, sent.headers) == (
        "https://api.openai.com/v1/responses",
        {"authorization": f"Bearer {API_KEY}"},
    )
    assert sent.json == {
        "model": ASTRA,
        "input": [
            {"type": "message", "role": "system", "content": "Be brief."},
            {"type": "message", "role": "user", "content": "Hello."},
        ],
        "max_output_tokens": 4000,
        "stream": True,
        "store": False,
        "reasoning": {"effort": "high", "summary": "auto"},
        "tools": [{"type": "function", **vars(SEARCH), "strict": False}],
        "include": ["reasoning.encrypted_content"],
    }


@pytest.mark.parametrize(
    ("model", "reasoning"),
    [
        (ModelFacts("gpt-6.3-astra"), {"summary": "auto"}),
        (ModelFacts("mine", reasoning=True), {"summary": "auto"}),
        (ModelFacts("gpt-5-chat-latest", reasoning=False), None),
        (ModelFacts("gpt-4o"), None),
    ],
)
def test_a_summary_is_asked_of_whatever_reasons(model, reasoning):
    assert request("custom", model, dialect="responses").json.get("reasoning") == reasoning


def test_an_image_and_a_schema():
    body = request("openai", ASTRA, messages=PICTURE, schema=SCORE).json

    assert body["input"][0]["content"] == [
        {"type": "input_text", "text": "What is it?"},
        {"type": "input_image", "image_url": "data:image/png;base64,UE5H", "detail": "auto"},
    ]
    assert body["text"] == {
        "format": {"type": "json_schema", "name": "answer", "schema": SCORE, "strict": False}
    }


def test_perplexity_is_sent_only_the_fields_that_it_has():
    sent = request(
        "perplexity", f"openai/{ASTRA}", effort="low", temperature=1, tools=(SEARCH,), schema=SCORE
    )

    assert sent.url == "https://api.perplexity.ai/v1/responses"
    assert not {"text", "include", "temperature"} & set(sent.json)
    assert (sent.json["reasoning"], sent.json["store"]) == ({"effort": "low"}, False)
    assert sent.json["response_format"]["json_schema"]["schema"] == SCORE


def test_items_go_back_in_their_order_with_ids_and_phases():
    items = [
        thought("A"),
        said("Looking.", phase="commentary"),
        function_call(),
        thought("B"),
        function_call(call_id="call_2"),
    ]

    assert sent_back(step(*items, thought("with nothing after it"))) == [
        *items,
        *({"type": "function_call_output", "call_id": f"call_{n}", "output": "Found."} for n in (1, 2)),
    ]


def test_reasoning_that_only_the_vendor_could_look_up_is_left_out_with_every_id():
    message, call, _ = sent_back(
        step(
            thought(None), said("Looking.", phase="commentary"), function_call() | {"thought_signature": "S"}
        )
    )

    assert message == {"type": "message", "role": "assistant", "content": "Looking.", "phase": "commentary"}
    assert (call.get("id"), call["call_id"], call["thought_signature"]) == (None, "call_1", "S")


@pytest.mark.parametrize("options", [{"slug": "azure"}, {"without": {"carried"}}])
def test_a_step_is_whole_without_its_reasoning_and_broken_arguments_are_not_sent_back(options):
    assert sent_back(step(thought("A"), said("Looking."), function_call(arguments='{"q": ')), **options)[
        :2
    ] == [
        {"type": "message", "role": "assistant", "content": "Looking."},
        {"type": "function_call", "call_id": "call_1", "name": "search", "arguments": "{}"},
    ]


def test_money_is_held_for_reasoning_that_is_carried_unseen():
    short, long = (Prompt(step(thought(seal), function_call()), 100) for seal in ["A", "A" * 50_000])

    assert most_prompt_tokens(long) - most_prompt_tokens(short) > 10_000


def test_parts_of_reasoning_and_messages_are_paragraphs_and_are_not_repeated():
    part = {"type": "response.reasoning_summary_part.added"}
    got = heard(
        *[ADDED, part, piece("reasoning_summary_text", "One"), piece("reasoning_summary_text", ".")],
        *[part, piece("reasoning_summary_text", "Two."), ADDED, piece("reasoning_text", "Three.")],
        *[ADDED, piece("output_text", "Well."), ADDED, piece("output_text", "Yes.")],
        ended(output=[thought("A", summary=[{"text": "One."}]), said("Well."), said("Yes.")]),
    )

    assert (got.reasoning, got.text, got.finish) == ("One.\n\nTwo.\n\nThree.", "Well.\n\nYes.", "stop")


def test_an_answer_that_comes_whole_is_understood():
    output = [
        thought("A", summary=[{"text": "Hm."}]),
        {"type": "web_search_call"},
        said("Yes."),
        function_call(),
    ]
    whole = {"object": "response", "status": "completed", "error": None, "output": output}

    got = read(endpoint("openai", "responses"), json.dumps(whole, indent=2).encode())

    assert (got.reasoning, got.text, got.finish, len(got.calls)) == ("Hm.", "Yes.", "tool_calls", 1)


def test_a_long_answer_survives_being_repeated_in_the_last_event():
    text = "語" * 200_000
    body = sse(piece("output_text", "語"), ended(output=[said(text)]))

    got = read(endpoint("openai", "responses"), body[:-2], body[-2:])

    assert (got.finish, got.error) == ("stop", None)


@pytest.mark.parametrize(
    ("details", "more", "cost"),
    [
        ({"cached_tokens": 60, "cache_write_tokens": 30}, {}, None),
        ({"cached_tokens": 60, "cache_write_tokens": 30}, {"cost_in_usd_ticks": 10**9}, Decimal("0.1")),
        ({"cache_read_input_tokens": 60, "cache_creation_input_tokens": 30}, {"cost": {"total_cost": 2}}, 2),
    ],
    ids=["OpenAI", "xAI", "Perplexity"],
)
def test_usage(details, more, cost):
    usage = {"input_tokens": 100, "output_tokens": 7, "input_tokens_details": details} | more

    assert heard(ended(usage=usage)).usage == Usage(100, 7, 60, 30, cost)


@pytest.mark.parametrize(
    ("why", "finish", "kind"),
    [
        ("max_output_tokens", "length", None),
        ("content_filter", "refusal", None),
        ("reasoning_deadline_exceeded", None, Failure.CUT_OFF),
    ],
)
def test_a_cut_answer_keeps_its_text_and_its_usage(why, finish, kind):
    end = ended("incomplete", incomplete_details={"reason": why}, usage={"output_tokens": 16})

    got = heard(piece("output_text", "Half"), end)

    assert (got.text, got.usage.output_tokens) == ("Half", 16)
    assert (got.finish, got.error and got.error.kind) == (finish, kind)


def test_a_stream_that_breaks_off_makes_no_call():
    got = heard(piece("output_text", "Half"), *done(function_call()))

    assert (got.text, got.calls, got.error.kind) == ("Half", [], Failure.CUT_OFF)


def test_a_refusal_is_no_answer():
    got = heard(piece("refusal", "I can"), piece("refusal", "not."), ended())

    assert (got.text, got.finish, got.notices) == ("", "refusal", ["The model declined: I cannot."])


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("insufficient_quota", Failure.NO_CREDIT),
        ("rate_limit_exceeded", Failure.RATE_LIMITED),
        ("context_length_exceeded", Failure.TOO_LONG),
        ("invalid_prompt", Failure.BAD_REQUEST),
        ("server_error", Failure.OVERLOADED),
    ],
)
def test_an_error_inside_a_200_in_each_of_its_shapes(code, kind):
    error = {"code": code, "message": "No."}
    shapes = [{"type": "error", **error}, {"type": "error", "error": error}, {"error": error}]

    for event in [*shapes, ended("failed", error=error), {"type": "response.failed", "error": error}]:
        failure = heard(event).error
        assert (failure.kind, failure.detail, failure.rejected) == (kind, "No.", True)
        assert not heard(ADDED, event).error.rejected
