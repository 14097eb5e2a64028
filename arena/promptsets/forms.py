from typing import Any

from django import forms
from django.http import QueryDict

from accounts.models import User
from arena.fields import Switch, SystemPromptField, UncutTextField
from arena.limits import MAX_SAMPLES, MAX_TITLE
from arena.models import PromptSet
from arena.promptsets.reading import uploads
from arena.promptsets.reading.layouts import MATCHES, NUMBERINGS, ROLES, Layout, Role
from arena.promptsets.reading.records import MAX_ROWS
from arena.promptsets.reading.uploads import Upload
from arena.promptsets.specs import (
    DEFAULT_BUDGET_USD,
    DEFAULT_MARGIN,
    JUDGED_ROWS,
    MAX_MARGIN,
    MAX_MODELS,
    EntrySpec,
    JudgeSpec,
    PromptSetSpec,
    SettingsSpec,
)
from common.fields import LenientDecimalField
from common.forms import SpecForm
from common.specs import Checks
from common.text import NotText, decode
from judging import checks
from providers.catalogue.fields import ModelField, PicksModels, PricedModelField, PricedModelPicker
from providers.prompts import EFFORTS, MAX_REPLY_TOKENS

FIRST_PICKERS = 4
KEPT_FILE_BYTES = 2 * 1024 * 1024


