"""Prices, capabilities, corrections and the picker."""

import datetime
import json
import re
import subprocess
import sys
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from genai_prices import Usage as TheirUsage
from genai_prices import calc_price

from providers.catalogue import choices, published_prices, table
from providers.catalogue.suggestions import suggested_pair
from providers.events import Usage
from providers.facts import FREE, Price, PriceSource, rate_in_words, to_nanos
from providers.models import RefreshedTable
from providers.templatetags.providers import thousands
from providers.vendors import VENDORS
from streams.models import Reply
from tests.support.provider import Says
from tests.support.runs import drive_all

EDIT = "/providers/model/?model="


def listing(internet, *models):
    internet.answer = lambda request: (200, {"data": list(models)})


def priced(name, price):
    return {"id": name, "pricing": {"prompt": price, "completion": price}}


def offered(client, query=""):
    return re.findall(
        r'data-value="(?!built-in)([^"]+)"', client.get("/providers/picker/", {"q": query}).text
    )


def test_a_price_comes_from_the_list_then_genai_prices_then_the_table(user, connect, internet):
    listing(internet, priced("gpt-4o", "0.000001"), priced("gpt-4o-mini", "0"))
    connect("openai")
    connect("deepinfra")
    in_table = next(name for name, row in table.load()["deepinfra"].items() if "price" in row)
    written = ["openai/gpt-4o", "openai/gpt-4o-mini", f"deepinfra/{in_table}", "openai/unheard-of"]

    found = [choices.resolve(user, model).facts for model in written]

    sources = [PriceSource.LIST, PriceSource.GENAI_PRICES, PriceSource.TABLE, None]
    assert [facts.price_source for facts in found] == sources
    assert (found[0].price.input, found[-1].price) == (1, None)
    assert (found[0].vision, found[0].context_length, found[-1].vision) == (True, 128_000, None)


@pytest.mark.parametrize(
    ("fields", "entry", "price"),
    [
        ({}, {"id": "m"}, None),
        ({}, priced("m", "0"), None),
        ({}, priced("m", "-1"), None),
        ({}, priced("m", "NaN"), None),
        ({}, priced("m", "1e20"), None),
        ({"vendor": "openrouter"}, priced("m", "0"), FREE),
        ({"vendor": "ollama"}, {"id": "m"}, None),  # The hosted one, with a key.
        ({"api_key": ""}, {"id": "m"}, FREE),
        ({"api_key": ""}, priced("m", "-1"), None),
        ({"base_url": "http://gpu.lan/v1"}, {"id": "m"}, None),
        ({"base_url": "http://gpu.lan/v1", "api_key": ""}, {"id": "m"}, FREE),
        ({"base_url": "http://gpu.lan/v1"}, priced("m", "0.000002"), Price(Decimal(2), Decimal(2))),
    ],
)
def test_what_is_free_and_what_is_unknown(user, connect, internet, fields, entry, price):
    internet.names["gpu.lan"] = ["192.168.1.5"]
    listing(internet, entry)

    connect(name="it", **fields)

    assert [choices.resolve(user, model).facts.price for model in ["it/m", "it/M"]] == [price, price]


@pytest.mark.parametrize("hour", [2, 14])
@pytest.mark.parametrize("input_tokens", [1000, 200_000, 200_001, 272_000, 272_001])
@pytest.mark.parametrize(
    "written",
    ["openai/gpt-5.6-luna", "anthropic/claude-opus-5", "google/gemini-2.5-pro", "deepseek/deepseek-v4-flash"],
)
def test_costs_equal_genai_prices_own_with_cache_tiers_and_peak_hours(
    monkeypatch, written, input_tokens, hour
):
    slug, model = written.split("/")
    when = datetime.datetime(2026, 10, 1, hour, tzinfo=datetime.UTC)
    monkeypatch.setattr(timezone, "now", lambda: when)
    theirs = TheirUsage(
        input_tokens=input_tokens, output_tokens=700, cache_read_tokens=300, cache_write_tokens=200
    )

    cost = published_prices.price(VENDORS[slug], model).cost(Usage(input_tokens, 700, 300, 200))

    assert cost == to_nanos(
        calc_price(theirs, model, provider_id=slug, genai_request_timestamp=when).total_price
    )


