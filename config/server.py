"""Daphne, with limits. Importing it installs Daphne's event loop, which only `serve` wants."""

import signal
from collections.abc import Callable
from typing import Any

from daphne.server import Server

from common import open_files
from config.asgi import application
from config.requests import SPOOL, LimitedRequest, ReadsSpool, RefusedConnection

# Daphne applies the message limit to what we send too, so the tight limit is the one on incoming frames.
MAX_SOCKET_MESSAGE_BYTES = 32 * 1024 * 1024
MAX_INCOMING_FRAME_BYTES = 4096


def run(host: str, port: int, on_ready: Callable[[int], None]) -> bool:
    """Serve until a signal comes. False if it could not start. `on_ready` is told the port, in case of 0."""

    def ready() -> None:
        _add_limits(server.http_factory)
        on_ready(next((bound for _, bound in server.listening_addresses), port))

    interface = host.replace(":", r"\:")
    server = PacedServer(
        ReadsSpool(application),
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


class PacedServer(Server):
    """Daphne would hold the whole of a large body in memory, on its way in and on its way out."""

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        return super().create_application(protocol, scope | {SPOOL: getattr(protocol, "spool", None)})

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        await super().handle_reply(protocol, message)
        if message.get("more_body"):
            await protocol.drained()


def _add_limits(factory: Any) -> None:
    """Daphne names its request class inside buildProtocol, and offers no setting for it.

    The tests of large bodies fail if it stops doing so.
    """
    build = factory.buildProtocol

    def build_limited(address: Any) -> Any:
        if open_files.are_running_out():
            return RefusedConnection()
        protocol = build(address)
        protocol.requestFactory = LimitedRequest
        return protocol

    factory.buildProtocol = build_limited
