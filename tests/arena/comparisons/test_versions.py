from importlib import import_module

import pytest
from django.apps import apps

from arena.comparisons.picks import picks_of
from arena.models import ColumnVersion
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving


def retry(chat, index=0):
    chat.on_column("retry", index)
    drive_all()


def address_of(chat, text):
    return f"{chat.address}replies/{ColumnVersion.objects.get(reply__text=text).reply_id}/versions/"


@pytest.fixture
def retried(chat, provider):
    provider.script("alpha", Says("Walnuts."), Says("Almonds."))
    chat.arena("alpha", "beta")
    chat.say("Which nut?")
    retry(chat)
    return chat


def test_a_retry_leaves_the_earlier_answer_on_the_page_in_the_exports_and_in_search(user, owner, retried):
    column = retried.columns[0]
    assert (column["text"], [each["text"] for each in column["versions"]]) == ("Almonds.", ["Walnuts."])
    assert address_of(retried, "Walnuts.") in retried.html
    assert "Walnuts." in owner.get(f"{retried.address}export.md").text
    assert retried.address in owner.get("/chats/", {"q": "walnuts"}).text
    retried.on_comparison("note")
    assert "Walnuts." in user.notes.get().text


def test_an_earlier_answer_can_be_brought_back_and_promoted(retried, provider):
    retried.post(address_of(retried, "Walnuts."))
    retried.on_column("promote", 0)
    retried.say("Go on")

    assert "Walnuts." in provider.requests[-1].text
    assert "Almonds." not in provider.requests[-1].text
    assert [each["text"] for each in retried.export["messages"][1]["versions"]] == ["Almonds."]


def test_after_the_pick_versions_can_be_read_and_found_but_not_changed(owner, retried):
    retried.on_column("promote", 1)
    past, versions = retried.comparison.get_absolute_url(), address_of(retried, "Almonds.")

    assert past in owner.get("/chats/", {"q": "walnuts"}).text
    assert versions in owner.get(past).text
    assert "Walnuts." in owner.get(versions).text
    retried.post(address_of(retried, "Walnuts."), expect=409)


@pytest.mark.parametrize(
    "worse",
    [
        refuses(400),
        Says(""),
        Says("Longer, but it breaks", finish=None),
        Says("Longer, but", finish="length"),
    ],
    ids=["failed", "empty", "broken", "cut"],
)
def test_a_retry_that_does_worse_gives_way_to_the_version_that_was_on_show(retried, provider, worse):
    provider.script("alpha", worse)
    retried.post(address_of(retried, "Walnuts."))
    retry(retried)

    column = retried.columns[0]
    assert (column["text"], [each["number"] for each in column["versions"]]) == ("Walnuts.", [2, 3])
    assert "so this version stays" in retried.html


def test_two_failed_retries_beside_a_streaming_column_still_give_way(chat, provider):
    provider.script("alpha", Says("Walnuts."), refuses(400), Says("Wal", finish=None))
    provider.script("beta", hangs("Going"))
    chat.arena("alpha", "beta")
    chat.post("send", prompt="Hi")
    with driving():
        chat.wait_for_columns("status", "done", "streaming")
        for _ in range(2):
            chat.on_column("retry", 0)
            chat.wait_for_columns("status", "failed", "streaming")
        chat.post("stop")

    assert chat.columns[0]["text"] == "Walnuts."


def test_versions_stay_blind_and_one_that_names_its_model_spoils_the_pick(user, owner, chat, provider):
    provider.script("alpha", Says("I am Alpha."))
    chat.arena("alpha", "beta", blind="on")
    chat.say("Hi")
    retry(chat, [column["text"] for column in chat.columns].index("I am Alpha."))
    pages = [address_of(chat, "I am Alpha."), f"{chat.address}export.json", f"{chat.address}export.md"]

    assert [page for page in pages if "local/" in owner.get(page).text] == []
    chat.on_comparison("judge", verdict="tie")
    assert [pick.blind for pick in picks_of(user)] == [False]


def test_the_upgrade_finds_the_column_of_each_replaced_reply(chat):
    chat.arena("alpha", "alpha", "beta", temperature=["0.2", "0.9"])
    for retries in [(1, 0, 1, 2, 0), (), (2, 1, 2)]:
        chat.say("Hi")
        for index in retries:
            retry(chat, index)
    rows = ColumnVersion.objects.order_by("column", "pk").values_list("column", "reply")
    linked = list(rows)
    ColumnVersion.objects.all().delete()

    migration = import_module("arena.migrations.0005_link_column_versions")
    migration.link(apps, None)

    assert list(rows.all()) == linked


def test_a_promoted_answer_brings_its_rivals_into_both_exports(owner, retried):
    loser = retried.columns[0]
    retried.on_column("promote", 1)

    assert retried.export["messages"][1]["rivals"] == [loser]
    markdown = owner.get(f"{retried.address}export.md").text
    assert markdown.index("### Not promoted: A: local/alpha") < markdown.index("Almonds.")
    assert "Walnuts." in markdown