def test_hugging_face_is_priced_at_its_dearest_host(user, connect, internet):
    hosts = [{"pricing": {"input": i, "output": o}, "context_length": i * 1000} for i, o in [(1, 4), (2, 3)]]
    listing(internet, {"id": "a/b", "providers": [*hosts, {"provider": "unpriced"}]})
    connect("huggingface")

    facts = choices.resolve(user, "huggingface/a/b").facts

    assert (facts.price, facts.context_length) == (Price(Decimal(2), Decimal(4)), 1000)


@pytest.mark.slow
@pytest.mark.once
def test_start_up_does_not_load_genai_prices():
    code = "import sys, config.asgi, config.urls, streams.engine.worker"
    code += "; print('genai_prices' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_correction_prices_the_next_call_outlives_a_refresh_and_can_be_removed(
    owner, user, local, provider, start
):
    typed = {"input_price": "$2", "output_price": "0,5", "vision": "True", "context_length": 4096}

    response = owner.post(f"{EDIT}local/paid&next=/fights/new/", typed)
    owner.post(f"{local.get_absolute_url()}refresh/")
    provider.script("paid", Says("Yes.", usage=(1000, 100)))
    start("local/paid")
    drive_all()

    facts = choices.resolve(user, "local/paid").facts
    assert response.url == "/fights/new/"
    assert (facts.vision, facts.tools, facts.context_length) == (True, None, 4096)
    assert Reply.objects.get().cost_nanos == 2_050_000
    assert '<option value="True" selected>' in owner.get(f"{EDIT}local/paid").text

    owner.post(f"{EDIT}local/paid", {"reset": "1"})
    assert choices.resolve(user, "local/paid").facts.price.input == 1000


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"input_price": "1"}, "output_price"),
        *[
            ({"input_price": bad, "output_price": "1"}, "input_price")
            for bad in ["-1", "NaN", "1e99", "1e-99", "x"]
        ],
        ({"context_length": "9" * 30}, "context_length"),
    ],
)
def test_a_bad_correction_is_refused(owner, local, typed, field):
    response = owner.post(f"{EDIT}local/alpha", typed)

    assert (response.status_code, list(response.context["form"].errors)) == (400, [field])
    assert not local.corrections.exists()


def test_a_correction_returns_only_to_this_site(owner, local):
    assert owner.post(f"{EDIT}local/alpha&next=//elsewhere.example/").url == local.get_absolute_url()


def test_the_sites_own_models_cannot_be_corrected(owner, settings):
    settings.BUILTIN_MODELS = True

    assert owner.post(f"{EDIT}built-in/smollm2-135m", {"vision": "True"}).status_code == 409


def test_a_model_that_is_not_listed_can_be_typed_and_added(owner, local):
    assert offered(owner, "local/org/new:8b") == ["local/org/new:8b"]

    owner.post("/providers/model/?on=local&model=org/new:8b")

    assert offered(owner, "new") == ["local/org/new:8b"]


def test_the_picker_searches_every_connection_by_words_and_pills(owner, stranger, connect, internet):
    sees = {"id": "org/Big-Eye", "architecture": {"input_modalities": ["text", "image"]}}
    listing(internet, sees, {"id": "text-embedding-3"}, *({"id": f"model-{n}"} for n in range(400)))
    connect(name="one")
    connect(name="two")

    assert offered(owner, "EYE big") == offered(owner, "vision") == ["one/org/Big-Eye", "two/org/Big-Eye"]
    assert offered(owner, "two model-4")[0] == "two/model-4"
    assert len(offered(owner)) == 50
    assert offered(owner, "embedding") == offered(owner, "\0/🙂") == offered(stranger) == []


def test_the_pickers_queries_do_not_grow_with_its_models(
    owner, connect, internet, django_assert_max_num_queries
):
    listing(internet, *({"id": f"model-{n}"} for n in range(100)))
    for _ in range(3):
        connect()
    offered(owner)

    with django_assert_max_num_queries(10):
        offered(owner)


