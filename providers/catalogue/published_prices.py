"""Vendors' published prices, from genai-prices, which knows dates, peak hours and long prompts."""

from decimal import Decimal
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.utils import timezone

from providers.facts import Price
from providers.models import Connection
from providers.vendors import VENDORS, Vendor

RATES = ["input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok"]


def price(vendor: Vendor, model_id: str) -> Price | None:
    """As it stands at this moment."""
    model = _find(vendor.genai_prices_id, model_id) if vendor.genai_prices_id else None
    if model is None:
        return None
    prices = model.get_prices(timezone.now())
    rates = [vars(prices).get(name) for name in RATES]
    found = _from_tier(rates, 0)
    return found if found.input > 0 and found.output > 0 else None


def warm_up() -> None:
    """Load them now rather than at the first call, unless this is a laptop that has no use for them."""
    vendors = [slug for slug, vendor in VENDORS.items() if vendor.genai_prices_id]
    if settings.SERVICE or Connection.objects.filter(vendor__in=vendors).exists():
        _find("openai", "")


@lru_cache(maxsize=4096)
def _find(provider_id: str, model_id: str) -> Any:
    # Imported here because it takes a second and tens of megabytes, and many sites never need it.
    from genai_prices.data_snapshot import get_snapshot

    try:
        return get_snapshot().find_provider_model(model_id, None, provider_id, None)[1]
    except LookupError:
        return None


def _from_tier(rates: list[Any], start: int) -> Price:
    fresh, output, cached, written = (_rate_above(rate, start) for rate in rates)
    later = [tier.start for rate in rates for tier in getattr(rate, "tiers", []) if tier.start > start]
    long_prompt = (min(later), _from_tier(rates, min(later))) if later else None
    return Price(fresh or Decimal(0), output or Decimal(0), cached, written, long_prompt)


def _rate_above(rate: Any, tokens: int) -> Decimal | None:
    if not hasattr(rate, "tiers"):
        return rate
    return [rate.base, *(tier.price for tier in rate.tiers if tier.start <= tokens)][-1]
