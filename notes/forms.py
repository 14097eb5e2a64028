from typing import Any

from django import forms

from common.refusals import Conflict
from common.text import typed_text
from notes import frontmatter
from notes.limits import MAX_TEXT, MAX_TITLE
from notes.models import Note
from notes.store import check_room, save_note


class MarkdownField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return typed_text(value or "").lstrip("\n").rstrip()


class NoteForm(forms.Form):
    title = forms.CharField(max_length=MAX_TITLE, widget=forms.TextInput({"dir": "auto"}))
    text = MarkdownField(
        required=False,
        max_length=MAX_TEXT,
        widget=forms.Textarea({"rows": 18, "dir": "auto"}),
        help_text=f"Markdown, up to {MAX_TEXT:,} characters. Write [[Title]] to link to another note.",
    )
    version = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, note: Note) -> None:
        self.note = note
        self.saved_version = "" if note._state.adding else note.updated_at.isoformat()
        initial = {"title": note.title, "text": note.markdown, "version": self.saved_version}
        super().__init__(data and data.copy(), initial=initial)

    def clean(self) -> None:
        if not self.saved_version:
            try:
                check_room(self.note.owner)
            except Conflict as full:
                raise forms.ValidationError(str(full)) from None
        if self.cleaned_data.get("version") not in ("", self.saved_version):
            self.data["version"] = self.saved_version  # type: ignore[index]
            if not self.saved_version:
                raise forms.ValidationError(
                    "This note has been deleted since you opened it. "
                    "Your text is below and is not saved yet. Save again to keep it as a new note."
                )
            raise forms.ValidationError(
                "This note has changed since you opened it, in another tab or by an import. "
                "Your text is below and is not saved yet. Save again to replace the other version."
            )

    def save(self) -> Note:
        note, title, markdown = self.note, self.cleaned_data["title"], self.cleaned_data["text"]
        note.edited_since_import |= bool(note.path) and (title, markdown) != (note.title, note.markdown)
        note.title = title
        note.front_matter, note.text = frontmatter.split(markdown)
        save_note(note)
        return note
