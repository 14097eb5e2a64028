"""Daphne, with limits. Importing it installs Daphne's event loop, which only `serve` wants."""

import signal
from collections.abc import Callable
from functools import cache
from typing import Any

from daphne.http_protocol import WebRequest
from daphne.server import Server
from django.conf import settings
from django.template.loader import render_to_string
from twisted.internet import reactor

from config.asgi import application

# Daphne applies the message limit to what we send too, so the tight limit is the one on incoming frames.
MAX_SOCKET_MESSAGE_BYTES = 32 * 1024 * 1024
MAX_INCOMING_FRAME_BYTES = 4096
# A browser reads no answer until it has sent everything, and shows none if the connection is cut first.
DISCARD_SECONDS = 30


def run(host: str, port: int, on_ready: Callable[[], None]) -> bool:
    """Serve until a signal comes. False if it could not start."""

    def ready() -> None:
        _limit_bodies(server.http_factory)
        on_ready()

    interface = host.replace(":", r"\:")
    server = Server(
        application,
        endpoints=[f"tcp:port={port}:interface={interface}:backlog=1024"],
        ready_callable=ready,
        websocket_max_message_size=MAX_SOCKET_MESSAGE_BYTES,
        websocket_max_frame_size=MAX_INCOMING_FRAME_BYTES,
        verbosity=0,
    )
    # A shell starts background jobs with SIGINT ignored, and Twisted would leave it so.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    server.run()
    return not server.abort_start


class LimitedRequest(WebRequest):
    """Daphne takes in a whole body before Django hears of it, so no middleware could refuse one in time."""

    received = 0
    refused = False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        if length and length > settings.MAX_REQUEST_BYTES:
            self.requestHeaders.removeHeader(b"Expect")  # Or Twisted would ask for the body.
            self._refuse()

    def handleContentChunk(self, data: bytes) -> None:
        self.received += len(data)
        if self.refused:
            return
        if self.received > settings.MAX_REQUEST_BYTES:
            self._refuse()
        else:
            super().handleContentChunk(data)

    def requestReceived(self, *request_line: bytes) -> None:
        if self.refused:
            self.channel.loseConnection()
        else:
            super().requestReceived(*request_line)

    def _refuse(self) -> None:
        self.refused = True
        self.channel.write(_too_large())
        reactor.callLater(DISCARD_SECONDS, self.channel.transport.abortConnection)


def _limit_bodies(factory: Any) -> None:
    """Daphne names its request class inside buildProtocol, and offers no setting for it.

    The tests of large bodies fail if it stops doing so.
    """
    build = factory.buildProtocol

    def build_limited(address: Any) -> Any:
        protocol = build(address)
        protocol.requestFactory = LimitedRequest
        return protocol

    factory.buildProtocol = build_limited


@cache
def _too_large() -> bytes:
    page = render_to_string("413.html", {"megabytes": settings.MAX_REQUEST_BYTES // 2**20}).encode()
    head = [
        "HTTP/1.1 413 Content Too Large",
        "Content-Type: text/html; charset=utf-8",
        f"Content-Length: {len(page)}",
        "Connection: close",
    ]
    return "\r\n".join([*head, "", ""]).encode() + page
