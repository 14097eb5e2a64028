from typing import Any

from django import forms

from common.forms import EditorForm
from common.refusals import Conflict
from common.text import typed_text
from notes.limits import MAX_TEXT, MAX_TITLE
from notes.models import Note
from notes.store import NoteDeleted
from notes.writing import NoteSpec

KEEP_AS_NEW = " Your text is below and is not saved yet. Save again to keep it as a new note."


class MarkdownField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return typed_text(value or "").lstrip("\n").rstrip()


class NoteForm(EditorForm):
    title = forms.CharField(max_length=MAX_TITLE, widget=forms.TextInput({"dir": "auto"}))
    text = MarkdownField(
        required=False,
        max_length=MAX_TEXT,
        widget=forms.Textarea({"rows": 18, "dir": "auto"}),
        help_text=f"Markdown, up to {MAX_TEXT:,} characters. Write [[Title]] to link to another note.",
    )

    def __init__(self, data: Any, note: Note) -> None:
        initial = {"title": note.title, "text": note.markdown, "version": note.version}
        super().__init__(data, initial=initial)

    def spec(self) -> NoteSpec:
        return NoteSpec(**self.cleaned_data, version=self.opened)

    def show(self, conflict: Conflict) -> None:
        if isinstance(conflict, NoteDeleted):
            self.reopen("")
            self.add_error(None, f"{conflict}{KEEP_AS_NEW}")
        else:
            self.add_error(None, str(conflict))
