"""The owner's hand in a memo, and who may read what of it."""

import pytest
from django.test import Client

from notes.models import Note
from tests.fights.memos.support import WRITTEN, lines, ordered, playing, point
from tests.home.links.support import everything_below, leaks, share

pytestmark = pytest.mark.usefixtures("local")


@pytest.fixture
def fight(owner, provider):
    playing(provider)
    fight = ordered(owner)
    fight.run()
    return fight


def test_a_strike_and_a_note_are_marked_and_outlast_a_new_writing(fight, owner, provider):
    fight.post(f"memo/lines/{fight.export()['memo']['conceded'][0]['id']}/strike")
    fight.post("memo/notes", text="Finance <b>agrees</b>.")
    playing(provider, WRITTEN | {"conceded": [point("Tea is the cheaper one.", "that tea is cheaper", "B")]})

    memo = fight.run("memo")["memo"]

    assert [each["text"] for each in lines(memo) if each["struck"]] == ["Tea is the cheaper one."]
    assert memo["owner_notes"] == ["Finance <b>agrees</b>."]
    for text in [fight.page(), owner.get(f"{fight.url}memo/export.md").text]:
        assert "Struck by the owner" in text
        assert "s note" in text
        assert "<b>agrees" not in text
    fight.post(f"memo/lines/{memo['conceded'][0]['id']}/restore")
    assert not any(each["struck"] for each in lines(fight.export()["memo"]))


def test_a_note_that_would_not_fit_is_refused_and_kept_in_the_form(fight):
    fight.post("memo/notes", text="a" * 900)

    refused = fight.post("memo/notes", expect=400, text="b" * 200).text

    assert "can have 100 characters" in refused
    assert "b" * 200 in refused


def test_it_is_saved_as_a_note_that_goes_to_no_model_unasked(fight):
    fight.post("memo/save")

    note = Note.objects.get()
    assert note.is_result
    assert "Tea costs less." in note.shown_text


def test_a_link_opens_on_it_and_gives_only_the_quoted_words_of_an_exhibit(fight, owner):
    link = share(owner, fight.url)

    texts, _ = everything_below(link)

    assert "Came through firmly" in texts[link]
    assert sum('<mark id="quote">' in text for text in texts.values()) == 6
    assert leaks(texts, "layoffs", "load.pdf", "began at noon") == {}
    assert "SECRET-BEFORE" in owner.get(fight.export()["memo"]["reasons"][0]["url"]).text


@pytest.mark.parametrize("blind", ["", "on"])
def test_a_public_fights_reader_gets_it_after_the_debate_and_not_while_blind(fight, blind):
    line = fight.export()["memo"]["reasons"][0]["url"]
    fight.post("publish", blind=blind)
    reader = Client()

    texts, _ = everything_below(fight.url, [line.partition("#")[0], f"{fight.url}memo/"], reader)

    assert "Came through" not in texts[fight.url]
    assert any("The queue is small." in text for text in texts.values()) == (not blind)
    assert leaks(texts, "layoffs", "load.pdf", "began at noon") == {}


def test_only_the_owner_can_open_a_line_of_an_earlier_writing(fight, owner, provider):
    earlier = fight.export()["memo"]["would_change"][0]["url"]
    playing(provider, WRITTEN | {"would_change": []})
    fight.run("memo")
    link = share(owner, fight.url)
    fight.post("publish")

    assert "No job was lost" in owner.get(earlier).text
    for address in [earlier, earlier.replace(fight.url, link)]:
        assert Client().get(address).status_code == 404


def test_a_copy_has_links_only_if_others_can_open_them(fight, owner):
    link = fight.post("share").url

    assert "](" not in owner.get(f"{fight.url}memo/export.md").text
    assert "/memo/lines/" not in owner.get(f"{fight.url}export.md").text
    assert f"](http://testserver{link}memo/lines/" in owner.get(f"{link}memo/export.md").text
    fight.post("publish")
    assert f"](http://testserver{fight.url}memo/lines/" in owner.get(f"{fight.url}memo/export.md").text
