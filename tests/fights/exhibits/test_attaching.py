import io
import re
import zipfile

import pytest

from fights.exhibits.attaching import MAX_EXHIBITS
from fights.models import Exhibit, Fight
from files.models import Content, File
from home.account_deletion import delete_account
from notes.store import create_note, save_note
from tests.fights.exhibits.support import DESIGN, long_text, upload
from tests.fights.support import Staged, said_in, stage
from tests.support.forms import fight_form

pytestmark = pytest.mark.usefixtures("local")


def names(fight):
    return [(each["number"], each["name"]) for each in fight.export()["exhibits"]]


def stored(html):
    return re.findall(r'name="stored" value="([^"]*)"', html)


def test_files_come_first_and_a_note_is_kept_as_it_was(owner, user, provider):
    note = create_note(user, "The bill", "It came to $900. %%Ask Sam for less.%%")
    fight = stage(owner, notes=[note.pk], files=[upload("b.md", "Bee"), upload("a.txt", "Ay")], max_rounds=2)
    note.text = "It came to $1."
    save_note(note)
    note.delete()

    fight.run()

    assert names(fight) == [(1, "b.md"), (2, "a.txt"), (3, "The bill")]
    sent = said_in(provider.requests_to("alpha")[0])
    assert "It came to $900." in sent
    assert "Ask Sam" not in sent
    assert "$900" in owner.get(f"{fight.url}exhibits/3/").text


def test_files_survive_a_refused_form(owner):
    files = [upload("design.md", DESIGN), upload("empty.txt", "")]
    refused = owner.post("/fights/new/", fight_form(files=files))

    assert "“empty.txt” was not attached" in refused.text
    assert not Fight.objects.exists()
    again = owner.post("/fights/new/", fight_form(stored=stored(refused.text), max_rounds=999))
    assert names(stage(owner, stored=stored(again.text))) == [(1, "design.md")]


def test_an_edit_keeps_adds_and_removes(owner, user):
    note = create_note(user, "Bill", "Dear.")
    fight = stage(owner, files=[upload("a.md", "Ay")], notes=[note.pk])

    fight.post("edit", **fight_form(files=[upload("a.md", "Ay"), upload("b.md", "Bee")]))
    assert names(fight) == [(1, "a.md"), (2, "b.md"), (3, "Bill")]

    blank, _, second, third = stored(owner.get(f"{fight.url}edit/").text)
    fight.post("edit", **fight_form(stored=[blank, third, second]))
    assert names(fight) == [(1, "b.md"), (2, "Bill")]

    fight.post("edit", **fight_form(stored=[blank]))
    assert (names(fight), Content.objects.count()) == ([], 0)


def test_nobody_attaches_what_is_anothers(owner, stranger):
    note = create_note(stranger.user, "Diary", "Private.")
    file = stranger.post("/files/new/", {"file": upload("mine.md", "Mine")})["Location"].split("/")[2]

    for field in [{"notes": [note.pk]}, {"stored": [file]}]:
        page = owner.post("/fights/new/", fight_form(**field)).text
        assert "no longer there" in page
        assert "mine.md" not in page
    assert "Diary" not in owner.get("/fights/notes/", {"notes": note.pk}).text
    assert not Fight.objects.exists()


def test_too_many_are_refused_before_any_is_read(owner):
    files = [upload(f"{number}.txt", "Words") for number in range(MAX_EXHIBITS + 1)]

    assert f"takes {MAX_EXHIBITS} exhibits" in owner.post("/fights/new/", fight_form(files=files)).text
    assert not File.objects.exists()


def test_copies_carry_them_for_the_owner_only(owner, stranger):
    fight = stage(owner, files=[upload("design.md", DESIGN)], max_rounds=2)
    fight.run()
    fight.post("publish")

    copies = [
        Staged(owner, fight.post(name, round=1)["Location"].split("#")[0]) for name in ["rematch", "branch"]
    ]
    copies.append(stage(owner, stored=stored(owner.get(f"{fight.url}copy/").text)))

    assert [names(each) for each in copies] == [[(1, "design.md")]] * 3
    assert stored(stranger.get(f"{fight.url}copy/").text) == [""]
    for each in [fight, *copies]:
        assert Content.objects.count() == 1
        each.post("delete")
    assert Content.objects.count() == 0


def test_they_go_with_the_account(owner, user):
    stage(owner, files=[upload("design.md", DESIGN)])

    download = owner.post("/settings/download/").getvalue()
    assert any(name.endswith("design.md") for name in zipfile.ZipFile(io.BytesIO(download)).namelist())
    delete_account(user.pk)

    assert not Exhibit.objects.exists()
    assert not Content.objects.exists()


@pytest.mark.parametrize("paragraphs", [5, 100])
def test_a_pasted_document_is_offered_as_an_exhibit(owner, paragraphs):
    form = fight_form(topic=f"Should we sign?\n\n{long_text('Clause', paragraphs)}")

    offered = owner.post("/fights/new/", form, follow=True).text
    moved = owner.post("/fights/new/", form | {"as_exhibit": ""})

    assert "Make it an exhibit" in offered
    assert 'data-longest="1200" hidden' not in offered
    assert moved.context["form"]["topic"].value() == "Should we sign?"
    assert names(stage(owner, stored=stored(moved.text))) == [(1, "Pasted text.txt")]
