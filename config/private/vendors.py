"""Which connections a private site makes, from the variables that the vendors' own tools read."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from django.core.management import CommandError

from providers.vendors import BUILTIN, CONNECTABLE, CUSTOM, VENDORS, Vendor

Fields = dict[str, str]  # Of the form that adds a connection.

# Beside VENDOR_API_KEY and VENDOR_BASE_URL, which every vendor has.
USUAL_KEYS = {
    "google": "GEMINI_API_KEY",
    "cohere": "CO_API_KEY",
    "huggingface": "HF_TOKEN",
    "azure": "AZURE_OPENAI_API_KEY",
    "bedrock": "AWS_BEARER_TOKEN_BEDROCK",
    "alibaba": "DASHSCOPE_API_KEY",
}
USUAL_ADDRESSES = {"azure": "AZURE_OPENAI_ENDPOINT", "bedrock": "AWS_REGION"}
KEY_VARIABLES = {*USUAL_KEYS.values(), *(f"{vendor.slug.upper()}_API_KEY" for vendor in CONNECTABLE)}


def connections(models: list[str] | None, priced: list[str], variables: Mapping[str, str]) -> list[Fields]:
    """Those that the models need. With no models, all that have a key or an address."""
    named = [_vendor_of(model) for model in [*(models or []), *priced]]
    known = [each for each in CONNECTABLE if models is None and _is_set_up(each, variables)]
    return [_fields(each, variables) for each in dict.fromkeys([*named, *known]) if each.slug != BUILTIN]


def _vendor_of(model: str) -> Vendor:
    slug, _, model_id = model.strip().partition("/")
    if not model_id or slug.lower() not in VENDORS:
        raise CommandError(
            f"Write “{model[:80]}” as VENDOR/MODEL, where the vendor is one of {', '.join(sorted(VENDORS))}."
        )
    return VENDORS[slug.lower()]


def _is_set_up(vendor: Vendor, variables: Mapping[str, str]) -> bool:
    has_key, has_address = (_first(names, variables) for names in (_keys(vendor), _addresses(vendor)))
    if vendor.base_url:
        return bool(has_key or (has_address and not _is_its_own(vendor, has_address)))
    return bool(has_address and (has_key or not vendor.needs_key))


def _fields(vendor: Vendor, variables: Mapping[str, str]) -> Fields:
    key, address = _first(_keys(vendor), variables), _first(_addresses(vendor), variables)
    fields = {"name": vendor.slug, "vendor": vendor.slug, "api_key": key, "base_url": address}
    if vendor.base_url and address and not _is_its_own(vendor, address):
        return fields | {"vendor": CUSTOM, "dialect": vendor.dialect}
    if vendor.needs_key and not key:
        raise CommandError(f"Set {_keys(vendor)[0]} to use {vendor.name}'s models.")
    if not (address or vendor.base_url or vendor.is_local or vendor.region_url):
        raise CommandError(f"Set {_addresses(vendor)[0]} to the address of {vendor.slug}.")
    return fields


def _is_its_own(vendor: Vendor, address: str) -> bool:
    return f"{address}/".startswith(f"https://{urlsplit(vendor.base_url).netloc}/")


def _keys(vendor: Vendor) -> list[str]:
    return [*filter(None, [USUAL_KEYS.get(vendor.slug)]), f"{vendor.slug.upper()}_API_KEY"]


def _addresses(vendor: Vendor) -> list[str]:
    return [*filter(None, [USUAL_ADDRESSES.get(vendor.slug)]), f"{vendor.slug.upper()}_BASE_URL"]


def _first(names: list[str], variables: Mapping[str, str]) -> str:
    return next(filter(None, (variables.get(name, "").strip() for name in names)), "")
