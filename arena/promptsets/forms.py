from decimal import Decimal
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from arena.fields import SystemPromptField, UncutTextField
from arena.models import Answer, PromptSet
from arena.promptsets import actions, parsing
from arena.promptsets.actions import MAX_FIRST_MODELS, MIN_MODELS
from arena.titles import title_from
from common.fields import LenientDecimalField
from common.text import NotText, decode
from providers.catalogue.choices import Choice
from providers.catalogue.fields import ModelPicker, PicksModels, PricedModelField
from providers.facts import to_nanos
from streams.limits import MAX_BUDGET_USD

DEFAULT_BUDGET_USD = Decimal(2)
MAX_BYTES = 2 * 1024 * 1024
TOO_LARGE = "The prompts may come to 2 MB in all."
FORMATS = [
    ("", "Work it out"),
    (parsing.LINES, "A prompt a line"),
    (parsing.TABLE, "CSV"),
    (parsing.JSON, "JSON Lines"),
]


class BudgetField(LenientDecimalField):
    def __init__(self, **kwargs: Any) -> None:
        messages = {"max_value": f"The hard limit is ${MAX_BUDGET_USD}."}
        limits: dict[str, Any] = {"min_value": 0, "max_value": MAX_BUDGET_USD, "decimal_places": 9}
        super().__init__(
            label="Budget in dollars", required=False, error_messages=messages, **limits, **kwargs
        )


class ModelPickers(ModelPicker):
    use_fieldset = True

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return [written for written in data.getlist(name) if written.strip()]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        pickers = []
        for number, written in enumerate([*(value or []), *[""] * MAX_FIRST_MODELS][:MAX_FIRST_MODELS], 1):
            own = {"id": f"id_{name}_{number}", "aria-label": f"Model {number}", "required": False}
            pickers.append([super().render(name, written, (attrs or {}) | own, renderer)])
        return format_html_join("", "{}", pickers)


class ModelsField(PricedModelField):
    widget = ModelPickers

    def clean(self, value: list[str]) -> list[Choice]:
        if not MIN_MODELS <= len(value) <= MAX_FIRST_MODELS:
            raise forms.ValidationError(f"Pick {MIN_MODELS} to {MAX_FIRST_MODELS} models.")
        models = list(map(super().clean, value))
        if len(set(map(str, models))) < len(models):
            raise forms.ValidationError("Pick each model once.")
        return models


class PromptSetForm(PicksModels, forms.Form):
    prompts = UncutTextField(
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 9, "dir": "auto"}),
        help_text=f"Up to {parsing.MAX_PROMPTS} prompts and 2 MB: one to a line, or CSV, or JSON Lines.",
    )
    file = forms.FileField(
        label="Or a file",
        required=False,
        widget=forms.FileInput({"accept": ".txt,.csv,.tsv,.jsonl,.ndjson,.json"}),
    )
    format = forms.ChoiceField(choices=FORMATS, required=False)
    model = ModelsField(label="Models", help_text="Two to four. You can add more once it has run.")
    budget_usd = BudgetField(initial=DEFAULT_BUDGET_USD)
    title = forms.CharField(
        label="Name", max_length=100, required=False, widget=forms.TextInput({"dir": "auto"})
    )
    system_prompt = SystemPromptField(help_text="Your memory and notes do not go along.")
    max_tokens = forms.IntegerField(
        label="Most tokens an answer", min_value=1, max_value=200_000, required=False
    )

    def clean(self) -> None:
        entered = self.cleaned_data
        if self.errors.keys() & {"prompts", "file", "format"}:
            return
        try:
            if entered["file"]:
                self._paste(entered["file"])
            if not entered["prompts"].strip():
                raise forms.ValidationError("Paste some prompts, or choose a file.")
            if len(entered["prompts"].encode(errors="replace")) > MAX_BYTES:
                raise forms.ValidationError(TOO_LARGE)
            self.rows = parsing.parse(entered["prompts"], entered["format"])
        except forms.ValidationError as error:
            self.add_error("prompts", error)

    def _paste(self, file: UploadedFile) -> None:
        """Puts the file's text in the box, so that it is not lost if the form comes back."""
        entered = self.cleaned_data
        if entered["prompts"].strip():
            raise forms.ValidationError("Give pasted prompts or a file, not both.")
        content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise forms.ValidationError(TOO_LARGE)
        try:
            text = decode(content).text
        except NotText:
            raise forms.ValidationError(
                "This file is not text. From a spreadsheet, save it as CSV."
            ) from None
        stem, _, suffix = (file.name or "").rpartition(".")
        pasted = {
            "prompts": text,
            "format": entered["format"] or parsing.FORMAT_OF_SUFFIX.get(suffix.lower(), ""),
            "title": entered.get("title") or stem[:100],
        }
        entered.update(pasted)
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data.update(pasted)

    def save(self) -> PromptSet:
        entered = self.cleaned_data
        prompt_set = PromptSet(
            owner=self.user,
            title=entered["title"] or title_from(self.rows[0].text),
            system_prompt=entered["system_prompt"],
            max_tokens=entered["max_tokens"],
            budget_nanos=to_nanos(
                DEFAULT_BUDGET_USD if entered["budget_usd"] is None else entered["budget_usd"]
            ),
        )
        actions.create(prompt_set, self.rows, entered["model"])
        return prompt_set


class StartForm(forms.Form):
    budget_usd = BudgetField()

    @property
    def budget_nanos(self) -> int | None:
        usd = self.cleaned_data["budget_usd"]
        return None if usd is None else to_nanos(usd)


class AddModelForm(PicksModels, forms.Form):
    model = PricedModelField(
        label="Add a model", help_text="Only its answers are paid for. You see the cost before it starts."
    )


class VerdictForm(forms.Form):
    """`shown` is what the page had, so that an answer that arrived since is not judged unseen."""

    shown = forms.MultipleChoiceField()
    best = forms.ChoiceField()

    def __init__(self, data: Any, answers: list[Answer]) -> None:
        super().__init__(data)
        self.answers = {str(answer.pk): answer for answer in answers}
        self.fields["shown"].choices = [(pk, pk) for pk in self.answers]  # type: ignore[attr-defined]
        self.fields["best"].choices = [(pk, pk) for pk in [*data.getlist("shown"), "tie", "all_bad"]]  # type: ignore[attr-defined]

    def clean_shown(self) -> list[Answer]:
        shown = [self.answers[pk] for pk in dict.fromkeys(self.cleaned_data["shown"])]
        if len(shown) < 2:
            raise forms.ValidationError("A verdict is between two answers at least.")
        return shown

    @property
    def preferred(self) -> list[Answer]:
        best = self.cleaned_data["best"]
        return [answer for answer in self.cleaned_data["shown"] if best in ("tie", str(answer.pk))]
