from typing import Any

from django import forms
from django.http import QueryDict

from accounts.models import User
from arena.comparisons.specs import ArenaSpec, ColumnSpec
from arena.fields import Switch, SystemPromptField
from arena.models import MAX_COLUMNS
from common.fields import LenientDecimalField
from common.forms import EditorForm
from providers.catalogue.fields import ModelField, PicksModels
from providers.prompts import EFFORTS


class ContenderForm(PicksModels, forms.Form):
    model = ModelField(required=False)
    temperature = LenientDecimalField(required=False)
    effort = forms.ChoiceField(label="Reasoning effort", choices=[("", "Default"), *EFFORTS], required=False)
    system_prompt = SystemPromptField(help_text="In place of the chat's.")

    @property
    def has_overrides(self) -> bool:
        return any(self[name].value() not in (None, "") for name in self.fields if name != "model")


class ArenaForm(EditorForm):
    """Each column's fields come under the same names, in order. A formset would ask more of a script."""

    blind = Switch(required=False)
    threads = Switch(required=False)

    def __init__(self, data: QueryDict | None, *, user: User, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        rows = initial["columns"] if data is None else _rows(data)
        self.columns = []
        for number in range(
            1, MAX_COLUMNS + 1 + (len(rows) > MAX_COLUMNS)
        ):  # One too many is enough to refuse.
            row = rows[number - 1] if number <= len(rows) else {}
            bound = None if data is None else row
            form = ContenderForm(bound, initial=row, user=user, auto_id=f"column{number}_%s")
            form.fields["model"].label = f"Model {number}"
            self.columns.append(form)

    def clean(self) -> None:
        if not all(form.is_valid() for form in self.columns):
            raise forms.ValidationError("A column needs mending.")

    def spec(self) -> ArenaSpec:
        columns = [ColumnSpec(**form.cleaned_data) for form in self.columns if form.cleaned_data["model"]]
        return ArenaSpec(columns, self.cleaned_data["blind"], self.cleaned_data["threads"])

    def place_of(self, field: str) -> tuple[forms.BaseForm, str]:
        match field.split("."):
            case ["columns", index, name]:
                return self.columns[int(index)], name
        return self, field


class ThreadsForm(forms.Form):
    threads = Switch(required=False)


def _rows(data: QueryDict) -> list[dict[str, str]]:
    lists = {name: data.getlist(name) for name in ContenderForm.base_fields}
    return [
        {name: values[index] for name, values in lists.items() if index < len(values)}
        for index, model in enumerate(lists["model"])
        if model.strip()
    ]
