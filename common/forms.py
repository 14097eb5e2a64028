"""A form only translates: what was typed into a spec, and a refusal into words beside a field."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

from django import forms
from django.utils.html import format_html

from common.refusals import Invalid, Refusal
from common.versions import Changed

# In a tab of its own, so that what was typed here stays.
WITH_LINK = '{} <a href="{}" target="_blank">{}</a> (opens a new tab), then send this again.'
SAVE_AGAIN = (
    '{} What you typed is below, not saved yet. <a href="{}" target="_blank">{}</a> (opens a new tab), '
    "or save again to replace it."
)


class SpecForm(forms.Form):
    @contextmanager
    def showing_faults(self) -> Iterator[None]:
        """Invalid input inside the block becomes this form's errors."""
        try:
            yield
        except Invalid as refusal:
            for fault in [refusal, *refusal.others]:
                form, name = self.place_of(fault.field)
                form.add_error(name if name in form.fields else None, as_error(fault))

    def place_of(self, field: str) -> tuple[forms.BaseForm, str]:
        """The form and the field that stand for this part of the spec."""
        return self, field


class EditorForm(SpecForm):
    """Overwrites something saved, and carries the version that was opened. See `common.versions`."""

    version = forms.CharField(required=False, widget=forms.HiddenInput)
    opened = ""

    def clean_version(self) -> None:
        self.opened = self.cleaned_data["version"]

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound:
            self.cleaned_data.pop("version", None)  # It is not one of the values to save.

    @contextmanager
    def showing_faults(self) -> Iterator[None]:
        try:
            with super().showing_faults():
                yield
        except Changed as change:
            self.show_change(change)

    def show_change(self, change: Changed) -> None:
        self.reopen(change.version)
        self.add_error(None, format_html(SAVE_AGAIN, change, change.link, change.link_text))

    def reopen(self, version: str) -> None:
        """The user has been told of this version, so sending the form again goes through."""
        self.data = copy(self.data)
        self.data[self.add_prefix("version")] = version  # type: ignore[index]


def as_error(refusal: Refusal) -> forms.ValidationError:
    message = (
        format_html(WITH_LINK, refusal, refusal.link, refusal.link_text) if refusal.link else str(refusal)
    )
    return forms.ValidationError(message, code=refusal.code)
