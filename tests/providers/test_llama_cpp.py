"""Three dialects against a real llama.cpp. Start one, and give its address in SPARRING_TEST_LLAMA_CPP."""

import asyncio
import json
import os
from contextlib import aclosing

import jsonschema
import pytest

from providers.calling import client
from providers.calling.truncation import truncation_warning
from providers.catalogue.discovery import list_models
from providers.endpoints import Endpoint
from providers.errors import Failure, ProviderError
from providers.prompts import Image, Message, Prompt, Tool, ToolCall
from providers.vendors import VENDORS
from tests.providers.reading import Reading

URL = os.environ.get("SPARRING_TEST_LLAMA_CPP", "")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not URL, reason="SPARRING_TEST_LLAMA_CPP is not set")]


@pytest.fixture(params=["openai", "responses", "anthropic"])
def ask(request):
    endpoint = Endpoint(VENDORS["custom"], request.param, URL)

    async def call(prompt):
        [model, *_], got = await list_models(endpoint), Reading()
        async with aclosing(client.stream(endpoint, model, prompt)) as events:
            async for event in events:
                got.take(event)
        return got

    def ask(*messages, max_tokens=12, **asked):
        return asyncio.run(call(Prompt(messages, max_tokens, temperature=0, **asked)))

    return ask


def test_text_usage_and_the_token_limit(ask):
    question = Message("user", "Tea is the finest drink in the world. " * 30 + "Write an essay about tea.")

    first, again = (ask(question, system="You are a writer.", cache=True) for _ in range(2))

    assert first.text.strip()
    assert (first.finish, first.usage.output_tokens) == ("length", 12)
    assert again.usage.input_tokens == first.usage.input_tokens > again.usage.cached_tokens > 200
    assert not truncation_warning(Prompt((question,), 12), again.usage.input_tokens)


# llama.cpp ignores a schema that comes in any other dialect, and a tiny model ignores the prompt's.
@pytest.mark.parametrize("ask", ["openai"], indirect=True)
def test_a_schema_is_kept(ask):
    winner = {"winner": {"type": "string", "enum": ["A", "B"]}}
    schema = {"type": "object", "properties": winner, "required": ["winner"], "additionalProperties": False}

    got = ask(Message("user", "Who won, A or B?"), schema=schema, max_tokens=60)

    jsonschema.validate(json.loads(got.text), schema)


def test_tools_and_their_results_are_accepted(ask):
    got = ask(
        Message("user", "What is the weather?"),
        Message("assistant", tool_calls=(ToolCall("call_1", "weather", "{}"),)),
        Message("tool", "Rain.", tool_call_id="call_1"),
        tools=(Tool("weather", "Today's weather.", {"type": "object", "properties": {}}),),
    )

    assert got.usage.output_tokens > 0


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        (Message("user", "tea " * 200_000), Failure.TOO_LONG),
        (Message("user", "What is it?", (Image("image/png", b"PNG"),)), Failure.BAD_REQUEST),
    ],
    ids=["too long", "an image for a text model"],
)
def test_refusals_are_read(ask, message, kind):
    with pytest.raises(ProviderError) as raised:
        ask(message)

    assert (raised.value.kind, raised.value.rejected) == (kind, True)
