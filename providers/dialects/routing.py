"""Which dialect a model is called in. The connection's own never changes: its key is bound to it."""

from collections.abc import Collection
from dataclasses import replace

from providers.endpoints import SILENCE_SECONDS, Endpoint
from providers.errors import Failure, ProviderError
from providers.vendors import matches

OTHER_API = {"openai": "responses", "responses": "openai"}
WRONG_API = r"v1/responses|responses api|v1/chat/completions|operation (does not work with|is unsupported)"
THINKS_IN_SILENCE = r"(\bo\d|gpt-[\d.]+)-pro"  # For minutes, which are billed even if we hang up.


def routed(endpoint: Endpoint, model_id: str, without: Collection[str] = ()) -> Endpoint:
    """Always on the connection's own host."""
    if endpoint.silence_seconds == SILENCE_SECONDS and matches(THINKS_IN_SILENCE, model_id):
        endpoint = replace(endpoint, silence_seconds=endpoint.total_seconds)
    if route := endpoint.vendor.route(model_id):
        endpoint = replace(endpoint, dialect=route.dialect, base_url=endpoint.url(route.base_url))
    return replace(endpoint, dialect=OTHER_API[endpoint.dialect]) if "api" in without else endpoint


def wants_other_api(endpoint: Endpoint, error: ProviderError) -> bool:
    """A name can mislead: an Azure deployment's is whatever its owner chose."""
    has_both = bool(endpoint.vendor.routes) and endpoint.dialect in OTHER_API
    is_refusal = error.kind in (Failure.BAD_REQUEST, Failure.NOT_FOUND)
    return has_both and is_refusal and matches(WRONG_API, error.detail)
