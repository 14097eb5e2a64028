"""Each vendor's request against its documented rules."""

import json

import pytest

from providers.dialects import parameters
from providers.facts import ModelFacts
from providers.prompts import Image, Message, Prompt, Tool, ToolCall
from providers.vendors import CONNECTABLE
from tests.providers.reading import HELLO, delta, endpoint, read, request, sse
from tests.support.forms import API_KEY

OWN = "https://models.example/v1"
# The base URL, the limit's name, whether usage is asked for, and what a temperature of 2 becomes.
RULES = {
    "openai": ("https://api.openai.com/v1", "max_completion_tokens", True, 2),
    "mistral": ("https://api.mistral.ai/v1", "max_tokens", False, 1.5),
    "groq": ("https://api.groq.com/openai/v1", "max_tokens", True, 2),
    "together": ("https://api.together.ai/v1", "max_tokens", False, 1),
    "openrouter": ("https://openrouter.ai/api/v1", "max_tokens", True, 2),
    "fireworks": ("https://api.fireworks.ai/inference/v1", "max_tokens", True, 2),
    "deepseek": ("https://api.deepseek.com", "max_tokens", True, 2),
    "xai": ("https://api.x.ai/v1", "max_completion_tokens", True, 2),
    "cerebras": ("https://api.cerebras.ai/v1", "max_tokens", True, 2),
    "cohere": ("https://api.cohere.ai/compatibility/v1", "max_tokens", False, 1),
    "sambanova": ("https://api.sambanova.ai/v1", "max_tokens", True, 2),
    "deepinfra": ("https://api.deepinfra.com/v1/openai", "max_tokens", True, 2),
    "huggingface": ("https://router.huggingface.co/v1", "max_tokens", True, 2),
    "moonshot": ("https://api.moonshot.ai/v1", "max_tokens", True, 1),
    "nvidia": ("https://integrate.api.nvidia.com/v1", "max_tokens", True, 2),
    "azure": (OWN, "max_completion_tokens", True, 2),
    "bedrock": (OWN, "max_tokens", True, 2),
    "alibaba": ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "max_tokens", True, 1.99),
    "zai": ("https://api.z.ai/api/paas/v4", "max_tokens", True, 1),
    **dict.fromkeys(["ollama", "lmstudio", "llamacpp", "vllm", "custom"], (OWN, "max_tokens", True, 2)),
}
SCORE = {
    "type": "object",
    "properties": {"minimum": {"type": "integer", "minimum": 1}},
    "required": ["minimum"],
}
SEARCH = Tool("search", "Search the notes.", {"type": "object", "properties": {}})
PICTURE = (Message("user", "What is it?", (Image("image/png", b"PNG"),)),)


def tool_turns(signature=""):
    calls = (ToolCall("call.1", "search", '{"q": "tea"}', signature), ToolCall("call.2", "search", '{"q": '))
    return (
        *HELLO,
        Message("assistant", tool_calls=calls, reasoning="I should look."),
        Message("tool", "One.", tool_call_id="call.1"),
        Message("tool", "Two.", tool_call_id="call.2"),
    )


@pytest.mark.parametrize("slug", [vendor.slug for vendor in CONNECTABLE if vendor.dialect == "openai"])
def test_a_vendor_is_sent_exactly_what_its_rules_allow(slug):
    base_url, limit, asks_usage, temperature = RULES[slug]

    sent = request(slug, system="Be brief.", temperature=2)

    assert sent.url == f"{base_url}/chat/completions"
    assert sent.headers == (
        {"api-key": API_KEY} if slug == "azure" else {"authorization": f"Bearer {API_KEY}"}
    )
    assert sent.json == {
        "model": "some-model",
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello."}],
        "stream": True,
        "temperature": temperature,
        limit: 4000,
    } | ({"stream_options": {"include_usage": True}} if asks_usage else {})


