"""The agent against a stand-in for each protocol, and the requests that are put right on the way."""

import pytest

from notes.store import create_note
from providers.dialects import DIALECTS
from streams.models import Reply
from tests.arena.support import ChatPage, stream
from tests.providers.dialects.tool_steps import answering, calling
from tests.support.forms import API_KEY
from tests.support.provider import Says, refuses

QUESTION = "When is the service?"


@pytest.fixture
def agent_on(user, owner, vault, provider):
    def agent_on(model, *responses, **connection):
        create_note(user, "Boiler", "The boiler is serviced in March.")
        owner.post(
            "/providers/new/", {"name": "any", "base_url": provider.url, "api_key": API_KEY} | connection
        )
        script = iter(responses)
        provider.default = lambda request: next(script)
        chat = ChatPage.start(owner, f"any/{model}")
        chat.post("settings", use_agent="on", use_notes="off")
        chat.say(QUESTION)
        return chat

    return agent_on


def two_steps(dialect):
    return [
        stream(*calling(dialect, "search_notes", {"query": "boiler"}, "SEAL-1")),
        stream(*calling(dialect, "read_note", {"title": "Boiler"}, "SEAL-2")),
        stream(*answering(dialect, "In March.")),
    ]


@pytest.mark.parametrize(
    ("vendor", "model", "dialect", "path"),
    [
        *(("custom", "alpha", dialect, "/v1/") for dialect in DIALECTS),
        ("azure", "gpt-6-astra", "responses", "/openai/v1/responses"),
        ("bedrock", "anthropic.claude-opus-5-5", "anthropic", "/anthropic/v1/messages"),
    ],
)
def test_the_agent_finishes_two_steps_and_its_reasoning_is_carried(
    user, agent_on, provider, vendor, model, dialect, path
):
    chat = agent_on(model, *two_steps(dialect), vendor=vendor, dialect=dialect)

    assert chat.texts == [QUESTION, "In March."]
    assert [each.text.count("serviced in March") for each in provider.requests] == [0, 1, 2]
    assert [[f'"SEAL-{n}"' in each.text for n in (1, 2)] for each in provider.requests] == [
        [False, False],
        [True, False],
        [True, True],
    ]
    assert all(each.path.startswith(path) and API_KEY in str(each.headers) for each in provider.requests)
    assert "SEAL" not in chat.html + str(chat.export)
    assert user.connections.get(name="any").dialect == (dialect if vendor == "custom" else "openai")


@pytest.mark.parametrize(
    ("model", "refusal", "paths"),
    [
        (
            "mine",
            refuses(400, "Function tools with reasoning_effort are not supported. Use /v1/responses."),
            "cr",
        ),
        ("mine", refuses(404, "This model is only supported in v1/responses"), "cr"),
        ("mine", refuses(400, "The chatCompletion operation does not work with the specified model"), "cr"),
        ("gpt-5", refuses(400, "The requested operation is unsupported."), "rc"),
    ],
)
def test_a_deployment_whose_name_misleads_is_asked_on_the_other_api(
    agent_on, provider, model, refusal, paths
):
    chat = agent_on(model, refusal, Says("In March."), vendor="azure")

    assert chat.texts[1] == "In March."
    assert [each.path.removeprefix("/openai/v1/")[0] for each in provider.requests] == list(paths)
    assert "other API" in chat.html


def test_the_other_api_is_tried_only_once(agent_on, provider):
    agent_on("mine", *[refuses(400, "Use /v1/responses.")] * 3, vendor="azure")

    assert (Reply.objects.get().status, len(provider.requests)) == ("failed", 2)


@pytest.mark.parametrize(
    ("dialect", "complaint"),
    [
        ("responses", "Item 'rs_1' of type 'reasoning' was provided without its required following item."),
        ("responses", "The encrypted content could not be verified."),
        ("anthropic", "messages.1.content.0: Invalid `signature` in `thinking` block"),
        ("openai", "Provider returned error: Invalid `signature` in `thinking` block"),
    ],
)
def test_a_step_goes_on_without_reasoning_that_the_provider_will_not_take_back(
    agent_on, provider, dialect, complaint
):
    first, _, last = two_steps(dialect)

    chat = agent_on("alpha", first, refuses(400, complaint), last, vendor="custom", dialect=dialect)

    assert chat.texts[1] == "In March."
    assert ["SEAL" in each.text for each in provider.requests] == [False, True, False]
    assert "serviced in March" in provider.requests[2].text
