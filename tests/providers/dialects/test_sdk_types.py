"""Our requests for the newest models, held against the types in their vendors' own SDKs."""

import itertools
import json
from collections.abc import Iterable, Mapping
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

import pytest
from typing_extensions import get_type_hints, is_typeddict

from arena.chats.agent import TOOLS
from providers.catalogue import table
from providers.dialects import routing
from providers.prompts import Message
from providers.vendors import VENDORS
from tests.providers.dialects.test_requests import PICTURE, SCORE
from tests.providers.dialects.tool_steps import calling
from tests.providers.reading import HELLO, endpoint, read, request, sse

# The SDKs take seconds to import, so each is imported by the test that needs it.
pytestmark = [pytest.mark.slow, pytest.mark.once]


@cache
def fields_of(typed_dict):
    return get_type_hints(typed_dict, include_extras=True)


def fits(value, kind):
    """Stricter than pydantic, which passes over unknown keys and does not look inside an Iterable."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin in (Required, NotRequired, Annotated):
        return fits(value, inner[0])
    if origin in (Union, UnionType):
        return any(fits(value, each) for each in inner)
    if origin is Literal:
        return value in inner
    if is_typeddict(kind):
        fields = fields_of(kind)
        required = {name for name, each in fields.items() if get_origin(each) is Required}
        has_keys = isinstance(value, dict) and required <= value.keys() <= fields.keys()
        return has_keys and all(fits(value[name], fields[name]) for name in value)
    if origin and issubclass(origin, Mapping):
        return isinstance(value, dict) and all(fits(each, inner[1]) for each in value.values())
    if origin and issubclass(origin, Iterable):
        return isinstance(value, list) and all(fits(each, inner[0]) for each in value)
    return kind is Any or isinstance(value, int | float if kind is float else origin or kind)


def bodies(slug, model):
    """Every combination of what a prompt can hold."""
    target = routing.routed(endpoint(slug), model)
    got = read(target, sse(*calling(target.dialect, "search_notes", {"query": "tea"}, "U0VBTA==")))
    step = Message("assistant", got.text, tool_calls=tuple(got.calls))
    choices = {
        "messages": [
            (*HELLO, Message("assistant", "Yes?"), *PICTURE),
            (*HELLO, step, Message("tool", "Found.", tool_call_id=got.calls[0].id)),
        ],
        "effort": ["", "low", "medium", "high"],
        "tools": [(), TOOLS],
        "schema": [None, SCORE],
        "without": [(), ("carried", "summary")],
    }
    for chosen in itertools.product(*choices.values()):
        asked = dict(zip(choices, chosen, strict=True), system="Be brief.", temperature=0.5, cache=True)
        yield request(slug, table.facts(VENDORS[slug], model), **asked).json


@pytest.mark.parametrize(
    "model", ["gpt-6.3-astra", "gpt-6.2-sol", "gpt-6-luna", "gpt-5.5-pro", "gpt-5.3-codex"]
)
def test_openais_responses(model):
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming as Params

    for body in bodies("openai", model):
        assert fits(body, Params), body
    assert not fits(body | {"max_tokens": 1}, Params)
    assert not fits(body | {"input": [{"type": "function_call", "name": "search"}]}, Params)


def test_openais_chat_completions():
    from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming as Params

    for body in bodies("openai", "gpt-4.1"):
        for message in body["messages"]:
            message.pop("reasoning_details", None)  # Only OpenRouter signs, and so only it gets these back.
        assert fits(body, Params), body


@pytest.mark.parametrize(
    "model", ["claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5", "claude-fable-5-2"]
)
def test_anthropic(model):
    from anthropic.types.message_create_params import MessageCreateParamsStreaming as Params

    for body in bodies("anthropic", model):
        assert fits(body, Params), body
    assert not fits(body | {"thinking": {"type": "adaptive", "display": "all"}}, Params)


@pytest.mark.filterwarnings("error::UserWarning")  # The SDK only warns of an unknown enum value.
@pytest.mark.parametrize(
    "model", ["gemini-4-argon", "gemini-3.8-flash", "gemini-pro-latest", "gemma-4-31b-it"]
)
def test_google(model):
    from google.genai import types

    for body in bodies("google", model):
        for content in body.pop("contents"):
            assert types.Content.model_validate_json(json.dumps(content)).parts
        # The SDK holds in one object what it sends in and beside generationConfig.
        config = types.GenerateContentConfig.model_validate_json(
            json.dumps(body.pop("generationConfig") | body)
        )
        assert config.max_output_tokens == 4000
    with pytest.raises(ValueError, match="Extra inputs"):
        types.GenerateContentConfig.model_validate({"thinkingConfig": {"effort": "low"}})
