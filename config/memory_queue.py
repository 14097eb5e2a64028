"""Celery's queue on a laptop. Kombu's own looks for a task only now and then, and this is told of each."""

import threading
from typing import Any

from kombu.transport import memory

_arrived = threading.Event()


class Channel(memory.Channel):
    def _put(self, queue: str, message: Any, **options: Any) -> None:
        super()._put(queue, message, **options)
        _arrived.set()


class Transport(memory.Transport):
    Channel = Channel
    polling_interval = None

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:
        while True:
            _arrived.clear()
            try:
                return super().drain_events(connection, timeout=0)
            except TimeoutError:
                if not _arrived.wait(timeout):
                    raise
