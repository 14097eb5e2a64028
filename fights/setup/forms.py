from typing import Any

from django import forms

from common.fields import LenientDecimalField
from common.forms import EditorForm
from fights.exhibits.forms import ExhibitsForm
from fights.fields import count_field, long_text, max_tokens_field
from fights.lengths import LENGTHS, NORMAL
from fights.limits import MAX_FIGHTERS, MAX_ROUNDS
from fights.modes import MODES
from fights.setup import specs
from fights.setup.human import FighterModelField, is_me
from fights.setup.options import OPTIONS
from fights.setup.specs import FighterSpec, FightSpec
from fights.verdicts.forms import JudgesField, criteria_field
from providers.catalogue.fields import PicksModels, PricedModelField
from providers.prompts import EFFORTS, MAX_TEMPERATURE
from streams.limits import MAX_BUDGET_USD


class FighterForm(PicksModels, forms.Form):
    model = FighterModelField()
    name = forms.CharField(required=False, widget=forms.TextInput({"maxlength": specs.MAX_NAME}))
    position = long_text(1, specs.MAX_TEXT, required=False)
    persona = long_text(
        2,
        specs.MAX_PERSONA,
        required=False,
        help_text=f"How it speaks. Up to {specs.MAX_PERSONA:,} characters.",
    )
    temperature = LenientDecimalField(required=False, help_text=f"0 to {MAX_TEMPERATURE}.")
    effort = forms.ChoiceField(label="Reasoning effort", choices=[("", "Default"), *EFFORTS], required=False)
    max_tokens = max_tokens_field()

    @property
    def is_human(self) -> bool:
        return is_me(self["model"].value())

    @property
    def uses_options(self) -> bool:
        folded = [each for each in self if each.name not in ("model", "position")]
        return self.is_human or any(map(_needs_showing, folded))


class BaseFighterFormSet(forms.BaseFormSet):
    default_error_messages = {
        "too_few_forms": specs.TOO_FEW_FIGHTERS,
        "too_many_forms": specs.TOO_MANY_FIGHTERS,
    }

    @classmethod
    def get_default_prefix(cls) -> str:
        return "fighters"

    @property
    def filled(self) -> list[Any]:
        return [form for form in self.forms if form.has_changed() or not form.empty_permitted]


FighterFormSet = forms.formset_factory(
    FighterForm,
    BaseFighterFormSet,
    extra=0,
    min_num=2,
    max_num=MAX_FIGHTERS,
    absolute_max=MAX_FIGHTERS,
    validate_min=True,
    validate_max=True,
)


class FightForm(PicksModels, EditorForm):
    topic = long_text(2, specs.MAX_TEXT, label="The question")
    mode = forms.ChoiceField(choices=[(slug, mode.name) for slug, mode in MODES.items()], required=False)
    max_rounds = count_field(MAX_ROUNDS, label="Rounds", help_text=f"At most {MAX_ROUNDS}.")
    budget_usd = LenientDecimalField(
        label="Budget in dollars",
        required=False,
        initial=specs.DEFAULT_BUDGET_USD,
        decimal_places=9,
        help_text=f"At most ${MAX_BUDGET_USD}.",
    )
    max_minutes = LenientDecimalField(
        label="Time limit in minutes",
        required=False,
        initial=specs.MAX_MINUTES,
        help_text=f"At most {specs.MAX_MINUTES}. Pauses do not count.",
    )
    referee_model = PricedModelField(
        label="Referee",
        required=False,
        help_text="Left blank, it is a model that is not fighting, if the fighters' providers offer one.",
    )

    length = forms.TypedChoiceField(
        label="Length of speeches",
        choices=[(slug, length.label) for slug, length in LENGTHS.items()],
        required=False,
        initial=NORMAL.slug,
        empty_value=NORMAL.slug,
        help_text="Longer speeches cost more. Built-in models are always brief.",
    )
    ledger_model = PricedModelField(
        label="Mark the dodges as they happen",
        required=False,
        help_text="Optional. This model keeps a ledger of the claims, and marks each one that a fighter "
        "dodges. The built-in models are too small for it.",
    )
    judge_model = JudgesField("Judges, for a verdict at the end")
    criteria = criteria_field()
    memo = forms.BooleanField(
        label="End with a verdict and a memo",
        required=False,
        help_text="One page of what survived, paid from the same budget. One model argues every side, so "
        "that no option gets a better speaker. Write each option as a position below.",
    )
    memo_model = PricedModelField(label="The memo's writer", required=False)

    def __init__(self, *args: Any, fighters: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fighters = fighters
        # A browser would cut a pasted document in silence.
        del self.fields["topic"].widget.attrs["maxlength"]
        if self.is_bound:
            mode = MODES.get(self.data.get("mode", ""))
            self.fields["referee_model"].disabled = not (mode and mode.has_referee)

    @property
    def options(self) -> list[forms.BoundField]:
        return [self["max_minutes"], *(self[option.name] for option in OPTIONS if option.is_folded)]

    @property
    def uses_options(self) -> bool:
        return any(map(_needs_showing, self.options))

    def spec(self, exhibits: ExhibitsForm) -> FightSpec | None:
        """None if the form has to be shown, with its errors if it was posted."""
        if all([self.fighters.is_valid(), self.is_valid(), exhibits.is_valid()]):
            with self.showing_faults():
                fighters = [FighterSpec(**form.cleaned_data) for form in self.fighters.filled]
                return FightSpec(fighters=fighters, exhibits=exhibits.exhibits, **self.cleaned_data)
        return None

    def place_of(self, field: str) -> tuple[forms.BaseForm, str]:
        match field.split("."):
            case ["fighters", seat, name]:
                return self.fighters.filled[int(seat)], name
        return self, field


def _needs_showing(field: forms.BoundField) -> bool:
    """What is chosen or wrong must not be folded away."""
    return bool(field.errors) or (bool(field.value()) and str(field.value()) != str(field.field.initial))
