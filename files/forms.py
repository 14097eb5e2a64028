"""What a form needs to take files. Its page includes `files/picker.html`."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django import forms
from django.core.files.uploadedfile import UploadedFile

from accounts.models import User
from common.refusals import Invalid
from files import store
from files.models import File


class ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class UploadsField(forms.Field):
    widget = ManyFiles

    def to_python(self, value: Any) -> list[UploadedFile]:
        return value or []


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[UUID]:
        return [forms.UUIDField().clean(each) for each in value or [] if each]


class UploadForm(forms.Form):
    file = forms.FileField(allow_empty_file=True)
    ticket = forms.UUIDField(required=False)


def store_uploads(owner: User, uploads: Sequence[UploadedFile]) -> tuple[list[File], list[Invalid]]:
    """Those that could be read, and why each of the others could not."""
    files, refusals = [], []
    for upload in uploads:
        try:
            upload.seek(0)
            files.append(store.store(owner, upload.name or "", upload.read()))
        except Invalid as refusal:
            refusals.append(refusal)
    return files, refusals