def test_anthropics_request():
    sent = request("anthropic", "claude-haiku-4-5", system="Be brief.", temperature=2, cache=True)

    assert sent.url == "https://api.anthropic.com/v1/messages"
    assert sent.headers == {"x-api-key": API_KEY, "anthropic-version": "2023-06-01"}
    cached = {"type": "text", "text": "Hello.", "cache_control": {"type": "ephemeral"}}
    assert sent.json == {
        "model": "claude-haiku-4-5",
        "system": "Be brief.",
        "messages": [{"role": "user", "content": [cached]}],
        "max_tokens": 4000,
        "temperature": 1,
        "stream": True,
    }


def test_googles_request():
    sent = request("google", "gemini-2.5-flash", system="Be brief.", temperature=2)

    assert sent.url == (
        "https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-flash:streamGenerateContent?alt=sse"
    )
    assert sent.headers == {"x-goog-api-key": API_KEY}
    assert sent.json == {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": [{"role": "user", "parts": [{"text": "Hello."}]}],
        "generationConfig": {"maxOutputTokens": 4000, "temperature": 2},
    }


def test_a_typed_model_id_cannot_steer_googles_address():
    assert "/models/..%2Ffiles%3Fx%23:stream" in request("google", "../files?x#").url


def test_every_vendor_that_needs_a_key_says_where_to_make_one():
    assert all(vendor.keys_url.startswith("https://") for vendor in CONNECTABLE if vendor.needs_key)


@pytest.mark.parametrize(
    "written",
    [
        "openai/o3",
        "openai/gpt-5.6-luna",
        "azure/gpt-6",
        "anthropic/claude-opus-4-7",
        "anthropic/claude-sonnet-5",
        "google/gemini-3.6-flash",
        "moonshot/kimi-k2.5",
    ],
)
def test_a_model_that_refuses_a_temperature_is_sent_none_and_the_user_is_told(written):
    slug, model = written.split("/")

    prompt, notices = parameters.fit(endpoint(slug), ModelFacts(model), Prompt(HELLO, 100, temperature=0.5))

    assert prompt.temperature is None
    assert notices == ["This model sets its own temperature, so yours was left out."]


@pytest.mark.parametrize(
    ("slug", "model", "added"),
    [
        ("groq", "openai/gpt-oss-20b", {"reasoning_effort": "high"}),
        ("moonshot", "kimi-k3", {"reasoning_effort": "high"}),
        ("moonshot", "kimi-k2.6", {}),
        ("openai", ModelFacts("gpt-4o", reasoning=False), {}),
        ("zai", "glm-5", {}),
        ("openrouter", "x/y", {"reasoning": {"effort": "high"}}),
        ("alibaba", "qwen", {"enable_thinking": True, "thinking_budget": 3000}),
        ("anthropic", "claude-haiku-4-5", {"thinking": {"type": "enabled", "budget_tokens": 3000}}),
        ("anthropic", ModelFacts("claude-haiku-4-5", max_output=1024), {}),
        (
            "anthropic",
            ModelFacts("claude-opus-5", adaptive_thinking=True),
            {"thinking": {"type": "adaptive", "display": "summarized"}, "output_config": {"effort": "high"}},
        ),
    ],
)
def test_effort_is_sent_in_each_vendors_words(slug, model, added):
    assert request(slug, model, effort="high").json == request(slug, model).json | added


def test_gemini_takes_a_budget_or_a_level_by_generation():
    def config(model):
        return request("google", model, effort="low").json["generationConfig"]["thinkingConfig"]

    assert config("gemini-2.5-pro") == {"includeThoughts": True, "thinkingBudget": 1000}
    assert config("gemini-3.6-flash") == {"includeThoughts": True, "thinkingLevel": "low"}


def test_anthropic_gets_no_temperature_while_it_thinks():
    assert "temperature" not in request("anthropic", "claude-haiku-4-5", effort="low", temperature=0.2).json


