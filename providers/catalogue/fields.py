"""Form fields that several apps share."""

from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html

from accounts.models import User
from providers.catalogue import choices
from providers.catalogue.choices import Choice


class ModelPicker(forms.TextInput):
    """A text input that holds `<connection name>/<model id>`."""

    template_name = "providers/picker.html"
    user: User | None = None  # With one, the chosen model's pills come with the page.

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        context = super().get_context(name, value, attrs)
        if self.user and value:
            context["choice"] = choices.resolve_or_none(self.user, str(value))
        return context


class ModelField(forms.Field):
    """Cleans to a catalogue.Choice, or None. The form sets `user` on it."""

    widget = ModelPicker
    user: User

    def to_python(self, value: Any) -> choices.Choice | None:
        if not (value or "").strip():
            return None
        try:
            return choices.resolve(self.user, value)
        except choices.ModelUnavailable as error:
            raise forms.ValidationError(str(error)) from None


class PicksModels(forms.BaseForm):
    """A form whose model fields take only what this user may call."""

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        for field in self.fields.values():
            if isinstance(field, ModelField):
                field.user = field.widget.user = user


UNPRICED = "This model's price is unknown, so a budget could not be kept."


def correction_url(model: Choice, back: str) -> str:
    """Where its owner enters a model's price or context length."""
    return reverse("providers:edit_model", query={"model": str(model), "next": back})


class PricedModelField(ModelField):
    def validate(self, value: Choice | None) -> None:
        super().validate(value)
        if value and value.facts.price is None:
            # In a tab of its own, so that what was typed here stays.
            link = (
                '{} <a href="{}" target="_blank">Enter its price</a> (opens a new tab), then send this again.'
            )
            url = correction_url(value, value.connection.get_absolute_url())
            raise forms.ValidationError(format_html(link, UNPRICED, url), code="unpriced")
