import re
from decimal import Decimal
from typing import Any

from django import forms
from django.db.models import QuerySet

from accounts.models import User
from common.fields import LenientDecimalField
from providers.facts import to_nanos, to_usd
from streams.figures import dollars
from streams.models import Grant, Pool
from streams.money import credits

MAX_USD = 1_000_000


class DollarsField(LenientDecimalField):
    """Shows dollars, and cleans to nano-dollars."""

    def __init__(self, *, min_value: int = 0, **kwargs: Any) -> None:
        super().__init__(min_value=min_value, max_value=MAX_USD, decimal_places=9, **kwargs)
        self.error_messages["invalid"] = "Enter an amount in dollars, such as 20 or 7.50."
        self.error_messages["max_value"] = f"The most is ${MAX_USD:,}."

    def prepare_value(self, value: Any) -> Any:
        return f"{to_usd(value):f}" if isinstance(value, int) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(to_usd(initial) if isinstance(initial, int) else initial, data)

    def clean(self, value: Any) -> int | None:
        amount: Decimal | None = super().clean(value)
        return None if amount is None else to_nanos(amount)


class MonthlyCapForm(forms.Form):
    monthly_cap_usd = DollarsField(
        label="Monthly cap in dollars",
        required=False,
        help_text="No call starts that could take a calendar month past it. Leave it empty for no cap.",
    )


class PoolForm(forms.ModelForm):
    signup_grant_nanos = DollarsField(
        label="Sign-up grant", help_text="Dollars of credit for each account made from now on."
    )
    daily_cap_nanos = DollarsField(
        label="Daily cap", help_text="Dollars a day for all users together. 0 stops every paid pooled call."
    )

    class Meta:
        model = Pool
        fields = ["signup_grant_nanos", "daily_cap_nanos"]


class UsernameField(forms.ModelChoiceField):
    widget = forms.TextInput
    default_error_messages = {"invalid_choice": "Nobody has that username."}

    def __init__(self, queryset: QuerySet[User]) -> None:
        super().__init__(queryset, to_field_name="username", label="Username")

    def to_python(self, value: Any) -> Any:
        if typed := (value or "").strip():
            self.validate_no_null_characters(typed)
            # Unlike iexact, this knows the case of more than ASCII on SQLite.
            alike = User.objects.filter(username__iregex=f"^{re.escape(typed[:200])}$")
            typed = alike[0].username if len(alike) == 1 else typed
        return super().to_python(typed)


class GrantForm(forms.ModelForm):
    user = UsernameField(User.objects.all())
    nanos = DollarsField(
        label="Dollars", min_value=-MAX_USD, help_text="A negative amount takes credits back."
    )

    class Meta:
        model = Grant
        fields = ["user", "nanos", "note"]

    def clean_nanos(self) -> int:
        nanos = self.cleaned_data["nanos"]
        if not nanos:
            raise forms.ValidationError("Enter an amount other than zero.")
        if user := self.cleaned_data.get("user"):
            # The admin's transaction keeps this lock until the grant is saved.
            free = credits.free_credits(credits.locked_balance(user.pk))
            if -nanos > free:
                raise forms.ValidationError(f"At most {dollars(free)} can be taken back.")
        return nanos
