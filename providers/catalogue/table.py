"""Capabilities and prices for models whose provider lists none. It is cut from LiteLLM's table."""

import json
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from providers.dialects.loose_json import count, dig, number
from providers.facts import ModelFacts, Price, PriceSource
from providers.models import RefreshedTable
from providers.vendors import VENDORS, Vendor

BUNDLED = Path(__file__).parents[1] / "data" / "models.json"
FLAGS = {
    "vision": "supports_vision",
    "tools": "supports_function_calling",
    "reasoning": "supports_reasoning",
    "schema": "supports_response_schema",
    "temperature": "supports_sampling_params",
    "adaptive_thinking": "supports_adaptive_thinking",
}
COUNTS = {"context_length": "max_input_tokens", "max_output": "max_output_tokens"}
RATES = [
    "input_cost_per_token",
    "output_cost_per_token",
    "cache_read_input_token_cost",
    "cache_creation_input_token_cost",
]

_refreshed: dict[datetime, dict[str, Any]] = {}  # This process's copy, if there is one to copy.


@cache
def bundled() -> dict[str, Any]:
    return json.loads(BUNDLED.read_bytes())


def catch_up() -> None:
    """Take up a table that any process has refreshed. One refreshed long ago does not hide an upgrade's."""
    global _refreshed
    latest = RefreshedTable.objects.order_by("-cut_at")
    cut_at = latest.values_list("cut_at", flat=True).first()
    if cut_at is None or cut_at.date() < date.fromisoformat(bundled()["cut_on"]):
        _refreshed = {}
    elif cut_at not in _refreshed:
        _refreshed = dict(latest.values_list("cut_at", "vendors")[:1])


def load() -> dict[str, Any]:
    """As of the last `catch_up`. It makes no query, so an event loop may call it."""
    return next(iter(_refreshed.values()), bundled()["vendors"])


def model_ids(vendor: Vendor) -> list[str]:
    return list(load().get(vendor.slug, {}))


def facts(vendor: Vendor, model_id: str) -> ModelFacts:
    row = dict(load().get(vendor.slug, {}).get(model_id, {})) if vendor.litellm_id else {}
    if "price" in row:
        row |= {"price": _price(*row["price"]), "price_source": PriceSource.TABLE}
    return ModelFacts(model_id, **row)


def _price(rates: list[str | None], *tiers: list[Any]) -> Price:
    fresh, output, cached, written = (Decimal(rate or 0) for rate in rates)
    long_prompt = (tiers[0][0], _price(tiers[0][1], *tiers[1:])) if tiers else None
    return Price(fresh, output, cached or None, written or None, long_prompt)


def cut(litellm: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Our vendors' chat models, and only the fields that we read."""
    slugs = {vendor.litellm_id: slug for slug, vendor in VENDORS.items() if vendor.litellm_id}
    vendors: dict[str, dict[str, Any]] = {}
    for name, entry in sorted(litellm.items()):
        provider = str(dig(entry, "litellm_provider"))
        if provider in slugs and entry.get("mode") in ("chat", "responses"):
            vendors.setdefault(slugs[provider], {})[name.removeprefix(f"{provider}/")] = _row(entry)
    return vendors


def _row(entry: dict[str, Any]) -> dict[str, Any]:
    row: dict[str, Any] = {
        ours: count(entry, theirs) for ours, theirs in COUNTS.items() if count(entry, theirs)
    }
    row |= {ours: entry[theirs] for ours, theirs in FLAGS.items() if isinstance(entry.get(theirs), bool)}
    if tiered := entry.get("tiered_pricing"):
        tiers = [(count(tier, "range.0"), _rates(tier)) for tier in tiered]
    else:
        tiers = [(0, _rates(entry))]
        tiers += [(k * 1000, _rates(entry, f"_above_{k}k_tokens")) for k in [128, 200, 256, 272]]
    if tiers[0][1]:
        row["price"] = [tiers[0][1], *([start, rates] for start, rates in tiers[1:] if rates)]
    return row


def _rates(entry: dict[str, Any], suffix: str = "") -> list[str | None] | None:
    """Dollars for a million tokens. The table writes zero where it does not know."""
    per_token = [number(entry.get(name + suffix)) for name in RATES]
    rates = [f"{(rate * 1_000_000).normalize():f}" if rate and rate > 0 else None for rate in per_token]
    return rates if rates[0] and rates[1] else None
