"""Other projects' recordings of real providers, each with the reading that the vendor's own SDK gives."""

import itertools
import json
import os
import random
from decimal import Decimal
from pathlib import Path

import pytest

from providers.catalogue import listings
from providers.dialects import failures
from providers.errors import Failure
from providers.facts import Price, PriceSource
from providers.prompts import Message
from providers.vendors import VENDORS
from tests.providers.reading import HELLO, endpoint, read, request
from tests.support.needs import reference_data

FINISHES = {
    **dict.fromkeys(["stop", "end_turn", "STOP", "completed"], "stop"),
    **dict.fromkeys(["length", "max_tokens", "MAX_TOKENS", "incomplete"], "length"),
    **dict.fromkeys(["tool_calls", "tool_use"], "tool_calls"),
    **dict.fromkeys(["refusal", "SAFETY"], "refusal"),
    None: None,
}
KINDS = {
    "bad-key": Failure.BAD_KEY,
    "401-html": Failure.BAD_KEY,
    "404-model": Failure.NOT_FOUND,
    "400-model": Failure.NOT_FOUND,
    "orphan-reasoning": Failure.BAD_REQUEST,
    "max-tokens-param": Failure.BAD_REQUEST,
    "422-validation": Failure.BAD_REQUEST,
    "context-overflow": Failure.TOO_LONG,
    "429": Failure.RATE_LIMITED,
    "out-of-credit": Failure.NO_CREDIT,
}
SPLITS = 20
FOLDERS = ["recordings", "more-recordings"]


def recordings(wanted):
    """Without the data there is one case, which skips."""
    data = Path(os.environ.get("SPARRING_TEST_DATA", ""))
    entries = [
        entry | {"folder": folder}
        for folder in FOLDERS
        if (index := data / folder / "index.json").exists()
        for entry in filter(wanted, json.loads(index.read_text()))
    ] or [{"file": "absent", "folder": FOLDERS[0]}]
    return pytest.mark.parametrize("entry", entries, ids=lambda entry: entry["file"])


def body_of(file, folder=FOLDERS[0]):
    return (reference_data(folder) / file).read_bytes()


def cuttings(body):
    yield [body]
    yield [body[at : at + 1] for at in range(len(body))]
    for seed in range(SPLITS):
        chance = random.Random(seed)
        cuts = sorted(chance.sample(range(len(body)), min(len(body), chance.randint(1, 200))))
        yield [body[start:end] for start, end in itertools.pairwise([0, *cuts, len(body)])]


@recordings(lambda entry: entry["kind"] not in ("http_error", "model_list"))
def test_a_stream_reads_as_recorded_wherever_it_is_cut(entry):
    body = body_of(entry["file"], entry["folder"])
    expect = entry["expect"] | entry["expect"].get("think_split", {})
    target = endpoint(entry["provider"] if entry["provider"] in VENDORS else "custom", entry["dialect"])
    declined = expect.get("refusal") or expect.get("block_reason")
    finish = "refusal" if declined else FINISHES[expect["finish"]]
    if finish == "stop" and expect["tool_calls"]:
        finish = "tool_calls"

    for chunks in cuttings(body):
        got = read(target, *chunks)

        assert (got.text, got.reasoning, got.finish) == (expect["text"], expect["reasoning"], finish)
        assert [(call.id, call.name) for call in got.calls] == [
            (call["id"], call["name"]) for call in expect["tool_calls"]
        ]
        for call, recorded in zip(got.calls, expect["tool_calls"], strict=True):
            if "raw_arguments" in recorded:
                assert call.arguments == recorded["raw_arguments"]
            else:
                assert json.loads(call.arguments) == recorded["arguments"]
        assert all(citation["url"] in got.text for citation in expect.get("citations", []))
        counts = [getattr(got.usage, f"{kind}_tokens", None) for kind in ["input", "cached", "output"]]
        assert counts == [expect[f"{kind}_tokens"] for kind in ["input", "cached_input", "output"]]
        assert getattr(got.usage, "cache_write_tokens", 0) == expect.get("cache_write_tokens", 0)
        assert float(getattr(got.usage, "cost_usd", None) or 0) == expect.get("reported_cost_usd", 0)
        assert (got.error and got.error.detail) == (expect["error"] and expect["error"]["message"])
        if declined:
            assert declined.lower() in got.notices[0].lower()


def carries_reasoning(entry):
    expect = entry["expect"]
    return expect.get("tool_calls") and expect.keys() & {"encrypted_reasoning_items", "signed_reasoning"}


