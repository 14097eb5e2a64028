from dataclasses import fields, replace
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from accounts.models import User
from arena.chats.images import is_image, read_images
from arena.chats.merge_offer import MergeOffer, checked_offer
from arena.chats.specs import NO_PROMPT, TOO_MANY_FILES, MessageSpec, Review, SettingsSpec
from arena.comparisons import merging
from arena.comparisons.forms import CheckForm, SamplesField
from arena.fields import Switch, SystemPromptField, UncutTextField
from arena.limits import MAX_FILES, MAX_SYSTEM_CHARACTERS, MAX_TITLE
from arena.models import MAX_MEMORY_CHARACTERS, Chat, Profile
from common.fields import LenientDecimalField
from common.forms import EditorForm, SpecForm, as_error
from common.refusals import Invalid
from common.versions import version_of
from files.forms import IdsField, UploadsField, store_uploads
from files.models import File
from providers.catalogue.fields import ModelField, PicksModels
from providers.prompts import EFFORTS, MAX_TEMPERATURE

MESSAGE_PARTS = {field.name for field in fields(MessageSpec)} - {"images", "check"}


class SwitchesForm(SpecForm):
    use_notes = Switch(required=False)
    use_agent = Switch(required=False)

    def settings(self) -> SettingsSpec:
        """Only what is posted changes, so one address serves renaming, the model and the switches."""
        posted = [field.name for field in fields(SettingsSpec) if self.add_prefix(field.name) in self.data]
        return SettingsSpec(**{name: self.cleaned_data[name] for name in posted if name in self.fields})


class SettingsForm(PicksModels, SwitchesForm, EditorForm):
    title = forms.CharField(required=False, widget=forms.TextInput({"dir": "auto", "maxlength": MAX_TITLE}))
    model = ModelField(required=False)
    system_prompt = SystemPromptField(help_text="How the model should behave in this chat.")
    temperature = LenientDecimalField(
        required=False, help_text=f"0 to {MAX_TEMPERATURE}, or blank for the default."
    )
    effort = forms.ChoiceField(label="Reasoning effort", choices=[("", "Default"), *EFFORTS], required=False)
    max_tokens = forms.IntegerField(required=False, help_text="Reasoning included. Blank suits the model.")

    def clean_max_tokens(self) -> Any:
        max_tokens = self.cleaned_data["max_tokens"]
        return "" if max_tokens is None else max_tokens

    def clean_temperature(self) -> Any:
        temperature = self.cleaned_data["temperature"]
        return "" if temperature is None else temperature


class NumbersField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> frozenset[int]:
        return frozenset(forms.IntegerField().clean(each) for each in value or [] if each)


class PromptForm(SpecForm):
    """A page always posts `shown`, if only an empty one. A script need not."""

    prompt = UncutTextField(error_messages={"required": NO_PROMPT})
    shown = NumbersField(required=False)
    ticked = NumbersField(required=False)

    @property
    def review(self) -> Review | None:
        if "shown" not in self.data:
            return None
        shown, ticked = (self.cleaned_data.get(name, frozenset()) for name in ["shown", "ticked"])
        return Review(ticked, shown - ticked)

    def message(self) -> MessageSpec:
        given = {name: value for name, value in self.cleaned_data.items() if name in MESSAGE_PARTS}
        return MessageSpec(**given, review=self.review)


class EditForm(PromptForm):
    number = forms.IntegerField(required=False, widget=forms.HiddenInput)
    notes = IdsField(required=False)


class DiscardForm(forms.Form):
    kept = IdsField(required=False)


class CarriedForm(SwitchesForm):
    """What was set on the new chat's page before Arena was pressed."""

    prefix = "chat"
    system_prompt = SystemPromptField()
    images = UploadsField(required=False)


class SendForm(PromptForm, CheckForm):
    files = UploadsField(required=False)  # type: ignore[assignment]
    images = UploadsField(required=False)
    stored = IdsField(required=False)
    kept = IdsField(required=False)
    notes = IdsField(required=False)
    samples = SamplesField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.auto_id = "send_%s"  # A sheet over it has the same fields.
        for name in ["samples", "check", "check_text"]:
            self.fields[name].widget.attrs["form"] = "composer"

    def message(self) -> MessageSpec:
        return replace(super().message(), check=self.check_spec())

    def read_message(self, owner: User) -> MessageSpec:
        """Without the uploads that are refused, which become the form's errors.

        Reading is costly, so all else is checked first.
        """
        message = self.message()
        pictures = list(self.cleaned_data["images"])
        documents: list[UploadedFile] = []
        for upload in self.cleaned_data["files"]:
            (pictures if is_image(upload) else documents).append(upload)
        if len(documents) + len(message.stored) > MAX_FILES:
            raise Invalid("too_many_files", TOO_MANY_FILES, field="files")
        with self.showing_faults():
            message = replace(message, images=read_images(pictures, owner.pk, already=len(set(message.kept))))
        files, refusals = store_uploads(owner, documents)
        for refusal in refusals:
            self.add_error("files", as_error(refusal))
        self.cleaned_data["stored"] = [*message.stored, *(file.pk for file in files)]
        return replace(message, stored=self.cleaned_data["stored"])

    def stored_files(self, owner: User) -> list[File]:
        """For the page that shows the form again."""
        ids = getattr(self, "cleaned_data", {}).get("stored", [])
        return list(owner.files.filter(pk__in=ids).select_related("content"))


class MergeForm(PicksModels, SpecForm):
    model = ModelField(label="The model that merges")
    column = IdsField(required=False)
    # The sheet's own, so that ticking nothing there is not taken for asking for all.
    is_ticked = forms.BooleanField(required=False)

    def offer(self, chat: Chat) -> MergeOffer:
        ids = self.cleaned_data["column"]
        if self.cleaned_data["is_ticked"] and not ids:
            raise Invalid("column_count", merging.TOO_FEW, field="column")
        return checked_offer(chat, self.cleaned_data["model"], ids)


class MemoryForm(EditorForm):
    text = UncutTextField(
        label="What every model should know about you",
        max_length=MAX_MEMORY_CHARACTERS,
        required=False,
        widget=forms.Textarea({"rows": 12, "dir": "auto", "placeholder": "I write Python for a living."}),
        help_text=f"Up to {MAX_MEMORY_CHARACTERS:,} characters. You pay for them with every prompt.",
    )

    def __init__(self, data: Any, profile: Profile) -> None:
        super().__init__(data, initial={"text": profile.memory, "version": version_of(profile.memory)})


class DefaultsForm(EditorForm):
    system_prompt = SystemPromptField(
        max_length=MAX_SYSTEM_CHARACTERS,
        help_text="Each new chat starts with this. Chats under way keep theirs.",
    )

    def __init__(self, data: Any, profile: Profile) -> None:
        saved = profile.system_prompt
        super().__init__(data, initial={"system_prompt": saved, "version": version_of(saved)})
