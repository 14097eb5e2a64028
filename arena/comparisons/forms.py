import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from accounts.models import User
from arena.comparisons.specs import ArenaSpec, CheckSpec, ColumnSpec, RerunSpec
from arena.fields import Switch, SystemPromptField, UncutTextField
from arena.limits import MAX_LINE_UP_NAME, MAX_SAMPLES
from arena.models import MAX_COLUMNS
from common.fields import LenientDecimalField
from common.forms import EditorForm, SpecForm
from judging.checks import JSON, KINDS
from providers.catalogue.fields import ModelField, PicksModels
from providers.prompts import EFFORTS, MAX_STOPS

ESCAPES = {"\\\\": "\\", "\\n": "\n", "\\r": "\r", "\\t": "\t"}
CODE = {"rows": 2, "class": "code-input", "spellcheck": "false", "autocapitalize": "off"}


class StopField(UncutTextField):
    """One sequence a line. Its spaces count, and a line break in it is typed as an escape."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(strip=False, required=False, widget=forms.Textarea(CODE), **kwargs)

    def to_python(self, value: Any) -> Any:
        lines = filter(None, super().to_python(value).split("\n"))
        return [re.sub(r"\\[\\nrt]", lambda escape: ESCAPES[escape[0]], line) for line in lines]

    def run_validators(self, value: list[str]) -> None:
        """The spec checks each."""

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        escapes = str.maketrans({character: escape for escape, character in ESCAPES.items()})
        return "\n".join(each.translate(escapes) for each in value)


class ContenderForm(PicksModels, forms.Form):
    model = ModelField(required=False)
    temperature = LenientDecimalField(required=False)
    effort = forms.ChoiceField(label="Reasoning effort", choices=[("", "Default"), *EFFORTS], required=False)
    system_prompt = SystemPromptField(help_text="In place of the chat's.")
    # Not a checkbox, which posts nothing when it is off, and so would lose its place among the columns.
    json_mode = Switch(
        label="Answer in", required=False, widget=forms.Select(choices=[("", "Any form"), (True, "JSON")])
    )
    schema = UncutTextField(
        label="JSON Schema",
        required=False,
        widget=forms.Textarea(CODE),
        help_text="With one, the column asks for JSON that fits it.",
    )
    seed = forms.IntegerField(required=False, widget=forms.TextInput({"inputmode": "numeric"}))
    stop = StopField(
        label="Stop sequences", help_text=f"Up to {MAX_STOPS}, one a line. Type \\n for a line break."
    )

    @property
    def has_overrides(self) -> bool:
        return self._has_any("temperature", "effort", "system_prompt") or self.has_output_settings

    @property
    def has_output_settings(self) -> bool:
        return self._has_any("json_mode", "schema", "seed", "stop")

    def _has_any(self, *names: str) -> bool:
        return any(self[name].value() not in (None, "") for name in names)


class ArenaForm(EditorForm):
    """Each column's fields come under the same names, in order. A formset would ask more of a script."""

    blind = Switch(required=False)
    threads = Switch(required=False)
    save_as = forms.CharField(
        label="Name",
        max_length=MAX_LINE_UP_NAME,
        required=False,
        help_text="It is saved when you start, in place of any that has this name.",
    )

    def __init__(self, data: QueryDict | None, *, user: User, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        rows = initial["columns"] if data is None else _rows(data)
        self.columns = []
        count = MAX_COLUMNS + (len(rows) > MAX_COLUMNS)  # One too many is enough to refuse.
        for number in range(1, count + 1):
            row = rows[number - 1] if number <= len(rows) else {}
            bound = None if data is None else row
            form = ContenderForm(bound, initial=row, user=user, auto_id=f"column{number}_%s")
            form.fields["model"].label = f"Model {number}"
            self.columns.append(form)

    def clean(self) -> None:
        if not all(form.is_valid() for form in self.columns):
            raise forms.ValidationError("Correct the error below.")

    def spec(self) -> ArenaSpec:
        columns = [ColumnSpec(**form.cleaned_data) for form in self.columns if form.cleaned_data["model"]]
        return ArenaSpec(columns, self.cleaned_data["blind"], self.cleaned_data["threads"])

    def place_of(self, field: str) -> tuple[forms.BaseForm, str]:
        match field.split("."):
            case ["columns", index, name]:
                return self.columns[int(index)], name
        return self, field


class SamplesField(forms.IntegerField):
    widget = forms.Select(choices=[(count, count) for count in range(1, MAX_SAMPLES + 1)])

    def __init__(self) -> None:
        super().__init__(label="Samples of each", required=False)

    def clean(self, value: Any) -> int:
        count = super().clean(value)
        return 1 if count is None else count


class CheckForm(SpecForm):
    check = forms.ChoiceField(choices=[("", "No check"), *KINDS.items()], required=False)
    check_text = UncutTextField(label="Check against", required=False, widget=forms.Textarea(CODE))

    def check_spec(self) -> CheckSpec:
        """A page posts the text even while it is hidden, for a kind that takes none."""
        kind, text = self.cleaned_data["check"], self.cleaned_data["check_text"]
        return CheckSpec(kind, "" if "check" in self.data and kind in ("", JSON) else text)


class RerunForm(CheckForm, ArenaForm):
    prompt = UncutTextField()
    chat_system_prompt = SystemPromptField(help_text="For every column that has none of its own.")
    samples = SamplesField()

    def rerun_spec(self, hidden: Sequence[ColumnSpec] | None, *, blind: bool, threads: bool) -> RerunSpec:
        """`hidden` has the columns, if the form may not."""
        arena = ArenaSpec(self.spec().columns if hidden is None else hidden, blind, threads)
        typed = self.cleaned_data
        return RerunSpec(
            typed["prompt"], arena, typed["chat_system_prompt"], typed["samples"], self.check_spec()
        )


class ThreadsForm(forms.Form):
    threads = Switch(required=False)


def as_posted(fields: dict[str, Any], columns: Sequence[dict[str, Any]] = ()) -> QueryDict:
    """What a browser would post for these fields, and for these columns' models and settings."""
    data = QueryDict(mutable=True)
    for name, value in fields.items():
        data.setlist(name, [str(each) for each in (value if isinstance(value, list) else [value])])
    for column in columns:
        for name, field in ContenderForm.base_fields.items():
            data.appendlist(name, str(field.prepare_value(column.get(name, ""))))
    return data


def _rows(data: QueryDict) -> list[dict[str, str]]:
    lists = {name: data.getlist(name) for name in ContenderForm.base_fields}
    return [
        {name: values[index] for name, values in lists.items() if index < len(values)}
        for index, model in enumerate(lists["model"])
        if model.strip()
    ]
