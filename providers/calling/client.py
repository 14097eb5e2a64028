"""Calls to a provider: one attempt each, with every failure raised as a ProviderError."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Collection, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import replace
from typing import Any

from providers.builtin import host
from providers.calling import outbound
from providers.dialects import DIALECTS, failures, parameters, routing
from providers.endpoints import Endpoint, Request
from providers.errors import Failure, ProviderError
from providers.events import Event, Notice, Usage
from providers.facts import ModelFacts
from providers.prompts import Prompt

MAX_STREAM_BYTES = 128 * 1024 * 1024
MAX_LIST_BYTES = 8 * 1024 * 1024
LIST_SECONDS = 15
# A reasoning model that is silent for longer than this before it fails may have been billing all along.
HIDDEN_WORK_SECONDS = 10
NOTHING_THERE = (Failure.NOT_FOUND, Failure.GARBLED, Failure.WRONG_ADDRESS)


async def stream(
    endpoint: Endpoint, model: ModelFacts, prompt: Prompt, without: Collection[str] = ()
) -> AsyncGenerator[Event, None]:
    """The caller must not await anything between events, and must close the generator.

    `without` names the parameters that the provider rejected in earlier attempts.
    """
    endpoint = routing.routed(endpoint, model.id, without)
    prompt, notices = parameters.fit(endpoint, model, prompt, without)
    for notice in notices:
        yield Notice(notice)
    if endpoint.dialect == "builtin":
        source = host.stream(model.id, prompt)
    else:
        source = _remote(endpoint, model, prompt, without)
    with safe_errors(endpoint):
        async with aclosing(source) as events:
            async for event in events:
                yield event


async def _remote(
    endpoint: Endpoint, model: ModelFacts, prompt: Prompt, without: Collection[str]
) -> AsyncGenerator[Event, None]:
    dialect = DIALECTS[endpoint.dialect]
    request, reader = dialect.chat_request(endpoint, model, prompt, without), dialect.reader(endpoint)
    reader.max_tokens = prompt.max_tokens
    worked, sent_at, accepted_at = False, time.monotonic(), None
    try:
        # Keep-alives reset the silence deadline, so there is a total one too.
        async with (
            asyncio.timeout(endpoint.total_seconds),
            outbound.send(
                _with_extras(request, endpoint), silence_seconds=endpoint.silence_seconds
            ) as response,
        ):
            accepted_at = time.monotonic()
            chunks = response.aiter_raw()
            async for chunk in chunks:
                if response.num_bytes_downloaded > MAX_STREAM_BYTES:
                    raise ProviderError(Failure.CUT_OFF, "it was over the size limit")
                for event in reader.feed(chunk):
                    worked = worked or _is_work(event)
                    yield event
                if reader.done:
                    break
            for event in reader.close():
                worked = worked or _is_work(event)
                yield event
            await outbound.let_end(chunks)
    except ProviderError as error:
        long_silent = accepted_at is not None and time.monotonic() - accepted_at > HIDDEN_WORK_SECONDS
        # Without a stream the status comes last, so a server's fault may follow a whole answer's work.
        late_fault = error.kind == Failure.OVERLOADED and time.monotonic() - sent_at > HIDDEN_WORK_SECONDS
        if worked or (model.reasoning and long_silent) or ("stream" in without and late_fault):
            error.rejected = False
        if error.rejected and "api" not in without and routing.wants_other_api(endpoint, error):
            error.parameter = "api"
        elif error.rejected and error.kind == Failure.BAD_REQUEST:
            error.parameter = parameters.objected_to(error.detail, request.json or {})
        raise


def _with_extras(request: Request, endpoint: Endpoint) -> Request:
    extras = {name: value.reveal() for name, value in endpoint.extra_headers.items()}
    key = endpoint.key and endpoint.key.reveal()  # None replaces a key that was entered later.
    keyed = {name: value for name, value in request.headers.items() if key and value.endswith(key)}
    return replace(request, headers=request.headers | extras | keyed)


def _is_work(event: Event) -> bool:
    # Anthropic opens every stream by counting one output token, even a stream that it then turns away.
    return not isinstance(event, Usage) or event.output_tokens > 1 or bool(event.cost_usd)


async def get_json(endpoint: Endpoint, url: str) -> Any:
    request = Request(url, DIALECTS[endpoint.dialect].headers(endpoint))
    with safe_errors(endpoint):
        async with (
            asyncio.timeout(LIST_SECONDS),
            outbound.send(_with_extras(request, endpoint), silence_seconds=LIST_SECONDS) as response,
        ):
            body = await outbound.read_body(response, MAX_LIST_BYTES)
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise ProviderError(Failure.GARBLED) from None


@contextmanager
def safe_errors(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise ProviderError(Failure.TIMED_OUT) from None
    except ProviderError as error:
        error.detail = failures.redact(error.detail, *endpoint.secrets)
        raise
