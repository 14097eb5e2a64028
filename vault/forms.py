from typing import Any
from uuid import UUID

from django import forms

from vault import crypto

MIN_PASSWORD_LENGTH = 12
MAX_PASSWORD_LENGTH = 1024


class PasswordField(forms.CharField):
    def __init__(self, *, new: bool = False, **kwargs: Any) -> None:
        autocomplete = "section-vault new-password" if new else "section-vault current-password"
        super().__init__(
            strip=False,
            max_length=MAX_PASSWORD_LENGTH,
            widget=forms.PasswordInput({"autocomplete": autocomplete}),
            **kwargs,
        )


class SecretField(forms.RegexField):
    """What the browser sends in place of a password."""

    def __init__(self) -> None:
        super().__init__(r"\A[0-9a-f]{64}\Z", required=False, widget=forms.HiddenInput)

    def prepare_value(self, value: Any) -> str:
        return ""  # Like a password, it is never written back into a page.


class StretchingForm(forms.Form):
    """Takes each password either as typed or already stretched."""

    replaces: dict[str, list[str]] = {}

    def __init__(self, data: Any, user_id: UUID) -> None:
        super().__init__(data)
        self.user_id = user_id
        self.salt = crypto.stretch_salt(user_id)
        self.iterations = crypto.STRETCH_ITERATIONS
        for secret, passwords in self.replaces.items():
            self.fields[secret] = SecretField()
            self.fields[secret].widget.attrs["data-replaces"] = " ".join(passwords)
            for password in passwords:
                self.fields[password].required = not self.data.get(secret)

    def secret(self, name: str) -> bytes:
        if self.cleaned_data[name]:
            return bytes.fromhex(self.cleaned_data[name])
        return crypto.stretch(self.cleaned_data[self.replaces[name][0]], self.user_id)


class UnlockForm(StretchingForm):
    password = PasswordField(label="Vault password")
    password.widget.attrs["autofocus"] = True
    replaces = {"secret": ["password"]}


class CreateForm(StretchingForm):
    password1 = PasswordField(
        label="New vault password",
        new=True,
        min_length=MIN_PASSWORD_LENGTH,
        help_text=f"At least {MIN_PASSWORD_LENGTH} characters. Make it different from your sign-in password.",
    )
    password2 = PasswordField(label="The same again", new=True)
    replaces = {"new_secret": ["password1", "password2"]}

    def clean_password2(self) -> str:
        first, second = self.cleaned_data.get("password1"), self.cleaned_data["password2"]
        if first and first != second:
            raise forms.ValidationError("The two passwords differ.")
        return second


class ChangePasswordForm(CreateForm):
    password = PasswordField(label="Current vault password")
    field_order = ["password"]
    replaces = UnlockForm.replaces | CreateForm.replaces
