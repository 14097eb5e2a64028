import pytest

from common.refusals import Refusal
from notes import store
from notes.limits import MAX_TEXT
from notes.writing import NoteSpec, write_note


def refused(owner, note_id=None, **values):
    with pytest.raises(Refusal) as refusal:
        write_note(owner, NoteSpec(**{"title": "Boiler", **values}), note_id)
    return refusal.value.code


def test_a_note_is_written_and_edited_from_plain_values(user):
    note = write_note(user, NoteSpec("Boiler", "March"))

    write_note(user, NoteSpec("Boiler", "---\ntags: home\n---\nApril", note.version), note.pk)

    assert list(user.notes.values_list("front_matter", "text")) == [("tags: home", "April")]


def test_each_refusal_has_a_code_and_changes_nothing(user, stranger, monkeypatch):
    note = write_note(user, NoteSpec("Boiler", "March"))
    monkeypatch.setattr(store, "MAX_NOTES", 1)

    assert refused(user, note.pk, title=" ") == "required"
    assert refused(user, note.pk, text="x" * (MAX_TEXT + 1)) == "max_length"
    assert refused(user, note.pk, version="an older one") == "changed"
    assert refused(stranger.user, note.pk) == "deleted"
    assert refused(user) == "too_many_notes"
    assert user.notes.get().text == "March"


def test_a_note_deleted_while_it_is_saved_stays_deleted_and_its_text_is_offered(user, owner, monkeypatch):
    note = write_note(user, NoteSpec("Boiler", "March"))
    fields = {"title": "Boiler", "text": "April", "version": note.version}
    monkeypatch.setattr(store.links, "targets_in", lambda text: user.notes.all().delete() and "")

    page = owner.post(f"{note.get_absolute_url()}edit/", fields)

    assert not user.notes.exists()
    assert "keep it as a new note" in page.text
    assert 'action="/notes/new/"' in page.text
    assert [page.context["form"][name].value() for name in ["text", "version"]] == ["April", ""]
