from typing import Any

from django import forms

from accounts.models import User
from arena.chats.conversation import Draft, Excerpt, excerpt
from arena.chats.images import MAX_IMAGES, read_image
from arena.fields import Switch, SystemPromptField, UncutTextField
from arena.models import MAX_MEMORY_CHARACTERS, Attachment, Chat
from providers.catalogue.fields import ModelField, PicksModels

MAX_PROMPT_CHARACTERS = 200_000
MAX_NOTES = 10
MAX_NOTES_CHARACTERS = 400_000


class SwitchesForm(forms.Form):
    use_notes = Switch(required=False)
    use_agent = Switch(required=False)

    @property
    def changes(self) -> dict[str, Any]:
        """Only what is posted changes, so one address serves renaming, the model and the switches."""
        return {
            name: value for name, value in self.cleaned_data.items() if self.add_prefix(name) in self.data
        }


class SettingsForm(PicksModels, SwitchesForm):
    title = forms.CharField(max_length=100, required=False, widget=forms.TextInput({"dir": "auto"}))
    model = ModelField(required=False)
    system_prompt = SystemPromptField(help_text="How the model should behave in this chat.")


class NewChatForm(SettingsForm):
    model = ModelField(error_messages={"required": "Pick a model first."})


class PromptForm(forms.Form):
    prompt = UncutTextField(max_length=MAX_PROMPT_CHARACTERS, error_messages={"required": "Type a prompt."})


class EditForm(PromptForm):
    """`number` is the exchange that the page showed, which another tab may have gone past."""

    number = forms.IntegerField(required=False, widget=forms.HiddenInput)


class ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class ImagesField(forms.Field):
    widget = ManyFiles

    def to_python(self, value: Any) -> list[Attachment]:
        return [read_image(upload) for upload in (value or [])[: MAX_IMAGES + 1]]


class CarriedForm(SwitchesForm):
    """What was set on the new chat's page before its wand was pressed."""

    prefix = "chat"
    system_prompt = SystemPromptField()
    images = ImagesField(required=False)


class SendForm(PromptForm):
    images = ImagesField(required=False)
    # The images of a refused send.
    kept = forms.ModelMultipleChoiceField(
        Attachment.objects.none(),
        required=False,
        error_messages={"invalid_choice": "An attached image is no longer there. Remove it, and send again."},
    )
    notes = forms.Field(required=False, widget=forms.MultipleHiddenInput)

    def __init__(self, *args: Any, user: User, chat: Chat | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        if chat:
            self.fields["kept"].queryset = chat.attachments.defer("data")  # type: ignore[attr-defined]

    def clean_notes(self) -> list[Excerpt]:
        ids = dict.fromkeys(map(forms.UUIDField().clean, filter(None, self.cleaned_data["notes"] or [])))
        if len(ids) > MAX_NOTES:
            raise forms.ValidationError(f"Attach at most {MAX_NOTES} notes.")
        notes = self.user.notes.in_bulk(ids)
        if len(notes) < len(ids):
            raise forms.ValidationError("An attached note is no longer there. Remove it, and send again.")
        if sum(len(note.text) for note in notes.values()) > MAX_NOTES_CHARACTERS:
            raise forms.ValidationError(
                f"Attached notes may hold {MAX_NOTES_CHARACTERS:,} characters in all. "
                "Remove one, and let the Notes switch find the passages that matter."
            )
        return [excerpt(pk, notes[pk].title, notes[pk].text) for pk in ids]

    def clean(self) -> None:
        if len(self.cleaned_data.get("images", [])) + len(self.cleaned_data.get("kept", [])) > MAX_IMAGES:
            self.add_error("images", f"Send at most {MAX_IMAGES} images with a prompt.")

    @property
    def draft(self) -> Draft:
        entered = self.cleaned_data
        return Draft(entered["prompt"], [*entered["kept"], *entered["images"]], entered["notes"])


class MemoryForm(forms.Form):
    text = UncutTextField(
        label="What every model should know about you",
        max_length=MAX_MEMORY_CHARACTERS,
        required=False,
        widget=forms.Textarea({"rows": 12, "dir": "auto", "placeholder": "I write Python for a living."}),
        help_text=f"Up to {MAX_MEMORY_CHARACTERS:,} characters. You pay for them with every prompt.",
    )


class DefaultsForm(forms.Form):
    system_prompt = SystemPromptField(
        help_text="Each new chat starts with this. Chats under way keep theirs."
    )
