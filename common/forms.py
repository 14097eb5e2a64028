"""A form only translates: what was typed into a spec, and a refusal into words beside a field."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.utils.html import format_html

from common.refusals import Invalid, Refusal

# In a tab of its own, so that what was typed here stays.
WITH_LINK = '{} <a href="{}" target="_blank">{}</a> (opens a new tab), then send this again.'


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


def as_error(refusal: Refusal) -> forms.ValidationError:
    message = (
        format_html(WITH_LINK, refusal, refusal.link, refusal.link_text) if refusal.link else str(refusal)
    )
    return forms.ValidationError(message, code=refusal.code)
