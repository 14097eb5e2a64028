"""JSON mode, a seed and stop sequences, in each vendor's words."""

import pytest

from providers.dialects import parameters
from providers.facts import ModelFacts
from providers.prompts import Prompt
from tests.providers.reading import HELLO, endpoint, request

ASKED = {"json_mode": True, "seed": 0, "stop": ("END",)}


@pytest.mark.parametrize(("slug", "seed_field"), [("groq", "seed"), ("mistral", "random_seed")])
def test_chat_completions_take_all_three(slug, seed_field):
    body = request(slug, system="Give JSON.", **ASKED).json

    assert (body["response_format"], body[seed_field], body["stop"]) == ({"type": "json_object"}, 0, ["END"])
    assert body["messages"][0]["content"] == "Give JSON."


def test_gemini_takes_all_three():
    config = request("google", **ASKED).json["generationConfig"]

    assert (config["responseMimeType"], config["seed"], config["stopSequences"]) == (
        "application/json",
        0,
        ["END"],
    )


def test_anthropic_takes_the_stop_sequences_and_is_asked_for_json_in_words():
    sent = request("anthropic", **ASKED).json

    assert (sent["stop_sequences"], "seed" in sent) == (["END"], False)
    assert parameters.ASK_FOR_JSON in str(sent["system"])


@pytest.mark.parametrize(
    ("slug", "said"),
    [
        ("anthropic", "no JSON mode"),
        ("anthropic", "no seed"),
        ("deepseek", "no seed"),
        ("groq", "the word JSON"),
    ],
)
def test_the_user_is_told_what_was_left_out_or_added(slug, said):
    _, notices = parameters.fit(endpoint(slug), ModelFacts("some-model"), Prompt(HELLO, 100, **ASKED), ())

    assert any(said in notice for notice in notices)


@pytest.mark.parametrize("kind", [{"type": ["object", "null"]}, {}])
def test_an_object_is_known_however_its_type_is_written(kind):
    inner = kind | {"properties": {"age": {"type": "integer", "minimum": 0}}}
    schema = {
        "type": "object",
        "properties": {"person": {"$ref": "#/definitions/person"}},
        "required": ["person"],
        "additionalProperties": False,
        "definitions": {"person": inner},
    }

    assert request("groq", schema=schema).json["response_format"]["json_schema"]["strict"] is False
    sent = request("anthropic", schema=schema).json["output_config"]["format"]["schema"]["definitions"]
    assert sent["person"]["additionalProperties"] is False
    assert "minimum" not in sent["person"]["properties"]["age"]
