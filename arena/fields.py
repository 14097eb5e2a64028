from typing import Any

from django import forms

from common.fields import LongTextField


class UncutTextField(LongTextField):
    """With `maxlength`, a browser would cut a long paste short without a word."""

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {}


class SystemPromptField(UncutTextField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(label="System prompt", required=False, **kwargs)


class Switch(forms.BooleanField):
    widget = forms.HiddenInput  # Django's checkbox would read "off" and "0" as ticked.

    def to_python(self, value: Any) -> bool:
        return super().to_python(value) and value != "off"
