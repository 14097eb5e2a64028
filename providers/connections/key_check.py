"""Finding out whether a key works. A list of models proves nothing by itself, since several are public."""

from dataclasses import dataclass, replace

from providers.calling import client
from providers.catalogue.discovery import list_models
from providers.dialects.loose_json import dig, number
from providers.endpoints import Endpoint
from providers.errors import Failure, ProviderError

REFUSED = (Failure.BAD_KEY, Failure.FORBIDDEN)


@dataclass(frozen=True)
class KeyCheck:
    message: str
    is_complete: bool = True  # Otherwise a tiny call would tell more.
    passed: bool = True


async def check_account(endpoint: Endpoint) -> None:
    """Ask the vendor's free address that needs the key, if it has one. Raises ProviderError."""
    vendor = endpoint.vendor
    if not vendor.key_check_url:
        return
    try:
        account = await client.get_json(endpoint, endpoint.url(vendor.key_check_url))
    except ProviderError as error:
        if vendor.is_local and error.kind in client.NOTHING_THERE:
            return  # A gateway in front of it may pass on only /v1.
        raise
    left = number(dig(account, "data.limit_remaining"))  # OpenRouter's; the other is DeepSeek's.
    if (left is not None and left <= 0) or dig(account, "is_available") is False:
        raise ProviderError(Failure.NO_CREDIT, rejected=True)


async def check_for_free(endpoint: Endpoint, *, has_models: bool) -> KeyCheck | None:
    """For when the list and `check_account` have passed. None if only a call can tell."""
    if endpoint.key is None:
        return KeyCheck("The server answers, and lists its models without a key.", is_complete=not has_models)
    vendor = endpoint.vendor
    if (
        (vendor.key_check_url and not vendor.is_local)
        or vendor.list_needs_key
        or await _list_refused(endpoint)
    ):
        return KeyCheck("The provider accepts the key. This test cost nothing.", is_complete=not has_models)
    return None


async def _list_refused(endpoint: Endpoint) -> bool:
    """Whether the list that came with the key is refused without it."""
    try:
        await list_models(replace(endpoint, key=None))
    except ProviderError as error:
        return error.kind in REFUSED
    return False
