"""Takes in a request's body, before Django hears of it. No middleware could refuse one in time."""

import asyncio
import io
import logging
from collections.abc import Callable
from functools import cache, partial
from http import HTTPStatus
from typing import IO, Any
from urllib.parse import unquote

from channels.db import database_sync_to_async
from daphne.http_protocol import WebRequest
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.template.loader import render_to_string
from twisted.internet.protocol import Protocol

from api import refusals, tokens
from api.constants import PREFIX
from common import bodies
from common.refusals import Refusal
from streams.live.visitors import is_signed_in

logger = logging.getLogger(__name__)

SPOOL = "spooled_body"
PIECE_BYTES = 256 * 1024
# A browser reads no answer until it has sent everything, and shows none if the connection is cut first.
DISCARD_SECONDS = 30
STALLED_SECONDS = 120
SILENT_SECONDS = 1  # How long a refused connection has to send its request.


class LimitedRequest(WebRequest):
    """Anyone may send a little. For more, the connection waits while its sender is looked up."""

    received = 0
    refused = is_for_api = False
    spool: IO[bytes] | None = None
    lookup: asyncio.Task[None] | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, parsePOSTFormSubmission=False, **kwargs)
        self.limit = bodies.visitors_limit()
        self.has_drained = asyncio.Event()
        self.has_drained.set()

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self._check(length or 0)
        if self.refused:
            self.requestHeaders.removeHeader(b"Expect")  # Or Twisted would ask for the body.

    def handleContentChunk(self, data: bytes) -> None:
        self.received += len(data)
        self._check(self.received)
        if not self.refused:
            super().handleContentChunk(data)

    def requestReceived(self, *request_line: bytes) -> None:
        if not self.channel:
            return  # The sender left during the lookup.
        if self.lookup and not self.lookup.done():
            self.lookup.add_done_callback(lambda _: self.requestReceived(*request_line))
        elif self.refused:
            self.channel.loseConnection()
        else:
            super().requestReceived(*request_line)

    def process(self) -> None:
        if self.received > PIECE_BYTES:
            self.spool, self.content = self.content, io.BytesIO()  # type: ignore[has-type]
        super().process()

    def _check(self, size: int) -> None:
        if size <= self.limit or self.refused:
            return
        if self.lookup:
            self._refuse_as_too_large()
            return
        path = unquote(self.channel._path.decode("latin-1").partition("?")[0])
        self.is_for_api = path.startswith(PREFIX)
        self.limit = bodies.users_limit(path, self._header(b"Content-Type"))
        if size > self.limit:
            self._refuse_as_too_large()
        elif self.is_for_api:
            self._wait_for(partial(_refusal_of_token, self._header(b"Authorization")))
        elif session_key := self.getCookie(settings.SESSION_COOKIE_NAME.encode()):
            self._wait_for(partial(_refusal_of_session, session_key.decode("latin-1")))
        else:
            self._refuse(_too_large(bodies.visitors_limit(), signed_out=True))

    def _header(self, name: bytes) -> str:
        return (self.getHeader(name) or b"").decode("latin-1")

    def _refuse_as_too_large(self) -> None:
        megabytes = self.limit // bodies.MEGABYTE
        self._refuse(
            _api_answer(refusals.too_large(megabytes)) if self.is_for_api else _too_large(self.limit)
        )

    def _wait_for(self, find_refusal: Callable[[], bytes | None]) -> None:
        self.transport.pauseProducing()
        self.lookup = asyncio.get_event_loop().create_task(self._look_up(find_refusal))

    async def _look_up(self, find_refusal: Callable[[], bytes | None]) -> None:
        try:
            refusal = await database_sync_to_async(find_refusal, thread_sensitive=False)()
        except Exception as error:
            logger.error("The sender of an upload could not be looked up: %s", error)
            if self.is_for_api:
                refusal = _api_answer(refusals.unavailable())
            else:
                refusal = _answer(HTTPStatus.SERVICE_UNAVAILABLE, render_to_string("503.html"))
        if self.channel:
            if refusal and not self.refused:
                self._refuse(refusal)
            self.transport.resumeProducing()

    def _refuse(self, answer: bytes) -> None:
        self.refused = True
        self.channel.write(answer)
        asyncio.get_event_loop().call_later(DISCARD_SECONDS, self.transport.abortConnection)

    # The answer. Twisted tells a producer when the browser has fallen behind, and when it has caught up.

    async def drained(self) -> None:
        if not self.channel:
            return
        if not self.producer:
            self.registerProducer(self, streaming=True)
        try:
            async with asyncio.timeout(STALLED_SECONDS):
                await self.has_drained.wait()
        except TimeoutError:
            self.transport.abortConnection()

    def pauseProducing(self) -> None:
        self.has_drained.clear()

    def resumeProducing(self) -> None:
        self.has_drained.set()

    stopProducing = resumeProducing

    def finish(self) -> None:
        if self.producer and self.channel:
            self.unregisterProducer()
        super().finish()


class RefusedConnection(Protocol):
    """Tells one visitor too many that the site is busy."""

    def connectionMade(self) -> None:
        asyncio.get_event_loop().call_later(SILENT_SECONDS, self.transport.abortConnection)

    def dataReceived(self, data: bytes) -> None:
        # Closed any sooner, with its request unread, the connection would be reset and the answer lost.
        self.transport.write(_busy())
        self.transport.loseConnection()


class ReadsSpool:
    """Hands a body that waits on disk to Django a piece at a time, so that the streams go on meanwhile."""

    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        spool = scope.pop(SPOOL)

        async def receive_the_spool_first() -> Any:
            if not spool.closed and (piece := await asyncio.to_thread(spool.read, PIECE_BYTES)):
                return {"type": "http.request", "body": piece, "more_body": True}
            spool.close()
            return await receive()

        await self.application(scope, receive_the_spool_first if spool else receive, send)


def _refusal_of_session(key: str) -> bytes | None:
    return None if is_signed_in(SessionStore(key)) else _too_large(bodies.visitors_limit(), signed_out=True)


def _refusal_of_token(authorization: str) -> bytes | None:
    try:
        tokens.admit(authorization, changes=True)
    except Refusal as refusal:
        return _api_answer(refusal)
    return None


def _api_answer(refusal: Refusal) -> bytes:
    return _answer(HTTPStatus(refusal.status), refusals.error_response(refusal).text, "application/json")


@cache
def _too_large(limit: int, *, signed_out: bool = False) -> bytes:
    page = render_to_string("413.html", {"megabytes": limit // bodies.MEGABYTE, "signed_out": signed_out})
    return _answer(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, page)


@cache
def _busy() -> bytes:
    return _answer(HTTPStatus.SERVICE_UNAVAILABLE, render_to_string("503.html", {"is_busy": True}))


def _answer(status: HTTPStatus, page: str, content_type: str = "text/html; charset=utf-8") -> bytes:
    head = [
        f"HTTP/1.1 {status.value} {status.phrase}",
        f"Content-Type: {content_type}",
        f"Content-Length: {len(page.encode())}",
        "Connection: close",
    ]
    return "\r\n".join([*head, "", page]).encode()
