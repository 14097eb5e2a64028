"""Finding out whether a key works. A list of models proves nothing by itself, since several are public."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass, replace

from providers.calling import client
from providers.calling.tokens import likely_prompt_tokens
from providers.catalogue.discovery import list_models
from providers.dialects.loose_json import dig, number
from providers.endpoints import Endpoint
from providers.errors import Failure, ProviderError
from providers.events import Usage
from providers.facts import ModelFacts, to_nanos
from providers.prompts import Message, Prompt

TRIAL = Prompt((Message("user", "Say OK."),), max_tokens=16)
TRIAL_SECONDS = 30
TRIAL_MODELS = 4
REFUSED = (Failure.BAD_KEY, Failure.FORBIDDEN)


@dataclass(frozen=True)
class KeyCheck:
    message: str
    is_complete: bool = True  # Otherwise a tiny call would tell more.
    passed: bool = True


@dataclass
class Trial:
    """A tiny call that the provider took up, and so may bill."""

    model: ModelFacts
    usage: Usage

    @property
    def cost_nanos(self) -> int | None:
        if self.usage.cost_usd is not None:
            return to_nanos(self.usage.cost_usd)
        return self.model.price.cost(self.usage) if self.model.price else None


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


async def check_key(
    endpoint: Endpoint, models: list[ModelFacts], trials: list[Trial], *, by_calling: bool
) -> KeyCheck:
    """What is left to find out once the list and `check_account` have passed. Raises ProviderError.

    A call that may be billed is added to `trials`, even if it then fails.
    """
    if not by_calling:
        if endpoint.key is None:
            return KeyCheck("The server answers, and lists its models without a key.", is_complete=not models)
        vendor = endpoint.vendor
        if (
            (vendor.key_check_url and not vendor.is_local)
            or vendor.list_needs_key
            or await _list_refused(endpoint)
        ):
            return KeyCheck("The provider accepts the key. This test cost nothing.", is_complete=not models)
    if not models:
        message = "The server answers, but has no model to try the key on. Add one below, then test again."
        return KeyCheck(message, passed=False)
    cheapest = sorted(models, key=lambda model: (not model.price, model.price and model.price.output))
    *spare, last = cheapest[:TRIAL_MODELS]
    for model in spare:
        try:
            return await _call(endpoint, model, trials)
        except ProviderError as error:
            # Some vendors list models that are retired, or closed to this account.
            if not error.rejected or error.kind not in (Failure.NOT_FOUND, Failure.BAD_REQUEST):
                raise
    return await _call(endpoint, last, trials)


async def _list_refused(endpoint: Endpoint) -> bool:
    """Whether the list that came with the key is refused without it."""
    try:
        await list_models(replace(endpoint, key=None))
    except ProviderError as error:
        return error.kind in REFUSED
    return False


async def _call(endpoint: Endpoint, model: ModelFacts, trials: list[Trial]) -> KeyCheck:
    trial = Trial(model, Usage(likely_prompt_tokens(TRIAL), TRIAL.max_tokens))  # Until the provider counts.
    trials.append(trial)
    try:
        async with asyncio.timeout(TRIAL_SECONDS), aclosing(client.stream(endpoint, model, TRIAL)) as events:
            async for event in events:
                if isinstance(event, Usage):
                    trial.usage = event
    except ProviderError as error:
        if error.rejected:
            trials.remove(trial)
        raise
    except TimeoutError:
        raise ProviderError(Failure.TIMED_OUT) from None
    return KeyCheck(f"It works: {model.id} answered a call of at most {TRIAL.max_tokens} tokens.")
