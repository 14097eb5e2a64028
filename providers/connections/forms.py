import itertools
from copy import copy
from typing import Any

from django import forms

from accounts.models import User
from common.forms import EditorForm
from providers.connections.destination_form import DestinationForm
from providers.endpoints import SILENCE_SECONDS, TOTAL_SECONDS
from providers.models import Connection
from providers.vendors import BUILTIN, POOLED, VENDORS

MAX_CONNECTIONS = 100
MAX_SECONDS = 3600


def _seconds_field(label: str, default: int, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        label=label,
        min_value=1,
        max_value=MAX_SECONDS,
        required=False,
        help_text=help_text,
        widget=forms.NumberInput({"placeholder": default}),
    )


class ConnectionForm(DestinationForm, EditorForm):
    """Makes a connection, or changes the one that it is given."""

    remove_key = forms.BooleanField(label="Remove the saved key", required=False)
    name = forms.SlugField(
        max_length=40,
        required=False,
        help_text="Optional. Its models are written name/model.",
        error_messages={"invalid": "Use only the letters a to z, digits, hyphens and underscores."},
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "off"}),
    )
    max_parallel = forms.IntegerField(
        label="Calls at once",
        min_value=1,
        max_value=1000,
        required=False,
        help_text="Others wait their turn.",
    )
    silence_seconds = _seconds_field("Longest silence", SILENCE_SECONDS, "In seconds.")
    total_seconds = _seconds_field("Longest call", TOTAL_SECONDS, "In seconds.")

    LIMITS = ["max_parallel", "silence_seconds", "total_seconds"]
    SAVED = ["vendor", "base_url", "dialect", "name", *LIMITS]

    def __init__(self, data: Any, *, user: User, saved: Connection | None = None, **kwargs: Any) -> None:
        current = {name: getattr(saved, name) for name in self.SAVED} if saved else {}
        # A script that changes one field need not repeat the others.
        data = None if data is None else current | dict(data.items())
        opened = {"version": saved.version} if saved else {}
        super().__init__(data, initial=current | opened | kwargs.pop("initial", {}), **kwargs)
        self.user = user
        self.saved = saved
        if not (saved and saved.uses_key):
            del self.fields["remove_key"]
        if not (saved and saved.uses_headers):
            del self.fields["remove_headers"]

    @property
    def limits_have_errors(self) -> bool:
        return any(name in self.errors for name in self.LIMITS)

    def clean_name(self) -> str:
        name = self.cleaned_data["name"].lower()
        if name in self._names_taken():
            raise forms.ValidationError("That name is taken. Choose another, or leave it empty.")
        return name

    def clean(self) -> None:
        if not self.saved and self.user.connections.count() >= MAX_CONNECTIONS:
            self.add_error(
                None, f"You have {MAX_CONNECTIONS} connections, which is the most. Remove one first."
            )
        keeps_key = bool(self.saved and self.saved.uses_key and not self.cleaned_data["remove_key"])
        self.check_headers(self.saved, has_key=keeps_key or bool(self.cleaned_data.get("api_key")))
        if self.vendor_details is None or "api_key" in self.errors or self.cleaned_data["api_key"]:
            return
        if self.saved and keeps_key:
            if "base_url" not in self.errors and self.destination != self.saved.key_destination:
                self.add_error("api_key", "A saved key is never sent anywhere new. Enter the key again.")
        elif self.vendor_details.needs_key:
            self.add_error("api_key", f"{self.vendor_details.name} needs a key.")

    def connection(self) -> Connection:
        """Not yet saved, and never the object that the page shows."""
        data, vendor = self.cleaned_data, VENDORS[self.cleaned_data["vendor"]]
        connection = copy(self.saved) if self.saved else Connection(owner=self.user)
        taken = self._names_taken()
        names = itertools.chain([vendor.slug], (f"{vendor.slug}-{number}" for number in itertools.count(2)))
        connection.name = data["name"] or connection.name or next(name for name in names if name not in taken)
        connection.vendor, connection.dialect, connection.base_url = self.destination
        connection.max_parallel = data["max_parallel"] or vendor.max_parallel
        connection.silence_seconds = data["silence_seconds"] or SILENCE_SECONDS
        connection.total_seconds = data["total_seconds"] or TOTAL_SECONDS
        connection.uses_key &= not data.get("remove_key")
        connection.uses_headers &= not data.get("remove_headers")
        return connection

    def _names_taken(self) -> set[str]:
        others = (
            self.user.connections.exclude(pk=self.saved.pk) if self.saved else self.user.connections.all()
        )
        return {BUILTIN, POOLED, *others.values_list("name", flat=True)}
