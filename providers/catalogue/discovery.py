"""Asks a provider for its list of models."""

import asyncio
from typing import Any

import httpx

from providers.calling.client import LIST_SECONDS, NOTHING_THERE, get_json, safe_errors
from providers.catalogue import listings, table
from providers.dialects import DIALECTS
from providers.endpoints import Endpoint
from providers.errors import Failure, ProviderError
from providers.facts import ModelFacts

MAX_LIST_PAGES = 10
MAX_LISTED_MODELS = 5000


async def list_models(endpoint: Endpoint) -> list[ModelFacts]:
    """Its chat models, with what the list itself says of them."""
    vendor = endpoint.vendor
    if vendor.lists_from_table:
        return [ModelFacts(model_id) for model_id in table.model_ids(vendor)]
    for template in vendor.list_urls:
        try:
            found = await _all_pages(endpoint, endpoint.url(template))
        except ProviderError as error:
            if error.kind not in NOTHING_THERE or template == vendor.list_urls[-1]:
                raise
        else:
            return listings.chat_models(vendor, found[:MAX_LISTED_MODELS])
    return []


async def _all_pages(endpoint: Endpoint, url: str) -> list[Any]:
    found: list[Any] = []
    query = DIALECTS[endpoint.dialect].LIST_QUERY
    with safe_errors(endpoint):
        async with asyncio.timeout(LIST_SECONDS):
            for _ in range(MAX_LIST_PAGES):
                body = await get_json(endpoint, str(httpx.URL(url).copy_merge_params(query)))
                if (page := listings.entries(body)) is None:
                    raise ProviderError(Failure.GARBLED)
                found += page
                if len(found) >= MAX_LISTED_MODELS or not (following := listings.next_page(body)):
                    break
                query = query | following
    return found
