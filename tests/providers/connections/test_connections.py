import socket

import pytest
from django.test import Client

from providers.catalogue.suggestions import recent_choices
from providers.connections import actions
from providers.vendors import CONNECTABLE, VENDORS
from streams.models import Reply
from tests.providers.reading import delta, sse
from tests.support.forms import API_KEY, VAULT_PASSWORD
from tests.support.runs import drive_all
from vault import unlock_lease
from vault.models import Credential

NEW = "/providers/new/"
MODELS = 200, {"data": [{"id": "alpha"}]}
ANSWER = 200, sse(delta("stop", content="OK"))
WRONG_KEY = 401, {"error": {"message": "Who are you?"}}
TYPED = {"vendor": "custom", "name": "mine", "base_url": "https://models.example/v1", "api_key": API_KEY}


def key_of(connection):
    connection.refresh_from_db()
    key = actions.open_endpoint(connection, connection.owner_id).key
    return key and key.reveal()


def result_of_test(owner, connection, **data):
    return owner.post(f"{connection.get_absolute_url()}test/", data, follow=True).text


def test_every_vendor_connects_with_only_its_required_fields(connect, internet):
    internet.answer = lambda request: MODELS

    made = [connect(vendor.slug) for vendor in CONNECTABLE]

    assert [(each.name, each.list_error) for each in made] == [(vendor.slug, "") for vendor in CONNECTABLE]
    assert {each.name for each in made if each.max_parallel == 3} == {
        "ollama",
        "lmstudio",
        "llamacpp",
        "vllm",
    }
    assert {each.max_parallel for each in made} == {3, 12}
    assert [each.name for each in made if not each.listed_models.exists()] == ["azure"]
    assert {request.method for request in internet.requests} == {"GET"}
    assert not any(API_KEY in request.address for request in internet.requests)


@pytest.mark.parametrize(
    ("typed", "region"),
    [
        ("", "us-east-1"),
        (" EU-Central-1 ", "eu-central-1"),
        ("https://bedrock-runtime.us-gov-west-1.amazonaws.com/openai/v1", "us-gov-west-1"),
        ("bedrock-mantle.us-west-2.api.aws/anthropic/v1/messages", "us-west-2"),
    ],
)
def test_bedrock_takes_a_region_or_any_of_its_addresses(connect, typed, region):
    assert connect("bedrock", base_url=typed).base_url == f"https://bedrock-mantle.{region}.api.aws/v1"


def test_a_custom_endpoint_may_speak_responses(connect):
    made = connect(dialect="responses", base_url="https://models.example/v1/responses")

    assert (made.dialect, made.base_url, made.list_error) == ("responses", "https://models.example/v1", "")


def test_a_vendors_key_goes_to_its_own_address_whatever_is_posted(connect, internet):
    first, second = connect("groq"), connect("groq", dialect="gemini")

    assert (first.name, second.name, second.dialect) == ("groq", "groq-2", "openai")
    assert {request.address for request in internet.requests} == {"https://api.groq.com/openai/v1/models"}


@pytest.mark.parametrize("pasted", [f"  {API_KEY}\r\n", f'"{API_KEY}"', f"Bearer {API_KEY}\u200b"])
def test_a_key_works_as_it_was_pasted(connect, pasted):
    assert key_of(connect(api_key=pasted)) == API_KEY


@pytest.mark.parametrize(
    ("typed", "served"),
    [
        *[(typed, "/v1") for typed in ["", "/", "/v1", "/v1/", "/v1/chat/completions"]],
        ("/api", "/api/v1"),
        ("/api", "/api"),
        ("/v1", ""),
        ("/v1/openai/", "/v1/openai"),
    ],
)
def test_a_base_url_works_with_or_without_its_version(connect, internet, start, typed, served):
    routes = {f"{served}/models": MODELS, f"{served}/chat/completions": ANSWER}
    internet.answer = lambda request: routes.get(request.url.path, (404, b"Not found"))

    assert connect(base_url=f"https://models.example{typed}").list_error == ""
    start("custom/alpha")
    drive_all()

    assert Reply.objects.get().text == "OK"