def test_recent_models_come_first_but_never_from_a_blind_comparison(owner, user, local, start):
    for model in ["gamma", "unlisted", "delta"]:
        start(f"local/{model}")
        drive_all()
    Reply.objects.filter(model_id="delta").update(concealed=True)

    assert offered(owner)[:4] == ["local/unlisted", "local/gamma", "local/alpha", "local/beta"]
    assert suggested_pair(user) == ["local/unlisted", "local/gamma"]


def test_the_chosen_models_pills_and_a_way_to_enter_a_missing_price(owner, connect, internet):
    listing(internet, priced("known", "0.0000006"), {"id": "<b>&x"})
    connect()

    def pills(model):
        return owner.get("/providers/picker/chosen/", {"model": model}).text

    assert "$0.60 in, $0.60 out" in pills("custom/known")
    assert f'href="{EDIT}custom/%3Cb%3E%26x"' in pills("custom/<b>&x")
    assert pills("nobody/x").strip() == ""
    assert "<b>" not in owner.get("/providers/picker/").text


def test_figures_as_people_say_them():
    assert [rate_in_words(Decimal(each)) for each in ["3", "0.6", "0.0375", "1250.5", "0", "1e-9"]] == [
        *["$3", "$0.60", "$0.0375", "$1,250.50", "$0", "$0.000000001"]
    ]
    assert [thousands(each) for each in [512, 8192, 128_000, 1_048_576, 10**8]] == [
        "512",
        "8K",
        "128K",
        "1M",
        "100M",
    ]


@pytest.fixture
def refreshable(transactional_db, monkeypatch):
    monkeypatch.setattr(table, "_refreshed", {})


def test_one_command_refreshes_the_table_of_a_process_that_is_running(refreshable, connect, user, internet):
    costs = {"input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6}
    long = {f"{name}_above_200k_tokens": cost * 2 for name, cost in costs.items()}
    entry = {"litellm_provider": "groq", "mode": "chat", "supports_vision": True, **costs, **long}
    connect("groq")
    assert choices.resolve(user, "groq/new").facts.price is None
    internet.answer = lambda request: (200, {"groq/new": entry, "groq/ears": entry | {"mode": "audio"}})

    call_command("refresh_model_table")

    facts = choices.resolve(user, "groq/new").facts
    assert table.model_ids(VENDORS["groq"]) == ["new"]
    assert facts.vision
    assert [facts.price.cost(Usage(tokens, 0)) for tokens in [200_000, 300_000]] == [200_000_000, 600_000_000]


@pytest.mark.parametrize("content", ["<html>", "[]", json.dumps({"a": {"litellm_provider": "other"}})])
def test_a_bad_source_leaves_the_table_alone(refreshable, tmp_path, content):
    (source := tmp_path / "source.json").write_text(content)

    with pytest.raises(CommandError, match="unchanged"):
        call_command("refresh_model_table", str(source))

    assert not RefreshedTable.objects.exists()


def test_a_table_refreshed_before_an_upgrade_gives_way_to_the_bundled_one(refreshable):
    RefreshedTable.objects.create(vendors={})
    RefreshedTable.objects.update(cut_at="2020-01-01T00:00Z")

    table.catch_up()

    assert table.model_ids(VENDORS["groq"])


@pytest.mark.parametrize(
    "model", ["claude-opus-5-6", "claude-sonnet-5-6", "claude-fable-5-2", "claude-haiku-5-5"]
)
def test_the_newest_claude_models_have_a_price(connect, user, model):
    connect("anthropic")

    assert choices.resolve(user, f"anthropic/{model}").facts.price.output > 0


@pytest.mark.parametrize(
    ("options", "reasons"), [(["off", "on"], True), (["low", "high"], True), (["off"], False)]
)
def test_lm_studio_says_with_an_object_that_a_model_reasons(connect, user, internet, options, reasons):
    entry = {"key": "qwen", "type": "llm", "capabilities": {"reasoning": {"allowed_options": options}}}
    internet.answer = lambda request: (200, {"models": [entry]})
    connect("lmstudio")

    assert choices.resolve(user, "lmstudio/qwen").facts.reasoning is reasons
