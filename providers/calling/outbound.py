"""The one HTTP client for everything that leaves this server for a provider."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import cache

import httpx
from django.conf import settings

from providers.calling.addresses import Address, AddressRefused, check_destination, is_local
from providers.calling.lookups import resolve
from providers.calling.transport import Transport
from providers.dialects import failures
from providers.endpoints import Request
from providers.errors import Failure, ProviderError
from providers.vendors import VENDOR_HOSTS

CONNECT_SECONDS = 10
MAX_ADDRESSES = 4
MAX_ERROR_BYTES = 64 * 1024
LAST_BYTES_SECONDS = 0.1
REMEMBERED_HOSTS = 1000

Transports = dict[tuple[object, ...], httpx.AsyncBaseTransport]  # By what they were made with.
_kept: dict[asyncio.AbstractEventLoop, Transports] = {}
_last_reached: dict[str, Address] = {}


@cache
def tls_context() -> ssl.SSLContext:
    """Building one takes 85 ms, so a process has only one."""
    context = httpx.create_ssl_context(trust_env=False)
    if settings.CA_BUNDLE:
        context.load_verify_locations(settings.CA_BUNDLE)
    return context


def keep_connections(loop: asyncio.AbstractEventLoop) -> None:
    """For a loop that lasts as long as its process. On any other, each call has a connection of its own."""
    _kept[loop] = {}


async def close_connections() -> None:
    kept = _kept.get(asyncio.get_running_loop(), {})
    while kept:
        await kept.popitem()[1].aclose()


async def is_private(url: str) -> bool:
    return all(map(is_local, await _addresses_of(httpx.URL(url))))


async def _addresses_of(url: httpx.URL) -> list[Address]:
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            return await resolve(url.raw_host.decode())
    except (OSError, UnicodeError) as error:
        # A vendor's own name can only be missing because the network is.
        offline = url.host in VENDOR_HOSTS or isinstance(error, TimeoutError)
        kind = Failure.UNREACHABLE if offline else Failure.WRONG_ADDRESS
        raise ProviderError(kind, "its host name was not found", rejected=True) from None


def transport(proxy: str | None = None) -> httpx.AsyncBaseTransport:
    return Transport(tls_context(), proxy)


class GuardedTransport(httpx.AsyncBaseTransport):
    """Connects to the very address that it checked, so that DNS cannot answer differently in between.

    A proxy looks the name up again itself. Only HTTPS goes through it, so a host other than the one that
    was checked fails on its certificate before anything is sent.
    """

    def __init__(self) -> None:
        self._own: Transports = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        try:
            addresses = await _addresses_of(url)
        except ProviderError:
            # Often only the proxy can look up outside names. It is not trusted with a stranger's.
            if settings.PROXY and url.scheme == "https" and (settings.PERSONAL or url.host in VENDOR_HOSTS):
                return await self._through(settings.PROXY).handle_async_request(request)
            raise
        for address in addresses:
            check_destination(url, address)
        if settings.PROXY and not any(map(is_local, addresses)):
            return await self._through(settings.PROXY).handle_async_request(request)
        # The certificate is still checked against the name, and no other name gets its connection.
        request.extensions["sni_hostname"] = url.raw_host.decode()
        # DNS shuffles its answers, and an open connection is to the one that worked.
        addresses.sort(key=lambda address: address != _last_reached.get(url.host))
        *earlier, last = addresses[:MAX_ADDRESSES]
        for address in earlier:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await self._send_to(address, url, request)
        return await self._send_to(last, url, request)

    async def _send_to(self, address: Address, url: httpx.URL, request: httpx.Request) -> httpx.Response:
        request.url = url.copy_with(host=str(address))
        response = await self._through(None).handle_async_request(request)
        if len(_last_reached) >= REMEMBERED_HOSTS:
            _last_reached.clear()
        _last_reached[url.host] = address
        return response

    def _through(self, proxy: str | None) -> httpx.AsyncBaseTransport:
        made, key = _kept.get(asyncio.get_running_loop(), self._own), (transport, tls_context(), proxy)
        if key not in made:
            made[key] = transport(proxy)
        return made[key]

    async def aclose(self) -> None:
        for each in self._own.values():
            await each.aclose()


@asynccontextmanager
async def send(request: Request, *, silence_seconds: float) -> AsyncIterator[httpx.Response]:
    """Open a successful response. Leaving the block before its end closes the connection."""
    client = httpx.AsyncClient(
        transport=GuardedTransport(),
        timeout=httpx.Timeout(silence_seconds, connect=CONNECT_SECONDS),
        # A compressed body could unpack to far more than our size limits before they are checked.
        headers={"user-agent": "Sparring", "accept-encoding": "identity"},
        trust_env=False,
    )
    method = "GET" if request.json is None else "POST"
    with _plain_errors():
        async with (
            client,
            client.stream(method, request.url, headers=request.headers, json=request.json) as response,
        ):
            if not response.is_success:
                body = await read_body(response, MAX_ERROR_BYTES)
                raise failures.from_response(response.status_code, response.headers, body)
            yield response


async def read_body(response: httpx.Response, limit: int) -> bytes:
    """At most `limit` bytes; the rest is left unread."""
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) >= limit:
            break
    return bytes(body[:limit])


async def let_end(chunks: AsyncIterator[bytes]) -> None:
    """After a stream's last event. Its connection can be used again only once the response has ended too."""
    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(LAST_BYTES_SECONDS):
            async for _ in chunks:
                pass


@contextmanager
def _plain_errors() -> Iterator[None]:
    # `from None` throughout: httpx's errors can quote a header, and so a key.
    try:
        yield
    except AddressRefused as refusal:
        raise ProviderError(Failure.REFUSED_ADDRESS, str(refusal), rejected=True) from None
    except httpx.ProxyError:
        raise ProviderError(Failure.UNREACHABLE, "the site's proxy refused it", rejected=True) from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise ProviderError(Failure.WRONG_ADDRESS, rejected=True) from None
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        if "WRONG_VERSION_NUMBER" in str(error):
            raise ProviderError(Failure.WRONG_ADDRESS, "it does not speak HTTPS", rejected=True) from None
        detail = "its certificate is not trusted" if "CERTIFICATE_VERIFY_FAILED" in str(error) else ""
        raise ProviderError(Failure.UNREACHABLE, detail, rejected=True) from None
    except httpx.TimeoutException:
        raise ProviderError(Failure.TIMED_OUT) from None
    except (httpx.HTTPError, ssl.SSLError):
        raise ProviderError(Failure.CUT_OFF) from None
