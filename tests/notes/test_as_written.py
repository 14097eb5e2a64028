"""Obsidian's comments, templates and links."""

import random
from importlib import import_module

import docx
import pytest
from django.apps import apps

from files import comments
from notes import frontmatter
from notes.importing import reading
from notes.models import Note, Section
from notes.search import find_passages
from notes.store import create_note
from tests.files.readers.support import drawn, saved
from tests.notes.files import send


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("a %%x%% b", "a  b"),
        ("a\n\n%%\nx\n\n```\nx\n```\n%%\nb", "a\n\nb"),
        ("- a\n%%x%%\n- b", "- a\n- b"),
        ("a %%never closed\n\nx", "a"),
        ("100%% sure", "100%% sure"),
        ("`%%` and `%%`", "`%%` and `%%`"),
        ("```\n%%time\n```\n%%x%%", "```\n%%time\n```"),
        ("- ```\n  a\n  ```\n%%x%%\n```\nb\n```", "- ```\n  a\n  ```\n```\nb\n```"),
        ("```\nnever closed %%x%%", "```\nnever closed"),
        ("it`s %%x`x%% b", "it`s  b"),
    ],
)
def test_comments_are_hidden_except_in_code(written, shown):
    assert comments.without(written) == shown


def test_no_mix_of_comments_and_code_shows_a_comment_or_hides_the_rest():
    chance = random.Random(1)
    shown = ["word", "50% word", "`%% word`", "\n~~~\n%% word\n~~~\n", "\n> ````\n> ``` %% word\n> ````\n"]
    hidden = ["%%secret%%", "%%\nsecret\n\nsecret\n%%", "%% `secret %%", "%%\n```\nsecret\n%%", "%%%%"]
    for _ in range(2000):
        text = "".join(piece + chance.choice(" \n") for piece in chance.choices(shown + hidden, k=8))

        found = comments.without(text)

        assert ("secret" in found, found.count("word")) == (False, text.count("word")), text
        assert comments.without(comments.escaped(text)) == comments.escaped(text)


def test_a_comment_is_only_in_the_editor_and_the_download(owner, user):
    send(owner, {"a.md": "---\nmood: fine %%walrus%%\n---\nThe boiler %%walrus%% works."})
    address = user.notes.get().get_absolute_url()

    pages = [address, "/notes/", "/notes/?q=boiler", f"{address}edit/", f"{address}export.md"]

    assert ["walrus" in owner.get(page).text for page in pages] == [False, False, False, True, True]
    assert find_passages(user, "walrus") == []


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("created: {{date}}", ["{{date}}"]),
        ("created: {{date:YYYY-MM-DD}} {{time}}", ["{{date:YYYY-MM-DD}} {{time}}"]),
        ("created: [{{date}}, now]", ["{{date}}", "now"]),
        ('created: <% tp.date.now("D: M") %>', ['<% tp.date.now("D: M") %>']),
        ("created: [[1 May]]", ["[[1 May]]"]),
        ("created: at: noon", ["at: noon"]),
    ],
)
def test_a_templates_placeholder_spoils_no_property(line, values):
    front_matter, text = frontmatter.split(f"---\ntags:\n  - a\n  - b\n{line}\n---\nText")

    assert (frontmatter.properties(front_matter), text) == ({"tags": ["a", "b"], "created": values}, "Text")


def test_markdown_links_reach_notes(owner, user):
    good = [
        "Robin%20A.md",
        "<Robin A.md>",
        "../People/Robin%20A.md#Dates",
        "/People/Robin%20A",
        "./Robin%20A.md",
    ]
    text = " ".join(f"[**see**]({address})" for address in good)
    text += (
        " [new](Sam.md) `[code](Robin%20A.md)` a[i](x) [bad](javascript:x.md) [web](https://a.example/b.md)"
    )
    send(owner, {"V/People/Robin A.md": "Text", "V/Days/May.md": text})
    may, robin = (user.notes.get(title=title).get_absolute_url() for title in ["May", "Robin A"])

    page = owner.get(may).text

    assert page.count(f'href="{robin}"') == len(good)
    for kept in [
        'href="/notes/new/?title=Sam"',
        "a[i](x)",
        "[bad](javascript:x.md)",
        'href="https://a.example/b.md"',
    ]:
        assert kept in page
    assert may in owner.get(robin).text


def test_notes_that_were_stored_earlier_are_read_again(user):
    note = create_note(user, "Old", "")
    text = "---\ntags:\n  - a\ncreated: {{date}}\n---\n[see](Robin.md) %%walrus%%"
    Note.objects.update(text=text)
    Section.objects.update(text=text, terms="walrus")

    import_module("notes.migrations.0006_comments_templates_and_links").read_again(apps, None)

    note.refresh_from_db()
    assert (note.front_matter, note.links) == ("tags:\n  - a\ncreated: {{date}}", "\nrobin\n")
    assert note.sections.get().text == "tags: a\ncreated: {{date}}\n\n[see](Robin.md)"
    assert find_passages(user, "walrus") == []


@pytest.mark.slow
def test_documents_and_code_become_notes(owner, user):
    letter = docx.Document()
    letter.add_paragraph("Write %%name%% here.")
    files = {
        "Letter.docx": saved(letter),
        "Costs.csv": "a,b",
        "Page.html": "<p>Hi<img>",
        "run.py": "# a",
        "Empty.md": "",
    }

    report = owner.get(send(owner, files).url).text

    assert dict(user.notes.values_list("title", "text")) == {
        "Letter": "Write %\\%name%\\% here.",
        "Costs": "| a | b |\n| --- | --- |",
        "Page": "Hi",
        "run.py": "```py\n# a\n```",
        "Empty": "",
    }
    assert "Not read: 1 picture" in report


@pytest.mark.slow
def test_a_document_too_long_for_a_note_becomes_several(owner, user, monkeypatch):
    monkeypatch.setattr(reading, "MAX_TEXT", 30)

    send(owner, {"Book.pdf": drawn(["The start."], ["The end."])})

    assert dict(user.notes.values_list("title", "text")) == {
        "Book": "###### page 1\n\nThe start.",
        "Book.pdf (part 2)": "###### page 2\n\nThe end.",
    }
