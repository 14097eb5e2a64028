import re

import pytest

from arena.comparisons.picks import names_itself, picks_of
from streams.models import Reply
from tests.arena.support import SEES, TEXT_ONLY, ChatPage, picture
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving

TELLS = re.compile(
    r"alpha|beta\b|gamma|paid|local/|custom|\$\d|tokens/s|to start|to finish|Fastest|Cheapest"
    r"|temperature \d|high effort|Secret|own system prompt"
)


def tells(text):
    return [text[max(0, each.start() - 60) : each.end() + 20] for each in TELLS.finditer(text)]


def everything_shown(chat):
    comparison = chat.comparison.get_absolute_url()
    addresses = [chat.address + page for page in ["", "export.json", "export.md", "arena/", "settings/"]]
    addresses += ["/chats/", "/comparisons/", comparison]
    addresses += [
        f"{chat.address}replies/{column.reply_id}/sent/" for column in chat.comparison.columns.all()
    ]
    return "".join(chat.client.get(address, follow=True).text for address in addresses) + chat.update


@pytest.fixture
def blind(chat, provider):
    """Four answered columns that differ in every way that could tell them apart."""
    chat.say("An earlier message, whose footer names a model")
    provider.script("alpha", Says("One.", reasoning="Secret thought"))
    provider.script("beta", refuses(400, "Secret error"))
    chat.arena(
        *["alpha", "beta", "gamma", "paid"],
        blind="on",
        temperature=["0.3"],
        effort=["", "high"],
        system_prompt=["", "", "Secret instruction"],
    )
    assert not TELLS.findall(chat.html + chat.update)
    chat.say("Hi")
    return chat


def test_nothing_tells_the_columns_apart_before_the_pick(blind):
    assert tells(everything_shown(blind)) == []
    for column in blind.columns:
        assert [column[name] for name in ["model", "cost_usd", "input_tokens", "output_tokens"]] == [None] * 4
    blind.on_comparison("note", expect=409)
    blind.on_comparison("reveal", expect=409)


def test_a_retried_column_stays_blind_and_in_its_place(blind):
    failed = [column["status"] for column in blind.columns].index("failed")
    ids = [column["id"] for column in blind.columns]
    blind.on_column("retry", failed)
    assert tells(everything_shown(blind)) == []
    drive_all()

    assert tells(everything_shown(blind)) == []
    assert [(column["id"], column["status"]) for column in blind.columns] == [(each, "done") for each in ids]


def test_nothing_tells_them_apart_while_they_stream(chat, provider):
    provider.default = lambda request: hangs("So far")
    chat.arena("alpha", "paid", blind="on")
    chat.post("send", prompt="Hi")
    with driving():
        chat.wait_for_columns("text", "So far", "So far")
        shown = everything_shown(chat)
        chat.post("stop")

    assert TELLS.findall(shown) == []


@pytest.mark.parametrize("verdict", ["tie", "all_bad"])
def test_a_verdict_reveals_them_and_counts_as_blind(user, blind, verdict):
    blind.on_comparison("judge", verdict=verdict)

    assert {"alpha", "beta", "gamma", "paid", "Secret", "own system prompt"} <= set(TELLS.findall(blind.html))
    assert all(column["model"] for column in blind.columns)
    assert [pick.blind for pick in picks_of(user)] == [True]


def test_a_promote_reveals_them_in_the_thread(user, blind):
    winner = [column["text"] for column in blind.columns].index("One.")
    blind.on_column("promote", winner)

    assert f"{'ABCD'[winner]} was local/alpha" in blind.html
    assert [(pick.winners[0].model_id, pick.blind) for pick in picks_of(user)] == [("alpha", True)]


def test_one_left_without_a_pick_stays_blind_until_asked_and_never_counts(user, owner, blind):
    blind.post("arena")
    address = blind.comparison.get_absolute_url()
    assert TELLS.findall(owner.get(address).text + owner.get("/comparisons/").text) == []

    blind.on_comparison("reveal")

    assert "local/gamma" in owner.get(address).text
    blind.on_comparison("judge", verdict="tie", expect=409)
    assert list(picks_of(user)) == []


def test_columns_are_shuffled_at_every_send_and_start_in_the_order_shown(chat):
    chat.arena("alpha", "beta", "gamma", "delta", blind="on")
    orders = set()
    for _ in range(8):  # All alike once in 24 ** 7 runs.
        chat.post("send", prompt="Hi")
        chat.post("stop")
        replies = [column.reply for column in chat.comparison.columns.all()]
        assert replies == sorted(replies, key=lambda reply: reply.created_at)
        orders.add(tuple(reply.model_id for reply in replies))

    assert len(orders) > 1


def test_a_locked_vault_does_not_tell_which_column_has_a_key(owner, local, keyed):
    chat = ChatPage.start(owner, "local/alpha")
    chat.arena("alpha", "keyed/beta", blind="on")
    chat.say("Hi")
    owner.post("/vault/lock/")

    assert all(chat.on_column("retry", index)["Location"].startswith("/vault/unlock/") for index in (0, 1))


@pytest.mark.parametrize("value", ["", "off", "false", "0"])
def test_blind_is_off_unless_asked_for(chat, value):
    chat.arena("alpha", "beta", blind=value)
    assert not chat.row.blind


def test_a_pick_is_not_blind_if_an_answer_names_its_own_model(user, owner, chat, provider):
    provider.script("beta", Says("As Beta, I would say no."))
    chat.arena("alpha", "beta", blind="on")
    chat.say("Hi")
    chat.on_column("promote", 0)

    assert [pick.blind for pick in picks_of(user)] == [False]
    assert "an answer named its own model" in owner.get("/comparisons/").text


@pytest.mark.parametrize(
    ("model_id", "text", "named"),
    [
        ("claude-sonnet-4-5", "I'm Claude.", True),
        ("claude-sonnet-4-5", "I was made by Anthropic.", True),
        ("claude-sonnet-4-5", "Here is a sonnet about GPT-4.", False),
        ("openai/gpt-oss-120b", "I am ChatGPT.", True),
        ("smollm2-135m", "My name is SmolLM.", True),
        ("qwen3-32b", "我是Qwen。", True),
        ("o3-mini", "This is o3-mini.", True),
        ("o3-mini", "Drive a Mini.", False),
        ("command-r", "Run this command.", False),
        ("phi-4", "Philosophy is hard.", False),
    ],
)
def test_what_counts_as_naming_itself(model_id, text, named):
    assert names_itself(Reply(model_id=model_id, text=text)) is named


def test_a_pick_reveals_the_replies_that_its_own_retries_replaced(chat):
    chat.arena("alpha", "beta", blind="on")
    comparisons, replaced = [], []
    for _ in range(3):
        chat.say("Hi")
        comparisons.append(chat.comparison)
        replaced.append(chat.comparison.columns.first().reply_id)
        chat.on_column("retry", 0)
        drive_all()

    chat.post(f"{comparisons[1].get_absolute_url()}reveal/")

    assert [Reply.objects.get(pk=each).concealed for each in replaced] == [True, False, True]


def test_a_blind_column_gives_a_reason_that_names_no_model(chat, listed, provider):
    listed(alpha=TEXT_ONLY, beta=SEES)
    provider.script("beta", refuses(429, "Secret limit of beta", retry_after="9000"))
    chat.post("settings", model="listed/alpha")
    chat.arena("listed/alpha", "listed/beta", blind="on")
    chat.say("Hi", images=picture())

    assert all(reason in chat.html for reason in ["cannot see images", "is limiting this key"])
    assert tells(everything_shown(chat)) == []
