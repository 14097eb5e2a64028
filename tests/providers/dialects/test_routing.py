from dataclasses import replace

import pytest

from providers.dialects import routing
from tests.providers.reading import endpoint, request
from tests.support.forms import API_KEY

RESPONSES = "o3 o3-pro gpt-5-nano gpt-5.3-codex codex-mini-latest gpt-6.3-astra ft:o4-mini:acme::1 prod-GPT5"
CHAT = "gpt-4o gpt-4.1-mini gpt-35-turbo gpt-5-search-api gpt-oss-120b demo1 grok-4"


@pytest.mark.parametrize("slug", ["openai", "azure"])
@pytest.mark.parametrize(("models", "path"), [(RESPONSES, "responses"), (CHAT, "chat/completions")])
def test_openais_reasoning_models_are_called_on_responses(slug, models, path):
    assert {request(slug, model).url.partition("/v1/")[2] for model in models.split()} == {path}


def test_a_custom_endpoint_keeps_the_dialect_that_was_chosen():
    assert request("custom", "gpt-6-astra").url.endswith("/chat/completions")
    assert request("custom", "gpt-4o", dialect="responses").url.endswith("/responses")


@pytest.mark.parametrize(
    ("model", "path"),
    [
        ("anthropic.claude-opus-5-5", "anthropic/v1/messages"),
        ("openai.gpt-6-astra", "openai/v1/responses"),
        ("xai.grok-4.6", "openai/v1/chat/completions"),
        ("google.gemma-4-31b", "openai/v1/chat/completions"),
        ("openai.gpt-oss-120b", "v1/chat/completions"),
        ("qwen.qwen3-32b", "v1/chat/completions"),
    ],
)
def test_bedrock_serves_each_family_under_its_own_path_with_one_key(model, path):
    sent = request("bedrock", model)

    assert sent.url == f"https://models.example/{path}"
    assert sent.headers["authorization"] == f"Bearer {API_KEY}"


@pytest.mark.parametrize(
    ("model", "chosen", "allowed"),
    [("o3-pro", 120, 900), ("openai/gpt-5.2-pro", 120, 900), ("o3-pro", 30, 30), ("gemini-3-pro", 120, 120)],
)
def test_a_pro_model_may_think_in_silence_unless_the_owner_chose_a_limit(model, chosen, allowed):
    connection = replace(endpoint("openai"), silence_seconds=chosen)

    assert routing.routed(connection, model).silence_seconds == allowed
