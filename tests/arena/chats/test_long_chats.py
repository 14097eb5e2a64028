import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena.models import Exchange, Question
from streams.models import Reply, Run
from tests.support.provider import Says


def grow(chat, count):
    row = chat.row
    run = Run.objects.create(room=row.room, owner=row.owner, kind="chat", status="finished")
    numbers = range(row.next_number(), count + 1)
    said = {"run": run, "purpose": "answer", "status": "done", "connection_name": "local", "model_id": "old"}
    answers = Reply.objects.bulk_create(Reply(text=f"answer{n}x", **said) for n in numbers)
    questions = Question.objects.bulk_create(Question(chat=row, text=f"prompt{n}x") for n in numbers)
    Exchange.objects.bulk_create(
        Exchange(chat=row, number=number, question=question, answer=answer)
        for number, question, answer in zip(numbers, questions, answers, strict=True)
    )


def layout(page):
    """The exchanges' numbers in order, with the first of each missing stretch as a negative one."""
    found = re.findall(r'id="(exchange|unloaded)-(\d+)"', page)
    return [int(number) * (1 if kind == "exchange" else -1) for kind, number in found]


def result(client, words):
    links = re.findall(r'class="headline" href="([^"]+)"', client.get("/chats/", {"q": words}).text)
    assert links[0] in client.get("/chats/", {"q": words}, headers={"HX-Request": "true"}).text
    return html.unescape(links[0])


@pytest.mark.parametrize(
    ("count", "expected"),
    [(29, range(1, 30)), (30, [-1, *range(21, 31)]), (69, [-1, -21, *range(41, 70)])],
)
def test_a_page_and_its_socket_begin_with_the_latest(chat, count, expected):
    grow(chat, count)

    assert layout(chat.html) == layout(chat.update) == list(expected)


def test_the_stretches_make_up_the_rest_and_only_the_last_answer_can_change(owner, chat):
    grow(chat, 55)

    addresses = re.findall(r'class="unloaded".*? data-url="([^"]+)"', chat.html)
    rest = "".join(owner.get(each, headers={"HX-Request": "true"}).text for each in addresses)

    assert layout(rest) == list(range(1, 41))
    assert ("Regenerate" in rest, "data-announce" in rest, rest.count("?number=")) == (False, False, 40)
    assert chat.html.count('aria-label="Regenerate"') == 1


@pytest.mark.parametrize(
    ("at", "expected"),
    [(40, [-1, *range(21, 41), -41, *range(61, 71)]), ("x", [-1, -21, -41, *range(61, 71)])],
)
def test_a_link_brings_its_message(owner, chat, at, expected):
    grow(chat, 70)

    assert layout(owner.get(chat.address, {"at": at}).text) == expected


def test_an_answer_that_is_still_going_is_never_left_out(chat):
    grow(chat, 20)
    chat.post("send", prompt="Slow")
    grow(chat, 70)

    assert layout(chat.html) == [-1, *range(21, 71)]


def test_the_page_makes_no_more_queries_as_the_chat_grows(chat):
    def queries_at(count):
        grow(chat, count)
        assert chat.html
        with CaptureQueriesContext(connection) as queries:
            assert chat.html
        return len(queries)

    assert queries_at(30) == queries_at(250)


def test_a_search_lands_on_the_message_with_most_of_its_words(owner, chat):
    grow(chat, 50)
    chat.post("settings", title="Gardening")

    assert result(owner, "ANSWER7x") == f"{chat.address}?at=7#exchange-7"
    assert result(owner, "prompt3x answer3x answer9x gardening").endswith("#exchange-3")
    assert result(owner, "gardening") == chat.address


def test_a_search_finds_a_column_that_was_not_picked(owner, chat, provider):
    provider.script("beta", Says("Marmalade."))
    chat.arena("alpha", "beta")
    chat.say("Which?")
    chat.on_column("promote", 0)

    assert chat.comparison.get_absolute_url() in owner.get("/chats/", {"q": "marmalade"}).text


@pytest.mark.parametrize("blind", [True, False])
def test_in_the_arena_a_link_still_shows_its_message_and_blind_stays_blind(owner, chat, blind):
    grow(chat, 50)
    chat.arena("alpha", "beta", blind="on" if blind else "off")

    page = owner.get(result(owner, "answer25x"), follow=True).text

    assert layout(page) == list(range(21, 41))
    assert ("local/old" in page, "?at=20" in page, "?at=41" in page) == (not blind, True, True)


def test_old_messages_name_no_model_while_a_blind_comparison_waits_for_its_pick(owner, chat):
    grow(chat, 1)
    chat.arena("alpha", "beta", blind="on")
    chat.say("Which?")
    chat.arena("gamma", "delta")

    assert "local/old" not in owner.get(chat.address, {"at": 1}, follow=True).text


def test_exports_and_links_have_the_whole_chat(stranger, chat):
    grow(chat, 50)

    shared = stranger.get(chat.post("share").url + "export.json").json()

    assert len(chat.texts) == len(shared["messages"]) == 100
