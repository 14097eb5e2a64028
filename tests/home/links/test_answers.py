"""Differences and previews below a chat's link."""

import pytest

from tests.arena.differences.test_pages import marked
from tests.arena.previews.test_pages import PAGE, frames
from tests.arena.support import ChatPage
from tests.home.links.support import everything_below, id_of, leaks, share
from tests.support.provider import Says


@pytest.fixture
def chat(owner, models, provider):
    """A chat's answer with a page, and then two columns with one each."""
    provider.default = lambda request: Says(PAGE, reasoning="A secret thought")
    chat = ChatPage.start(owner, models[0], system_prompt="A secret instruction")
    chat.say("Build a page.")
    provider.script(id_of(models[1]), Says(PAGE.replace("A page", "A poster")))
    return chat


def test_a_reader_compares_and_previews_what_is_shared(chat, models, client):
    chat.arena(*models[:2])
    chat.say("Another.")
    link = share(chat.client, chat.address)

    texts, _ = everything_below(link)

    assert {f"{link}prompts/{each}/" for each in ["1/preview", "2/preview", "2/diff"]} <= set(texts)
    assert leaks(texts) == {}
    assert marked(client.get(f"{link}prompts/2/diff/")) == [["page"], ["poster"]]
    poster = client.get(frames(client.get(f"{link}prompts/2/preview/"))[1])
    assert "A poster" in poster.text
    assert poster["Content-Security-Policy"].startswith("sandbox ")


def test_a_blind_comparison_stays_blind_to_a_reader(chat, models):
    chat.arena(*models[:2], blind="on")
    chat.say("Another.")

    texts, _ = everything_below(share(chat.client, chat.address))

    assert any("/diff/" in address for address in texts)
    assert leaks(texts, "okapi", "quokka") == {}


def test_nothing_opens_that_came_later_or_after_a_revocation(chat, client):
    link = share(chat.client, chat.address)
    chat.say("A later one.")
    pages = ["1/sandbox/1", "1/sandbox/2", "1/diff", "2/sandbox/1", "2/preview", "0/preview"]

    assert [client.get(f"{link}prompts/{each}/").status_code for each in pages] == [200, *[404] * 5]
    chat.post("unshare")
    assert client.get(f"{link}prompts/1/sandbox/1/").status_code == 404
