"""aiohttp beneath httpx. It reads a stream for a quarter of the processor time that httpx's own takes."""

import asyncio
import selectors
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar
from weakref import WeakSet

import aiohttp
import httpx
from yarl import URL

IDLE_SECONDS = 50  # Load balancers commonly give up on a connection after 60.
MAX_HEADER_BYTES = 64 * 1024
PIECE_BYTES = 64 * 1024
# More than a turn of the loop can bring, so that aiohttp never pauses TLS. See `_set_reading`.
BUFFER_BYTES = 16 * 1024 * 1024
# A read costs more than the token that it brings. With many streams, each is left to gather several.
MANY_STREAMS, READS_A_SECOND, LONGEST_PAUSE_SECONDS = 64, 1000, 0.25
PROMPT_READS = 3  # These bring the first token, whose time is measured.
# The first that matches.
ERRORS: list[tuple[type[Exception], type[httpx.TransportError]]] = [
    (aiohttp.ClientHttpProxyError, httpx.ProxyError),
    (aiohttp.InvalidURL, httpx.UnsupportedProtocol),
    (aiohttp.ClientConnectorError, httpx.ConnectError),
    (aiohttp.ConnectionTimeoutError, httpx.ConnectTimeout),
    (TimeoutError, httpx.ReadTimeout),
    (Exception, httpx.ReadError),
]


class Transport(httpx.AsyncBaseTransport):
    """Keeps connections open by address, port and `sni_hostname`. It keeps no cookies, and adds no headers.

    aiohttp repeats a GET whose connection breaks, but never a POST, which may have been billed.
    """

    def __init__(self, tls: ssl.SSLContext, proxy: str | None) -> None:
        self._session = aiohttp.ClientSession(
            connector=_Connector(ssl=tls, limit=0, keepalive_timeout=IDLE_SECONDS),
            proxy=proxy,
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            read_bufsize=BUFFER_BYTES,
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        seconds = request.extensions["timeout"]
        with _as_httpx_errors():
            # aiohttp has no deadline for a server that stops reading the request.
            async with asyncio.timeout(seconds["connect"] + seconds["write"] + seconds["read"]):
                response = await self._session.request(
                    request.method,
                    URL(str(request.url), encoded=True),
                    headers=request.headers.multi_items(),
                    data=request.content or None,
                    allow_redirects=False,
                    server_hostname=request.extensions.get("sni_hostname"),
                    timeout=aiohttp.ClientTimeout(connect=seconds["connect"], sock_read=seconds["read"]),
                )
        return httpx.Response(response.status, headers=response.raw_headers, stream=_Body(response))

    async def aclose(self) -> None:
        await self._session.close()


class _Body(httpx.AsyncByteStream):
    _open: ClassVar[WeakSet["_Body"]] = WeakSet()

    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response
        self._open.add(self)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        content, reads = self._response.content, 0
        with _as_httpx_errors():
            while chunk := _before_break(content) or await content.read(PIECE_BYTES):
                yield chunk
                if len(chunk) == PIECE_BYTES:
                    await self._pause(0)  # More is waiting, but the other streams go first.
                elif (reads := reads + 1) > PROMPT_READS and len(self._open) > MANY_STREAMS:
                    await self._pause(min(len(self._open) / READS_A_SECOND, LONGEST_PAUSE_SECONDS))

    async def _pause(self, seconds: float) -> None:
        transport = self._response.connection and self._response.connection.transport
        _set_reading(transport, is_on=False)
        try:
            await asyncio.sleep(seconds)
        finally:
            _set_reading(transport, is_on=True)

    async def aclose(self) -> None:
        """One that was read to its end is back in the pool by now. For any other, this stops the spending."""
        self._open.discard(self)
        if (connection := self._response.connection) and connection.transport:
            connection.transport.abort()
        self._response.close()


class _Connector(aiohttp.TCPConnector):
    """Skips a kept connection that its server has closed, even if the event loop has not noticed yet."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._used: WeakSet[asyncio.Protocol] = WeakSet()

    async def connect(self, *args: Any, **kwargs: Any) -> aiohttp.connector.Connection:
        while True:
            connection = await super().connect(*args, **kwargs)
            protocol, transport = connection.protocol, connection.transport
            if protocol is None or transport is None:
                return connection
            if protocol not in self._used or not _is_readable(transport):
                self._used.add(protocol)
                return connection
            connection.close()


def _before_break(content: aiohttp.StreamReader) -> bytes:
    """What came before the connection broke, which `read` would throw away."""
    return content._read_nowait(PIECE_BYTES) if content.exception() else b""


def _set_reading(transport: asyncio.Transport | None, *, is_on: bool) -> None:
    """Pauses the socket, never the TLS above it: uvloop's drops what it holds if the server then closes."""
    if transport is None or transport.is_closing():
        return
    if set_limits := getattr(transport, "set_read_buffer_limits", None):  # Only TLS has it.
        set_limits(high=None if is_on else 0)
    elif is_on:
        transport.resume_reading()
    else:
        transport.pause_reading()


def _is_readable(transport: asyncio.Transport) -> bool:
    # Not select(), which fails for a descriptor above 1,024.
    with selectors.DefaultSelector() as selector:
        selector.register(transport.get_extra_info("socket").fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))


@contextmanager
def _as_httpx_errors() -> Iterator[None]:
    try:
        yield
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
        kind = next(theirs for ours, theirs in ERRORS if isinstance(error, ours))
        raise kind(str(error)) from None
