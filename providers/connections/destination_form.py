"""Where a connection leads, and its key. A user's form and the operator's read them alike."""

import re
from typing import Any

from django import forms

from common.forms import as_error
from common.refusals import Invalid
from providers.calling.addresses import AddressRefused
from providers.connections import base_urls, headers
from providers.dialects import DIALECTS
from providers.models import Connection
from providers.vendors import CONNECTABLE, CUSTOM, VENDORS, Vendor
from vault.secret import Secret

MAX_KEY_LENGTH = 4096
MAX_HEADERS_LENGTH = 8192


class VendorSelect(forms.Select):
    """Each option tells static/js/connection-form.js which fields its vendor needs."""

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        vendor = VENDORS[value]
        option["attrs"] |= {
            "data-keys-url": vendor.keys_url,
            "data-example-url": vendor.example_url,
            "data-parallel": vendor.max_parallel,
        }
        return option


class KeyInput(forms.TextInput):
    """Write-only. It is not a password input, or browsers would fill in the site's own password."""

    def __init__(self) -> None:
        super().__init__(
            {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false", "class": "masked"}
        )

    def format_value(self, value: Any) -> None:
        return None


class HeadersInput(forms.Textarea):
    """Write-only too."""

    def __init__(self) -> None:
        plain = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}
        super().__init__(plain | {"rows": 3, "placeholder": "Name: value"})

    def format_value(self, value: Any) -> None:
        return None


class DestinationForm(forms.Form):
    vendor = forms.ChoiceField(choices=[(each.slug, each.name) for each in CONNECTABLE], widget=VendorSelect)
    base_url = forms.CharField(
        label="Base URL",
        max_length=480,
        required=False,
        help_text="For a custom endpoint, Azure or a local server. /v1 is optional. For Bedrock, a region.",
        widget=forms.TextInput({"inputmode": "url", "autocapitalize": "off", "spellcheck": "false"}),
    )
    dialect = forms.ChoiceField(
        choices=[(slug, dialect.NAME) for slug, dialect in DIALECTS.items()],
        required=False,
        help_text="The protocol that a custom endpoint speaks. Most speak chat completions.",
    )
    api_key = forms.CharField(label="API key", max_length=MAX_KEY_LENGTH, required=False, widget=KeyInput)
    headers = forms.CharField(
        label="Extra headers",
        max_length=MAX_HEADERS_LENGTH,
        required=False,
        strip=False,
        widget=HeadersInput,
        help_text="One Name: value a line, such as anthropic-workspace-id. Sealed, and never shown again.",
    )
    remove_headers = forms.BooleanField(label="Remove the saved headers", required=False)

    @property
    def vendor_details(self) -> Vendor | None:
        return VENDORS.get(self.cleaned_data.get("vendor", ""))

    @property
    def destination(self) -> list[str]:
        """Where its key would be sent, as Connection.key_destination has it."""
        return [self.cleaned_data.get(name, "") for name in ["vendor", "dialect", "base_url"]]

    def clean_base_url(self) -> str:
        vendor = self.vendor_details
        if vendor is None or vendor.base_url:
            return ""
        try:
            return base_urls.clean(vendor, self.cleaned_data["base_url"])
        except AddressRefused as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def clean_dialect(self) -> str:
        vendor = self.vendor_details or VENDORS[CUSTOM]
        return (vendor.slug == CUSTOM and self.cleaned_data["dialect"]) or vendor.dialect

    def clean_api_key(self) -> Secret | None:
        key = re.sub(r"(?i)^bearer\s+", "", self.cleaned_data["api_key"].strip(headers.WRAPPING))
        if key and not re.fullmatch(r"[!-~]+", key):
            raise forms.ValidationError("A key holds only letters, digits and punctuation, with no spaces.")
        return Secret(key) if key else None

    def clean_headers(self) -> Secret | None:
        try:
            return headers.tidy(self.cleaned_data["headers"])
        except Invalid as refusal:
            raise as_error(refusal) from None

    def check_headers(self, saved: Connection | None, *, has_key: bool) -> None:
        if self.errors.keys() & {"vendor", "base_url", "dialect", "headers"}:
            return
        typed, (vendor, dialect, _) = self.cleaned_data["headers"], self.destination
        stays = saved and saved.uses_headers and not (typed or self.cleaned_data["remove_headers"])
        if saved and stays and self.destination != saved.key_destination:
            self.add_error(
                "headers", "Saved headers are never sent anywhere new. Enter them again, or remove them."
            )
        try:
            if typed and has_key:
                headers.require_key_kept(typed, VENDORS[vendor], dialect)
        except Invalid as refusal:
            self.add_error("headers", as_error(refusal))