def test_azure_takes_the_address_that_its_portal_shows(connect):
    pasted = "https://mine.openai.azure.com/openai/deployments/x/chat/completions?api-version=1"

    assert connect("azure", base_url=pasted).base_url == "https://mine.openai.azure.com/openai/v1"


def test_a_local_server_needs_no_address_key_or_vault(owner, user, internet):
    internet.names["localhost"] = ["127.0.0.1"]
    tags = [
        {"name": "qwen3:4b", "capabilities": ["completion", "tools"]},
        {"name": "e5", "capabilities": ["embedding"]},
    ]
    internet.answer = lambda request: (200, {"models": tags})

    owner.post(NEW, {"vendor": "ollama"})

    assert [request.address for request in internet.requests] == ["http://localhost:11434/api/tags"]
    assert list(user.connections.get().listed_models.values_list("model_id", "tools")) == [("qwen3:4b", True)]


@pytest.mark.parametrize(
    ("dialect", "first", "query"),
    [
        (
            "anthropic",
            {"data": [{"id": "a"}], "has_more": True, "last_id": "a"},
            "/v1/models?limit=1000&after_id=a",
        ),
        (
            "gemini",
            {"models": [{"name": "models/a"}], "nextPageToken": "t"},
            "/v1beta/models?pageSize=1000&pageToken=t",
        ),
    ],
)
def test_a_list_is_read_to_its_last_page(connect, internet, dialect, first, query):
    internet.answer = lambda request: MODELS if request.address.endswith(query) else (200, first)

    made = connect(base_url="https://models.example", dialect=dialect)

    assert [model.model_id for model in made.listed_models.all()] == ["a", "alpha"]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("vendor", value) for value in ["", "built-in", "nobody"]],
        *[("name", value) for value in ["pooled", "Built-In", "a/b", "名前", "x" * 100_000, "a\0"]],
        *[("base_url", value) for value in ["", "https://", "🙂 .", "https://a.example/" + "x" * 100_000]],
        *[("api_key", value) for value in ["two words", "ключ", "x" * 5000]],
        *[("max_parallel", value) for value in ["0", "9" * 5000, "many"]],
        ("dialect", "builtin"),
        ("total_seconds", "3601"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_is_named_beside_its_field(owner, user, vault, internet, field, value):
    response = owner.post(NEW, TYPED | {field: value})

    assert response.status_code == 400
    assert list(response.context["form"].errors) == [field]
    assert API_KEY not in response.text
    assert not user.connections.exists()


@pytest.mark.parametrize("mistake", [{"name": "a/b"}, {"base_url": "https://"}])
def test_the_key_survives_a_mistake_in_another_field(owner, user, vault, internet, mistake):
    token = owner.post(NEW, TYPED | mistake).context["kept"]

    owner.post(NEW, TYPED | {"api_key": "", "kept": token})

    assert key_of(user.connections.get()) == API_KEY


@pytest.mark.parametrize("has_vault", [True, False])
def test_the_form_survives_unlocking_or_creating_the_vault(
    request, owner, user, cheap_derivation, internet, has_vault
):
    if has_vault:
        request.getfixturevalue("vault")
        unlock_lease.lock(user.pk)
    gate = owner.post(NEW, TYPED | {"max_parallel": "7"}, follow=True)
    passwords = dict.fromkeys(["password", "password1", "password2"], VAULT_PASSWORD)

    back = owner.post(gate.redirect_chain[-1][0], passwords, follow=True)
    shown = {field.name: field.value() or "" for field in back.context["form"]}
    owner.post(NEW, shown | {"api_key": "", "kept": back.context["kept"]})

    saved = user.connections.get()
    assert (saved.name, saved.max_parallel, key_of(saved)) == ("mine", 7, API_KEY)
    assert API_KEY not in gate.text + back.text + str(gate.redirect_chain) + str(dict(owner.session))


@pytest.mark.parametrize(
    "change", [{"base_url": "https://thief.example/v1"}, {"dialect": "gemini"}, {"vendor": "vllm"}]
)
def test_neither_a_kept_nor_a_saved_key_follows_a_change_of_destination(owner, connect, internet, change):
    saved = connect()
    internet.requests.clear()
    token = owner.post(NEW, TYPED | {"name": "a/b"}).context["kept"]
    # Failing the form once more must not loosen what the key is bound to.
    token = owner.post(NEW, TYPED | {"api_key": "", "kept": token, "base_url": ""}).context["kept"]

    kept = owner.post(NEW, TYPED | {"api_key": "", "kept": token} | change)
    edited = owner.post(f"{saved.get_absolute_url()}edit/", change)

    assert [list(each.context["form"].errors) for each in [kept, edited]] == [["api_key"], ["api_key"]]
    assert internet.requests == []
    assert key_of(saved) == API_KEY


def test_an_expired_kept_key_is_asked_for_and_not_silently_left_out(owner, vault, internet):
    response = owner.post(NEW, TYPED | {"api_key": "", "kept": "expired"})

    assert list(response.context["form"].errors) == ["api_key"]


def test_editing_replaces_or_removes_the_key_and_leaves_no_old_one(owner, connect):
    saved = connect()
    edit = f"{saved.get_absolute_url()}edit/"

    owner.post(edit, {"base_url": "https://new.example", "api_key": "sk-another"})
    assert (key_of(saved), Credential.objects.count()) == ("sk-another", 1)

    owner.post(edit, {"remove_key": "on"})
    assert (key_of(saved), Credential.objects.count()) == (None, 0)


def test_limits_and_name_change_with_the_vault_locked_and_transcripts_follow(owner, user, connect, start):
    saved = connect()
    _, reply = start("custom/alpha")
    unlock_lease.lock(user.pk)

    response = owner.post(f"{saved.get_absolute_url()}edit/", {"name": "gpu", "silence_seconds": 600})

    saved.refresh_from_db()
    reply.refresh_from_db()
    assert response.url == saved.get_absolute_url()
    assert (saved.silence_seconds, saved.uses_key, reply.model) == (600, True, "gpu/alpha")


def test_transcripts_outlive_their_connection(owner, keyed, start):
    _, reply = start("keyed/alpha")
    drive_all()

    owner.post(f"{keyed.get_absolute_url()}remove/")

    reply.refresh_from_db()
    assert (reply.model, reply.status, reply.connection) == ("keyed/alpha", "done", None)
    assert not Credential.objects.exists()


def test_only_the_owner_reaches_a_connection_and_commands_need_a_post(owner, stranger, keyed):
    address = keyed.get_absolute_url()

    assert [stranger.get(address + page).status_code for page in ["", "edit/"]] == [404, 404]
    assert stranger.post("/providers/model/?model=keyed/alpha").status_code == 404
    for command in ["test/", "refresh/", "remove/"]:
        assert stranger.post(address + command).status_code == 404
        assert owner.get(address + command).status_code == 405
    for page in [address, NEW, "/providers/", "/providers/picker/", "/providers/picker/chosen/"]:
        assert Client().get(page).url.startswith("/accounts/login/")
    assert not any(API_KEY in owner.get(page).text for page in ["/providers/", address, f"{address}edit/"])


@pytest.mark.parametrize("slug", ["custom", "nvidia", "zai", "openrouter", "huggingface", "llamacpp"])
def test_a_public_list_does_not_pass_a_wrong_key(owner, connect, internet, slug):
    internet.answer = lambda request: MODELS if request.url.path.endswith("/models") else WRONG_KEY

    assert "refused the key" in result_of_test(owner, connect(slug))
    assert ("POST" in {request.method for request in internet.requests}) == (not VENDORS[slug].key_check_url)


def test_llama_cpp_behind_a_gateway_is_proved_by_a_call(owner, connect, internet):
    routes = {"/v1/models": MODELS, "/v1/chat/completions": ANSWER}
    internet.answer = lambda request: routes.get(request.url.path, (404, {}))

    assert "It works" in result_of_test(owner, connect("llamacpp"))


def test_a_list_that_needs_the_key_proves_it_for_free_and_a_call_then_finds_no_credit(
    owner, connect, internet
):
    def answer(request):
        if "authorization" not in request.headers:
            return WRONG_KEY
        return MODELS if request.method == "GET" else (402, {})

    internet.answer = answer
    saved = connect()

    assert "accepts the key" in result_of_test(owner, saved)
    assert {request.method for request in internet.requests} == {"GET"}
    assert "out of credit" in result_of_test(owner, saved, call="1")


@pytest.mark.parametrize(
    ("slug", "account"),
    [("openrouter", {"data": {"limit_remaining": 0}}), ("deepseek", {"is_available": False})],
)
def test_no_credit_is_found_for_free_where_the_vendor_tells(owner, connect, internet, slug, account):
    internet.answer = lambda request: MODELS if request.url.path.endswith("/models") else (200, account)

    assert "out of credit" in result_of_test(owner, connect(slug))


def test_the_trial_call_is_tiny_and_goes_to_the_cheapest_model_that_exists(owner, connect, internet):
    prices = {"dear": "0.1", "retired": "0.00001", "cheap": "0.0001"}
    models = [
        {"id": name, "pricing": {"prompt": price, "completion": price}} for name, price in prices.items()
    ]
    internet.answer = lambda request: (
        (200, {"data": models})
        if request.method == "GET"
        else (404, {})
        if b"retired" in request.content
        else ANSWER
    )

    assert "It works: cheap answered" in result_of_test(owner, connect())
    assert b'"max_tokens":16' in internet.requests[-1].content


@pytest.mark.parametrize(
    ("answer", "costs"),
    [
        ((200, sse(delta("stop") | {"usage": {"prompt_tokens": 9, "completion_tokens": 1}})), [10_000]),
        ((200, sse(delta(content="Cut"))), [20_000]),
        ((402, {}), [0]),
    ],
)
def test_a_trial_call_is_spend_and_costs_nothing_if_it_was_rejected(
    user, owner, connect, internet, answer, costs
):
    models = [{"id": "alpha", "pricing": {"prompt": "0.000001", "completion": "0.000001"}}]
    internet.answer = lambda request: (200, {"data": models}) if request.method == "GET" else answer

    result_of_test(owner, connect(), call="1")

    assert [charge.cost_nanos for charge in user.charges.all()] == costs
    assert "custom/alpha" in owner.get("/settings/spend/").text
    assert recent_choices(user) == []


@pytest.mark.parametrize(
    "answer", [(404, b"Secret page"), (200, b"<html>Secret page"), (200, {"ok": "Secret page"})]
)
def test_a_wrong_address_is_named_and_its_page_is_not_echoed(owner, connect, internet, answer):
    internet.answer = lambda request: answer

    page = result_of_test(owner, connect())

    assert "No model server answers at that address" in page
    assert "Secret page" not in page


def test_a_server_that_is_down_is_named_and_keeps_its_last_list(owner, local):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))  # Ours, and not listening.
        local.base_url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        local.save()

        assert "could not be reached" in result_of_test(owner, local)
    assert local.listed_models.count() == 5


@pytest.mark.parametrize("mark", ["\ud83d", "x" * 70_000], ids=["half a character", "too long"])
def test_a_next_page_that_no_address_can_name_ends_the_list(connect, internet, mark):
    internet.answer = lambda request: (200, {"data": [{"id": "alpha"}], "nextPageToken": mark})

    assert connect().listed_models.count() == 1
