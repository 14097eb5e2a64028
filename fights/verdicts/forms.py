from typing import Any

from django import forms

from common.forms import SpecForm
from fights.fields import long_text
from fights.verdicts.judge import MAX_CRITERIA
from fights.verdicts.panels import MAX_JUDGES, PanelSpec
from providers.catalogue.choices import Choice
from providers.catalogue.fields import ModelField, PicksModels, PricedModelPicker


class JudgePickers(PricedModelPicker):
    """A picker for each seat on the panel, all under one name."""

    template_name = "fights/verdicts/pickers.html"

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return [each for each in data.getlist(name) if each.strip()]

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        picked = [each for each in ([value] if isinstance(value, str) else value or []) if each]
        # One too many is shown too, so that its owner can choose which to take away.
        written = picked[: MAX_JUDGES + 1] + [""] * (MAX_JUDGES - len(picked))
        pickers = []
        for number, each in enumerate(written, 1):
            own = (attrs or {}) | {"aria-label": f"Judge {number}"}
            if number > 1 and "id" in own:
                own["id"] += f"_{number}"
            pickers.append(super().get_context(name, each, own))
        return {"pickers": pickers}


class JudgesField(ModelField):
    """Cleans to a list of choices. The spec checks how many there are, and their prices."""

    widget = JudgePickers

    def __init__(self, label: str) -> None:
        help_text = f"Up to {MAX_JUDGES}. Each reads the debate twice, and is not told who is who."
        super().__init__(label=label, required=False, help_text=help_text)

    def clean(self, value: Any) -> list[Choice]:
        return [model for each in value[: MAX_JUDGES + 1] if (model := self.to_python(each))]


def criteria_field() -> forms.Field:
    help_text = (
        "Optional. What matters to you, such as “running cost and risk”. Readers of the verdict see it too."
    )
    return long_text(2, MAX_CRITERIA, label="Criteria for the judging", required=False, help_text=help_text)


class PanelForm(PicksModels, SpecForm):
    model = JudgesField("Judges")
    criteria = criteria_field()

    def spec(self) -> PanelSpec | None:
        if self.is_valid():
            with self.showing_faults():
                return PanelSpec(self.cleaned_data["model"], self.cleaned_data["criteria"])
        return None