@recordings(carries_reasoning)
def test_recorded_reasoning_goes_back_with_its_tool_calls(entry):
    body, expect = body_of(entry["file"], entry["folder"]), entry["expect"]
    got = read(endpoint(entry["provider"], entry["dialect"]), body)
    step = Message("assistant", got.text, tool_calls=tuple(got.calls))

    sent = request(entry["provider"], dialect=entry["dialect"], messages=(*HELLO, step)).json

    if expect.get("signed_reasoning"):
        [detail] = sent["messages"][1]["reasoning_details"]
        assert detail["text"] == expect["reasoning"]
        assert f'"{detail["signature"]}"' in body.decode()
    else:
        events = [json.loads(line[5:]) for line in body.splitlines() if line.startswith(b"data:")]
        done = [event["item"] for event in events if event["type"] == "response.output_item.done"]
        for field in ["type", "id", "call_id", "phase", "summary", "content", "encrypted_content"]:
            assert [item.get(field) for item in sent["input"][1:]] == [item.get(field) for item in done]


@recordings(lambda entry: entry["kind"] == "http_error")
def test_an_error_is_read_as_its_kind_with_its_message(entry):
    body = body_of(entry["file"], entry["folder"])

    error = failures.from_response(entry["status"], entry.get("headers", {}), body)

    assert [error.kind] == [kind for word, kind in KINDS.items() if word in entry["file"]]
    assert error.rejected
    if message := entry["expect"]["error"]["message"]:
        assert message in error.detail
    else:
        assert error.detail == ""
    assert error.retry_after == {"gemini/429-rate-limit.body": 48, "azure/429-rate-limit.body": 1}.get(
        entry["file"]
    )


@recordings(lambda entry: entry["kind"] == "model_list")
def test_a_list_holds_the_recorded_models(entry):
    body = body_of(entry["file"], entry["folder"])

    found = listings.entries(json.loads(body))

    assert len(found) == entry["expect"]["model_count"]
    assert listings.model_id(found[0]) == entry["expect"]["first_model_id"].removeprefix("models/")


def listed(slug, folder=None):
    found = listings.entries(json.loads(body_of(f"{folder or slug}/models.body")))
    return {facts.id: facts for facts in listings.chat_models(VENDORS[slug], found)}


@pytest.mark.parametrize(
    ("slug", "folder", "kept", "left_out"),
    [
        (
            "openai",
            None,
            "gpt-4o o3 o3-pro gpt-5.3-codex gpt-5.6-luna",
            "tts-1 sora-2 gpt-image-2 gpt-4-0613",
        ),
        ("google", "gemini", "gemini-2.5-pro gemma-4-31b-it", "aqa gemini-embedding-2 gemini-3-pro-image"),
        ("mistral", None, "mistral-small-latest", "mistral-embed mistral-ocr-latest voxtral-mini-latest"),
        ("groq", None, "openai/gpt-oss-20b", "whisper-large-v3 canopylabs/orpheus-v1-english"),
        ("together", None, "moonshotai/Kimi-K3", "hexgrad/Kokoro-82M openai/whisper-large-v3"),
        ("openrouter", None, "openrouter/auto-beta", "google/gemini-3.7-flash:batch"),
    ],
)
def test_only_chat_models_are_kept(slug, folder, kept, left_out):
    ids = set(listed(slug, folder))

    assert set(kept.split()) <= ids
    assert not set(left_out.split()) & ids


def test_listed_prices_are_read_in_each_vendors_unit():
    openrouter, together = listed("openrouter"), listed("together")

    assert listed("groq")["openai/gpt-oss-20b"].price == Price(*map(Decimal, ["0.075", "0.3", "0.0375"]))
    assert together["moonshotai/Kimi-K3"].price == Price(*map(Decimal, ["3", "15", "0.3"]))
    assert together["nim/meta/llama-3.2-11b-vision-instruct"].price is None
    assert openrouter["liquid/lfm-2.5-2.6b:free"].price.is_free
    router = openrouter["openrouter/auto-beta"]
    assert (router.price, router.price_source) == (None, PriceSource.VARIES)


def test_listed_capabilities_are_read_in_each_vendors_words():
    def summary(facts):
        return facts.context_length, facts.max_output, facts.vision, facts.tools, facts.reasoning

    claude = listed("anthropic")

    assert summary(claude["claude-opus-5"]) == (1_000_000, 128_000, True, None, True)
    assert claude["claude-opus-5"].adaptive_thinking is True
    assert claude["claude-haiku-4-5-20251001"].adaptive_thinking is False
    assert summary(listed("google", "gemini")["gemini-2.5-flash"]) == (1_048_576, 65_536, None, None, True)
    assert summary(listed("mistral")["mistral-medium-2505"]) == (131_072, None, True, True, False)
    assert summary(listed("groq")["openai/gpt-oss-20b"]) == (131_072, 65_536, False, True, True)
    assert summary(listed("openrouter")["qwen/qwen3.8-27b"]) == (262_144, 131_072, True, True, True)
