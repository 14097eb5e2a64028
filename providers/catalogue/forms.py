"""The forms on which a user corrects a model's capabilities and price."""

from decimal import Decimal
from typing import Any

from django import forms

from common.fields import LenientDecimalField
from common.forms import EditorForm
from providers.catalogue.corrections import correction_version
from providers.catalogue.listings import MAX_TOKENS
from providers.facts import ModelFacts
from providers.models import Connection

MAX_PRICE = 1_000_000
FLAG_WORDS = {True: "yes", False: "no", None: "unknown"}


def plain(amount: Decimal) -> str:
    return f"{amount.normalize():f}"


def _price(label: str, *, required: bool = False) -> forms.DecimalField:
    return LenientDecimalField(
        label=label, min_value=0, max_value=MAX_PRICE, decimal_places=9, required=required
    )


def _tokens(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=1, max_value=MAX_TOKENS, required=False)


def _flag(label: str) -> forms.NullBooleanField:
    return forms.NullBooleanField(label=label, widget=forms.Select())


class PriceForm(forms.Form):
    input_price = _price("Input", required=True)
    output_price = _price("Output", required=True)


class CorrectionForm(EditorForm):
    """An empty field leaves that fact to the provider's list and the tables."""

    input_price = _price("Input")
    output_price = _price("Output")
    cached_price = _price("Cached input")
    vision = _flag("Sees images")
    tools = _flag("Calls tools")
    reasoning = _flag("Reasons")
    schema = _flag("Follows a JSON schema")
    context_length = _tokens("Context length")
    max_output = _tokens("Longest answer")

    def __init__(self, data: Any, connection: Connection, known: ModelFacts) -> None:
        version = correction_version(connection, known.id)
        self.saved = connection.corrections.filter(model_id=known.id).first()
        stated = {name: getattr(self.saved, name, None) for name in self.base_fields}
        initial = {
            name: plain(value) if isinstance(value, Decimal) else value for name, value in stated.items()
        }
        super().__init__(data, initial=initial | {"version": version})
        for name, field in self.fields.items():
            if isinstance(field, forms.NullBooleanField):
                default = f"Default: {FLAG_WORDS[getattr(known, name)]}"
                field.widget.choices = [("", default), (True, "Yes"), (False, "No")]
            elif name.endswith("_price"):
                rate = getattr(known.price, name.removesuffix("_price"), None)
                field.widget.attrs["placeholder"] = "" if rate is None else plain(rate)
            elif name != "version":
                field.widget.attrs["placeholder"] = getattr(known, name) or ""

    def clean(self) -> None:
        prices = ["input_price", "output_price", "cached_price"]
        if any(self.cleaned_data.get(name) is not None for name in prices):
            for name in prices[:2]:
                if name not in self.errors and self.cleaned_data[name] is None:
                    self.add_error(name, "A price needs both input and output. Enter 0 for free.")
