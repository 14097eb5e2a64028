from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from arena.fields import SystemPromptField, UncutTextField
from arena.limits import MAX_TITLE
from arena.promptsets import parsing
from arena.promptsets.specs import (
    DEFAULT_BUDGET_USD,
    FORMATS,
    MAX_BYTES,
    MAX_FIRST_MODELS,
    TOO_LARGE,
    PromptSetSpec,
)
from common.fields import LenientDecimalField
from common.forms import SpecForm
from common.text import NotText, decode
from providers.catalogue.choices import Choice
from providers.catalogue.fields import ModelField, PicksModels, PricedModelField, PricedModelPicker
from providers.prompts import MAX_REPLY_TOKENS


class BudgetField(LenientDecimalField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(label="Budget in dollars", required=False, decimal_places=9, **kwargs)


class ModelPickers(PricedModelPicker):
    use_fieldset = True

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return [written for written in data.getlist(name) if written.strip()]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        pickers = []
        for number, written in enumerate([*(value or []), *[""] * MAX_FIRST_MODELS][:MAX_FIRST_MODELS], 1):
            own = {"id": f"id_{name}_{number}", "aria-label": f"Model {number}", "required": False}
            pickers.append([super().render(name, written, (attrs or {}) | own, renderer)])
        return format_html_join("", "{}", pickers)


class ModelsField(ModelField):
    widget = ModelPickers

    def clean(self, value: list[str]) -> list[Choice]:
        return list(map(super().clean, value[: MAX_FIRST_MODELS + 1]))  # One too many is enough to refuse.


class PromptSetForm(PicksModels, SpecForm):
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
        label="Name", required=False, widget=forms.TextInput({"dir": "auto", "maxlength": MAX_TITLE})
    )
    system_prompt = SystemPromptField(help_text="Your memory and notes do not go along.")
    max_tokens = forms.IntegerField(
        label="Most tokens an answer",
        required=False,
        widget=forms.NumberInput({"min": 1, "max": MAX_REPLY_TOKENS}),
    )

    def clean(self) -> None:
        entered = self.cleaned_data
        if self.errors.keys() & {"prompts", "file", "format"}:
            return
        try:
            if entered["file"]:
                self._paste(entered["file"])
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
            "title": entered.get("title") or stem[:MAX_TITLE],
        }
        entered.update(pasted)
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data.update(pasted)

    def spec(self) -> PromptSetSpec:
        entered = {name: value for name, value in self.cleaned_data.items() if name not in ("file", "model")}
        return PromptSetSpec(models=self.cleaned_data["model"], **entered)

    def place_of(self, field: str) -> tuple[forms.BaseForm, str]:
        return self, "model" if field.startswith("models") else field


class StartForm(SpecForm):
    budget_usd = BudgetField()


class AddModelForm(PicksModels, SpecForm):
    model = PricedModelField(
        label="Add a model", help_text="Only its answers are paid for. You see the cost before it starts."
    )
