import io
import zipfile

import pytest

from common.refusals import Conflict
from notes import store
from notes.search import find_passages
from notes.store import create_note
from tests.notes.files import send


@pytest.fixture
def note(user):
    return create_note(user, "Boiler", "It was serviced in March.")


def found(client, query):
    return [row.note.title for row in client.get("/notes/", {"q": query}).context["rows"]]


def test_a_note_is_written_read_edited_and_deleted(owner, user):
    address = owner.post("/notes/new/", {"title": "Plan 🔥", "text": "**Bold** <script>\0"}).url
    assert "<strong>Bold</strong> &lt;script&gt;" in owner.get(address).text

    owner.post(f"{address}edit/", {"title": "Plan", "text": "walrus"})
    assert find_passages(user, "walrus")[0].title == "Plan"

    owner.post(f"{address}delete/")
    assert "You have no notes yet" in owner.get("/notes/").text


def test_a_refused_note_keeps_what_was_typed(owner):
    response = owner.post("/notes/new/", {"title": "", "text": "Hard-won words"})

    assert response.status_code == 400
    assert "Hard-won words" in response.text


def test_saving_over_a_newer_version_asks_first(owner, note):
    edit = f"{note.get_absolute_url()}edit/"
    opened = owner.get(edit).context["form"]["version"].value()
    owner.post(edit, {"title": "Boiler", "text": "other tab", "version": opened})

    refused = owner.post(edit, {"title": "Boiler", "text": "this tab", "version": opened})
    note.refresh_from_db()
    assert (refused.status_code, note.text) == (400, "other tab")

    owner.post(
        edit, {"title": "Boiler", "text": "this tab", "version": refused.context["form"]["version"].value()}
    )
    note.refresh_from_db()
    assert note.text == "this tab"


def test_search_takes_words_their_beginnings_and_questions(owner, user, note):
    create_note(user, "March plans", "Dig the garden. 我家的猫叫小白。")

    assert found(owner, "march") == ["March plans", "Boiler"]
    assert found(owner, "march serv") == ["Boiler"]
    assert found(owner, "小白") == ["March plans"]
    assert found(owner, "when should I dig?") == ["March plans"]
    assert [found(owner, query) for query in ["zebra", '"*', "\0?"]] == [[], [], []]
    assert "<mark>serviced</mark>" in owner.get("/notes/", {"q": "service"}).text


def test_links_reach_notes_by_title_file_name_alias_and_folder(owner, user, stranger):
    create_note(stranger.user, "Missing", "")
    send(
        owner,
        {
            "V/Work/k.md": "---\ntitle: Kestrel\naliases: [The bird]\n---\nText",
            "V/Index.md": "[[kestrel]] [[k#Dates]] [[The Bird|it]] ![[Work/k.md]] [[Missing]] `[[k]]`",
        },
    )
    index, kestrel = (user.notes.get(title=title).get_absolute_url() for title in ["Index", "Kestrel"])

    page = owner.get(index).text

    assert page.count(f'href="{kestrel}"') == 4
    assert ">k › Dates</a>" in page
    assert 'href="/notes/new/?title=Missing"' in page
    assert "<code>[[k]]</code>" in page
    assert f'href="{index}"' in owner.get(kestrel).text


def test_a_book_is_shown_a_page_at_a_time(owner, user):
    address = create_note(user, "Book", "A line of the book.\n" * 6000 + "The end.").get_absolute_url()

    assert "The end." not in owner.get(address).text
    assert "The end." in owner.get(address, {"page": 2}).text


def test_downloads_are_the_markdown_that_came_in(owner, user):
    markdown = "---\ntags: [a]\n---\n\nSee [[b]].\n"
    send(owner, {"V/Été.md": markdown})
    create_note(user, "../a/b?", "one")
    create_note(user, "../a/b?", "two")

    one = owner.get(f"{user.notes.get(title='Été').get_absolute_url()}export.md")
    archive = zipfile.ZipFile(io.BytesIO(owner.get("/notes/export.zip").getvalue()))

    assert one.text == markdown
    assert one["Content-Disposition"].endswith("%C3%89t%C3%A9.md")
    assert archive.namelist()[:2] == ["V/Été.md", "a b.md"]
    assert [archive.read(name).decode() for name in archive.namelist()] == [markdown, "one\n", "two\n"]


def test_a_note_is_its_owners_alone(owner, stranger, note):
    address = note.get_absolute_url()

    assert {stranger.get(address + page).status_code for page in ["", "edit/", "export.md"]} == {404}
    assert {stranger.post(address + page).status_code for page in ["edit/", "delete/"]} == {404}
    assert found(stranger, "boiler") == found(stranger, "") == []
    assert owner.get(f"{address}delete/").status_code == 405


@pytest.mark.parametrize("line", [r'"\ud83d\ude00 mood": good', r'folder: "C:\UFFFFFFFF"'])
def test_an_escape_in_front_matter_cannot_break_a_note(owner, line):
    page = owner.post("/notes/new/", {"title": "Odd", "text": f"---\n{line}\n---\nStill here"}, follow=True)

    assert "Still here" in page.text


def test_saving_a_note_that_was_deleted_meanwhile_offers_to_keep_the_text(owner, user, note):
    edit = f"{note.get_absolute_url()}edit/"
    typed = {"title": "Boiler", "text": "Hard-won words"}
    opened = owner.get(edit).context["form"]["version"].value()
    note.delete()

    refused = owner.post(edit, typed | {"version": opened})
    assert refused.status_code == 400
    assert all(part in refused.text for part in ["Hard-won words", "been deleted", 'action="/notes/new/"'])

    owner.post("/notes/new/", typed | {"version": refused.context["form"]["version"].value()})
    assert user.notes.get().text == "Hard-won words"


def test_the_limit_on_notes_holds_however_one_is_made(owner, user, note, monkeypatch):
    monkeypatch.setattr(store, "MAX_NOTES", 1)

    with pytest.raises(Conflict, match="the limit"):
        create_note(user, "Second", "")
    assert "the limit" in owner.post("/notes/new/", {"title": "Second"}).text
    assert user.notes.count() == 1
