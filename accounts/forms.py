"""allauth's forms, in this site's words."""

from typing import Any

from allauth.account import forms as allauth
from allauth.account.adapter import get_adapter
from allauth.account.utils import get_next_redirect_url, perform_login
from allauth.core import context
from django import forms
from django.conf import settings
from django.http import HttpRequest

from accounts import unconfirmed
from accounts.adapter import allow_another_link
from accounts.models import User

LABELS = {
    "oldpassword": "Current password",
    "password2": "The same again",
}
PASSWORD_HELP = "At least 8 characters. Not a common password, only digits or much like your username."


class SiteWording(forms.Form):
    labels: dict[str, str] = {}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.label = (LABELS | self.labels).get(name, field.label)
            field.widget.attrs.pop("placeholder", None)  # Each only repeats its label.
            if name == "password1":
                field.help_text = PASSWORD_HELP


class LoginForm(SiteWording, allauth.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].label = "Username or email" if settings.MAIL else "Username"


class SignupForm(SiteWording, allauth.SignupForm):
    """Signing up again, with the name and password of an unconfirmed account, corrects its address."""

    waiting: User | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].initial = context.request and context.request.GET.get("username")
        self.fields["username"].help_text = "Up to 150 letters, digits and @ . + - _"
        self.fields["email"].help_text = (
            "For confirming the account and resetting its password. Other users never see it."
            if settings.MAIL
            else "This site sends no mail at present, so keep your password somewhere safe."
        )

    def clean_username(self) -> str:
        if waiting := unconfirmed.waiting_account(self.cleaned_data["username"]):
            # Wrong guesses here count towards the same limit as those at sign-in.
            password = self.fields["password1"].to_python(self["password1"].data)
            if (
                get_adapter().authenticate(context.request, username=waiting.username, password=password)
                == waiting
            ):
                self.waiting = waiting
                return waiting.username
        return super().clean_username()

    def try_save(self, request: HttpRequest) -> Any:
        user, email = self.waiting, self.cleaned_data["email"]
        if user is None or (self.account_already_exists and email != user.email):
            return super().try_save(request)
        if email != user.email:
            allow_another_link(request, user.email)
            unconfirmed.correct_address(user, email)
        return user, perform_login(request, user, redirect_url=get_next_redirect_url(request))


class ChangePasswordForm(SiteWording, allauth.ChangePasswordForm):
    labels = {"password1": "New password"}


class SetPasswordForm(SiteWording, allauth.SetPasswordForm):
    pass


class ResetPasswordForm(SiteWording, allauth.ResetPasswordForm):
    pass


class ResetPasswordKeyForm(SiteWording, allauth.ResetPasswordKeyForm):
    labels = {"password1": "New password"}


class AddEmailForm(SiteWording, allauth.AddEmailForm):
    labels = {"email": "New address"}


class ReauthenticateForm(SiteWording, allauth.ReauthenticateForm):
    pass


class ConfirmPasswordForm(forms.Form):
    """Asks for the sign-in password before something that cannot be undone."""

    password = forms.CharField(
        label="Your sign-in password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data)
        self.user = user

    def clean_password(self) -> None:
        # Wrong guesses here count towards the same limit as those at sign-in.
        if not get_adapter().reauthenticate(self.user, self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your sign-in password.")
