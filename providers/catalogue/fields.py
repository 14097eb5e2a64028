"""Form fields that several apps share."""

from typing import Any

from django import forms

from accounts.models import User
from common.forms import as_error
from common.refusals import Invalid
from providers.catalogue import choices
from providers.catalogue.choices import Choice
from providers.catalogue.required_prices import require_price


class ModelPicker(forms.TextInput):
    """A text input that holds `<connection name>/<model id>`."""

    template_name = "providers/picker.html"
    user: User | None = None  # With one, the chosen model's pills come with the page.
    needs_price = False  # Whether an unknown price is asked for at once.

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        context = super().get_context(name, value, attrs) | {"needs_price": self.needs_price}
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
            raise as_error(error) from None


class PicksModels(forms.BaseForm):
    """A form whose model fields take only what this user may call."""

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        for field in self.fields.values():
            if isinstance(field, ModelField):
                field.user = field.widget.user = user


class PricedModelPicker(ModelPicker):
    needs_price = True


class PricedModelField(ModelField):
    widget = PricedModelPicker

    def validate(self, value: Choice | None) -> None:
        super().validate(value)
        try:
            if value:
                require_price(value)
        except Invalid as refusal:
            raise as_error(refusal) from None
