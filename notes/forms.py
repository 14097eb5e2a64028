from typing import Any

from django import forms

from common.forms import SpecForm
from common.refusals import Conflict
from common.text import typed_text
from notes.limits import MAX_TEXT, MAX_TITLE
from notes.models import Note
from notes.writing import NoteSpec

SAVE_AGAIN = {
    "deleted": " Your text is below and is not saved yet. Save again to keep it as a new note.",
    "note_changed": " Your text is below and is not saved yet. Save again to replace the other version.",
}


class MarkdownField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return typed_text(value or "").lstrip("\n").rstrip()


class NoteForm(SpecForm):
    title = forms.CharField(max_length=MAX_TITLE, widget=forms.TextInput({"dir": "auto"}))
    text = MarkdownField(
        required=False,
        max_length=MAX_TEXT,
        widget=forms.Textarea({"rows": 18, "dir": "auto"}),
        help_text=f"Markdown, up to {MAX_TEXT:,} characters. Write [[Title]] to link to another note.",
    )
    version = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, note: Note) -> None:
        initial = {"title": note.title, "text": note.markdown, "version": note.version}
        super().__init__(data and data.copy(), initial=initial)

    def spec(self) -> NoteSpec:
        return NoteSpec(**self.cleaned_data)

    def show(self, conflict: Conflict) -> None:
        """The user has now been told of the other version, so sending the form again goes through."""
        self.data["version"] = self.initial["version"]  # type: ignore[index]
        self.add_error(None, f"{conflict}{SAVE_AGAIN.get(conflict.code, '')}")