@pytest.mark.parametrize(
    ("written", "used"),
    [
        ("mistral/mistral-medium-latest", "high high high"),
        ("mistral/mistral-large-latest", "low medium high"),
        ("mistral/zai-glm-5", "low high high"),
        ("google/gemma-4-31b-it", "minimal high high"),
        ("moonshot/kimi-k3.1-pro", "low high high"),
        ("openai/gpt-5-pro", "high high high"),
        ("openai/gpt-5.5-pro", "medium medium high"),
        ("openai/gpt-6-astra", "low medium high"),
    ],
)
def test_a_model_gets_the_nearest_effort_that_it_takes_and_the_user_is_told(written, used):
    slug, model = written.split("/")

    for wanted, nearest in zip(["low", "medium", "high"], used.split(), strict=True):
        _, notices = parameters.fit(endpoint(slug), ModelFacts(model), Prompt(HELLO, 100, effort=wanted))

        assert f'"{nearest}"' in json.dumps(request(slug, model, effort=wanted).json)
        assert [f"so {nearest} was used" in notice for notice in notices] == [True] * (wanted != nearest)


@pytest.mark.parametrize(
    "model", ["claude-opus-5", "claude-sonnet-5-6", "claude-haiku-5-5", "claude-fable-5-2"]
)
def test_a_claude_that_thinks_unasked_is_asked_for_the_summary(model):
    body = request("custom", model, dialect="anthropic", temperature=0.5).json

    assert body["thinking"] == {"type": "adaptive", "display": "summarized"}
    assert not {"output_config", "temperature"} & set(body)
    assert request("anthropic", model, effort="low").json["thinking"] == body["thinking"]
    assert "thinking" not in request("anthropic", model, without={"effort"}).json


@pytest.mark.parametrize("model", ["claude-opus-4-8", "claude-haiku-4-5", "claude-3-5-sonnet-20241022"])
def test_an_older_claude_is_not_made_to_think(model):
    assert "thinking" not in request("anthropic", ModelFacts(model, adaptive_thinking=True)).json


@pytest.mark.parametrize("messages", [HELLO, PICTURE, tool_turns()], ids=["text", "image", "tool result"])
def test_claude_through_openrouter_is_asked_to_cache_and_others_are_not(messages):
    def sent(model, cache=True):
        return request("openrouter", model, messages=messages, cache=cache).json["messages"]

    assert sent("anthropic/claude-opus-5")[-1]["content"][0] == {
        "type": "text",
        "text": messages[-1].text,
        "cache_control": {"type": "ephemeral"},
    }
    assert "cache_control" not in str([sent("anthropic/claude-opus-5", cache=False), sent("openai/gpt-6")])


def test_openrouter_gets_each_signed_thought_back_whole_and_in_order():
    text, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "data": "X"}
    pieces = [{"text": "I "}, {"text": "look.", "signature": None}, {"signature": "A"}, {"text": "Again."}]
    details = [*(text | piece for piece in pieces), text | {"signature": "B"}, sealed, sealed]
    call = delta("tool_calls", tool_calls=[{"id": "t", "function": {"name": "search"}}])

    def carried(details):
        stream = sse(*(delta(reasoning_details=[each]) for each in details), call)
        turns = tool_turns(read(endpoint("openrouter"), stream).calls[0].signature)
        return request("openrouter", messages=turns).json["messages"][1].get("reasoning_details")

    assert carried(details) == [
        text | {"text": "I look.", "signature": "A"},
        text | {"text": "Again.", "signature": "B"},
        sealed,
        sealed,
    ]
    assert carried(details[:2]) is None


def test_images_in_each_dialect():
    text = {"type": "text", "text": "What is it?"}

    assert request("openai", messages=PICTURE).json["messages"][0]["content"] == [
        text,
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,UE5H"}},
    ]
    assert request("anthropic", messages=PICTURE).json["messages"][0]["content"] == [
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "UE5H"}},
        text,
    ]
    assert request("google", messages=PICTURE).json["contents"][0]["parts"] == [
        {"inlineData": {"mimeType": "image/png", "data": "UE5H"}},
        {"text": "What is it?"},
    ]