class BudgetField(LenientDecimalField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(label="Budget in dollars", required=False, decimal_places=9, **kwargs)


class StartForm(SpecForm):
    budget_usd = BudgetField()


class EntryForm(PicksModels, SpecForm):
    model = ModelField(widget=PricedModelPicker)
    own_system_prompt = SystemPromptField(help_text="In place of the set's.")
    temperature = LenientDecimalField(required=False)
    effort = forms.ChoiceField(label="Reasoning effort", choices=[("", "Default"), *EFFORTS], required=False)

    @property
    def has_settings(self) -> bool:
        return any(self[name].value() not in (None, "") for name in self.fields if name != "model")

    def spec(self) -> EntrySpec:
        entered = self.cleaned_data
        return EntrySpec(
            entered["model"], entered["own_system_prompt"], entered["temperature"], entered["effort"]
        )

    def place_of(self, field: str) -> tuple[forms.BaseForm, str]:
        name = field.rpartition(".")[2]
        return self, {"system_prompt": "own_system_prompt"}.get(
            name, name if name in self.fields else "model"
        )


class AddModelForm(EntryForm):
    model = PricedModelField(
        label="Add a model", help_text="Only its answers are paid for. You see the cost before it starts."
    )


class SettingsForm(SpecForm):
    system_prompt = SystemPromptField(help_text="Your memory and notes are not sent.")
    max_tokens = forms.IntegerField(
        label="Max tokens",
        required=False,
        widget=forms.NumberInput({"min": 1, "max": MAX_REPLY_TOKENS}),
    )
    repeats = forms.IntegerField(
        label="Times to ask each prompt",
        required=False,
        widget=forms.NumberInput({"min": 1, "max": MAX_SAMPLES, "placeholder": 1}),
    )
    margin = forms.IntegerField(
        label="Margin in points",
        required=False,
        widget=forms.NumberInput({"min": 0, "max": MAX_MARGIN, "placeholder": DEFAULT_MARGIN}),
    )

    def settings(self) -> SettingsSpec:
        entered = {name: self.cleaned_data[name] for name in SettingsForm.base_fields}
        return SettingsSpec(**{name: value for name, value in entered.items() if value is not None})


class JudgeForm(PicksModels, SpecForm):
    judge_model = PricedModelField(
        label="Judge", help_text="It reads the prompts and the answers, without the models' names."
    )
    rubric = UncutTextField(
        required=False, help_text="What makes an answer good. Without one, it judges by what was asked."
    )
    judge_rows = forms.IntegerField(
        label="Prompts to read",
        help_text="Chosen at random.",
        required=False,
        widget=forms.NumberInput({"min": 1, "max": MAX_ROWS, "placeholder": JUDGED_ROWS}),
    )

    def judge(self) -> JudgeSpec:
        entered = self.cleaned_data
        rows = JUDGED_ROWS if entered["judge_rows"] is None else entered["judge_rows"]
        return JudgeSpec(entered["judge_model"], entered["rubric"], rows)


class GradeForm(JudgeForm, StartForm):
    pass


class LayoutForm(SpecForm):
    template = UncutTextField(
        label="Prompt template",
        required=False,
        help_text="Builds each prompt from the columns, as in “Translate {{text}} into {{language}}”.",
    )
    match = forms.ChoiceField(label="How the expected answer is checked", choices=MATCHES, required=False)
    check = forms.ChoiceField(
        label="A check for every answer", choices={"": "None", **checks.KINDS}, required=False
    )
    check_text = UncutTextField(label="Its pattern, schema or text", required=False)
    numbering = forms.ChoiceField(choices=NUMBERINGS, required=False, widget=forms.RadioSelect)
    skip_unreadable = Switch(required=False)

    @property
    def offers_skipping(self) -> bool:
        """Once a row has been refused, or while such rows are being left out."""
        faults = (fault.code for field in self.errors.as_data().values() for fault in field)
        return "unreadable_rows" in faults or self.skips_unreadable

    @property
    def skips_unreadable(self) -> bool:
        return bool(self.fields["skip_unreadable"].to_python(self["skip_unreadable"].value()))

    def layout(self, **more: Any) -> Layout:
        entered = {name: self.cleaned_data[name] for name in LayoutForm.base_fields}
        return Layout(skips_unreadable=entered.pop("skip_unreadable"), **entered, **more)


class ColumnsForm(LayoutForm):
    """A column's part comes as `role-` and its number. What a script does not send stays as it was."""

    def __init__(self, data: QueryDict | None, prompt_set: PromptSet) -> None:
        self.columns, layout = prompt_set.reading["columns"], prompt_set.layout
        initial = layout | {"skip_unreadable": layout["skips_unreadable"]}
        roles = {
            f"role-{number}": layout["roles"][each["name"]] for number, each in enumerate(self.columns, 1)
        }
        initial |= {name: "" if role == Role.UNDECIDED else role for name, role in roles.items()}
        super().__init__(None if data is None else initial | data.dict(), initial=initial)
        for (name, role), column in zip(roles.items(), self.columns, strict=True):
            choices = [
                *[("", "Choose…")] * (role == Role.UNDECIDED),
                *((part.value, words) for part, words in ROLES.items()),
            ]
            self.fields[name] = forms.ChoiceField(label=column["name"], choices=choices, required=False)
        numbering: Any = self.fields["numbering"]
        numbering.label = "What a number means as the answer"
        if data is None and prompt_set.reading["numberings"]:
            numbering.choices = {each: NUMBERINGS[each] for each in prompt_set.reading["numberings"]}

    @property
    def roles(self) -> list[tuple[forms.BoundField, str]]:
        """Each with an example of what its column holds."""
        return [(self[f"role-{number}"], each["example"]) for number, each in enumerate(self.columns, 1)]

    def spec(self) -> Layout:
        roles = {
            each["name"]: self.cleaned_data[f"role-{number}"] for number, each in enumerate(self.columns, 1)
        }
        return self.layout(roles={name: role for name, role in roles.items() if role}, is_confirmed=True)


class PromptSetForm(JudgeForm, SettingsForm, LayoutForm):
    """Each entry's fields come under the same names, in order. A formset would ask more of a script."""

    prompts = UncutTextField(
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 9, "dir": "auto"}),
        help_text="One to a line or a paragraph, cells from a spreadsheet, CSV, JSON or YAML.",
    )
    file = forms.FileField(
        label="Or a file",
        required=False,
        max_length=None,
        widget=forms.FileInput(
            {"accept": ".txt,.csv,.tsv,.jsonl,.ndjson,.json,.yaml,.yml,.xlsx,.xlsm,.xls,.ods,.gz"}
        ),
        help_text=f"Up to {MAX_ROWS:,} rows and 50 MB. Excel and gzip work too.",
    )
    format = forms.ChoiceField(choices=uploads.FORMATS, required=False)
    budget_usd = BudgetField(initial=DEFAULT_BUDGET_USD)
    title = forms.CharField(
        label="Name", required=False, widget=forms.TextInput({"dir": "auto", "maxlength": MAX_TITLE})
    )

    def __init__(self, data: QueryDict | None, files: Any, *, user: User, models: list[str]) -> None:
        rows = [{"model": model} for model in models] if data is None else _entries(data)
        if data is not None and len(data.getlist("system_prompt")) > 1:
            data = data.copy()
            del data["system_prompt"]
        super().__init__(data, files, user=user)
        self.fields["judge_model"].required = False
        self.upload: Upload | None = None
        self.entries = []
        for number in range(
            1, MAX_MODELS + 1 + (len(rows) > MAX_MODELS)
        ):  # One too many is enough to refuse.
            row = rows[number - 1] if number <= len(rows) else {}
            bound = row if data is not None and row else None
            form = EntryForm(
                bound, initial=row, user=user, auto_id=f"entry{number}_%s", use_required_attribute=False
            )
            form.fields["model"].label = "Model 1, the baseline" if number == 1 else f"Model {number}"
            self.entries.append(form)

    @property
    def first_entries(self) -> list[EntryForm]:
        return self.entries[:FIRST_PICKERS]

    @property
    def more_entries(self) -> list[EntryForm]:
        return self.entries[FIRST_PICKERS:]

    def clean(self) -> None:
        entered = self.cleaned_data
        if file := entered.get("file"):
            if entered.get("prompts", "").strip():
                self.add_error("prompts", "Give pasted prompts or a file, not both.")
            self.upload = Upload(file.name or "", file.read(uploads.MAX_BYTES + 1), self.user.pk)
        if not all(form.is_valid() for form in self.entries if form.is_bound):
            raise forms.ValidationError("Check the models below.")

    def keep_file(self) -> None:
        """A browser forgets the file when the form comes back, so a small one's text is put in the box."""
        upload = self.upload
        if not upload or len(upload.data) > KEPT_FILE_BYTES or self.data.get("prompts", "").strip():
            return
        try:
            text = decode(upload.data).text if uploads.is_plain(upload) else ""
        except NotText:
            return
        if text:
            self.data = self.data.copy()  # type: ignore[attr-defined]
            named = {"format": upload.format, "title": upload.path.stem[:MAX_TITLE]}
            self.data.update(
                {"prompts": text} | {name: self.data.get(name) or each for name, each in named.items()}
            )

    def spec(self) -> PromptSetSpec:
        entered = self.cleaned_data
        with Checks() as found:
            if entered["rubric"] and not entered["judge_model"]:
                found.fail(
                    "judge_model", "required", "A rubric needs a judge. Pick one, or clear the rubric."
                )
        return PromptSetSpec(
            self.upload or entered["prompts"],
            [form.spec() for form in self.entries if form.is_bound],
            entered["format"],
            self.layout(),
            self.settings(),
            self.judge() if entered["judge_model"] else None,
            entered["budget_usd"],
            entered["title"],
        )

    def place_of(self, field: str) -> tuple[forms.BaseForm, str]:
        match field.split("."):
            case ["models", index, *_]:
                return self.entries[int(index)].place_of(field)
        return self, field


def _entries(data: QueryDict) -> list[dict[str, str]]:
    lists = {name: data.getlist(name) for name in EntryForm.base_fields}
    if len(prompts := data.getlist("system_prompt")) > 1:  # One for each model, as in the arena.
        lists["own_system_prompt"] = prompts
    return [
        {name: values[index] for name, values in lists.items() if index < len(values)}
        for index, model in enumerate(lists["model"])
        if model.strip()
    ]
