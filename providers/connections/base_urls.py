"""Base URLs as people paste them."""

import re

import httpx

from providers.calling.addresses import clean_base_url
from providers.dialects import DIALECTS
from providers.vendors import Vendor

# Alone, or in the address of Bedrock's other API, which its console shows.
AWS_REGION = r"(?:(?:https://)?bedrock(?:-runtime)?\.)?([a-z]{2}(?:-[a-z]+)+-\d)(?:\.amazonaws\.com(?:/.*)?)?"


def clean(vendor: Vendor, typed: str) -> str:
    """Raises AddressRefused."""
    typed = typed.strip() or (vendor.example_url if vendor.is_local or vendor.region_url else "")
    if vendor.region_url and (region := re.fullmatch(AWS_REGION, typed.lower())):
        typed = vendor.region_url.format(region=region[1])
    if typed and "://" not in typed:
        has_port = re.match(r"[^/]+:\d+(/|$)", typed)
        typed = f"{'http' if has_port and not vendor.needs_key else 'https'}://{typed}"
    if vendor.fixed_path:
        # Azure's portal hands out the whole address of one deployment, with a query.
        origin = re.sub(r"(://[^/?#]*).*", r"\1", typed, flags=re.DOTALL)
        return clean_base_url(origin) + vendor.fixed_path
    return re.sub(r"(://.+?)/(chat/completions|responses|messages|models)$", r"\1", clean_base_url(typed))


def candidates(base_url: str, dialect: str) -> list[str]:
    """With and without the version at its end, the likelier first. Both are on the host that was typed."""
    version, path = DIALECTS[dialect].VERSION_PATH, httpx.URL(base_url).path
    if path.endswith(version):
        return [base_url, base_url.removesuffix(version)]
    return [base_url, base_url + version] if re.search(r"/v\d", path) else [base_url + version, base_url]