def test_a_schema_in_each_dialect():
    closed = SCORE | {"additionalProperties": False}

    assert request("openai", schema=closed).json["response_format"] == {
        "type": "json_schema",
        "json_schema": {"name": "answer", "schema": closed, "strict": True},
    }
    assert request("openai", schema=SCORE).json["response_format"]["json_schema"]["strict"] is False
    assert request("google", schema=SCORE).json["generationConfig"]["responseJsonSchema"] == SCORE
    assert request("anthropic", schema=SCORE).json["output_config"]["format"]["schema"] == closed | {
        "properties": {"minimum": {"type": "integer", "description": "(minimum: 1)"}}
    }


@pytest.mark.parametrize(("slug", "model"), [("deepseek", "chat"), ("custom", ModelFacts("m", schema=False))])
def test_a_model_without_schemas_is_asked_by_prompt_alone(slug, model):
    body = request(slug, model, schema=SCORE).json

    assert "response_format" not in body
    assert json.dumps(SCORE) in body["messages"][0]["content"]


def test_an_unknown_server_is_asked_for_a_schema_both_ways():
    body = request("custom", dialect="anthropic", schema=SCORE).json

    assert json.dumps(SCORE) in body["system"]
    assert "format" in body["output_config"]


def test_tool_turns_in_openais_dialect():
    body = request("openai", messages=tool_turns(), tools=(SEARCH,)).json

    assert body["tools"] == [{"type": "function", "function": vars(SEARCH)}]
    _, asked, first, _ = body["messages"]
    assert [call["function"]["arguments"] for call in asked["tool_calls"]] == ['{"q": "tea"}', "{}"]
    assert set(asked) == {"role", "content", "tool_calls"}
    assert first == {"role": "tool", "content": "One.", "tool_call_id": "call.1"}


def test_deepseek_gets_its_reasoning_back_and_mistral_ids_of_nine_characters():
    assert (
        request("deepseek", messages=tool_turns()).json["messages"][1]["reasoning_content"]
        == "I should look."
    )
    _, asked, *results = request("mistral", messages=tool_turns()).json["messages"]
    ids = [call["id"] for call in asked["tool_calls"]]
    assert ids == [result["tool_call_id"] for result in results]
    assert [len(each) for each in set(ids) if each.isalnum()] == [9, 9]


def test_anthropic_gets_its_signed_thinking_back_and_another_vendor_does_not():
    def block(kind, index, **fields):
        return {"type": f"content_block_{kind}", "index": index, **fields}

    stream = sse(
        block("start", 0, content_block={"type": "thinking", "thinking": ""}),
        block("delta", 0, delta={"type": "thinking_delta", "thinking": "Hm."}),
        block("delta", 0, delta={"type": "signature_delta", "signature": "SEAL"}),
        block("start", 1, content_block={"type": "tool_use", "id": "t", "name": "search"}),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
    )
    turns = tool_turns(read(endpoint("anthropic"), stream).calls[0].signature)

    _, asked, results = request("anthropic", messages=turns).json["messages"]

    assert asked["content"][:2] == [
        {"type": "thinking", "thinking": "Hm.", "signature": "SEAL"},
        {"type": "tool_use", "id": "call_1", "name": "search", "input": {"q": "tea"}},
    ]
    assert [result["tool_use_id"] for result in results["content"]] == ["call_1", "call_2"]
    assert "SEAL" not in str([request(slug, messages=turns).json for slug in ["google", "openrouter"]])


def test_gemini_gets_its_signature_back_and_results_by_name():
    part = {"functionCall": {"name": "search"}, "thoughtSignature": "SEAL"}
    stream = sse({"candidates": [{"content": {"parts": [part]}, "finishReason": "STOP"}]})
    [call] = read(endpoint("google"), stream).calls

    _, asked, results = request("google", messages=tool_turns(call.signature)).json["contents"]

    assert call.id
    assert [part.get("thoughtSignature") for part in asked["parts"]] == ["SEAL", None]
    assert [part["functionResponse"]["name"] for part in results["parts"]] == ["search", "search"]


def test_no_turn_is_empty_and_sides_alternate():
    messages = (*HELLO, Message("assistant", " "), Message("user", "Again."))

    assert request("mistral", messages=messages).json["messages"] == [
        {"role": "user", "content": "Hello.\n\nAgain."}
    ]
