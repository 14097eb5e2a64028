"""Short-lived sealed values that must never reach a disk: process memory, or Redis without persistence."""

import threading
import time
from contextlib import suppress
from functools import cache

import redis
from django.conf import settings

from vault.errors import StoreUnavailable

TIMEOUT_SECONDS = 2


class MemoryStore:
    _now = staticmethod(time.time)  # Unlike the monotonic clock, it goes on while a laptop sleeps.

    def __init__(self) -> None:
        self._entries: dict[str, tuple[bytes, float]] = {}
        self._lock = threading.Lock()

    def put(self, name: str, value: bytes, seconds: float) -> None:
        with self._lock:
            self._drop_expired()
            self._entries[name] = (value, self._now() + seconds)

    def get(self, name: str, *, renew_for: float | None = None) -> bytes | None:
        with self._lock:
            self._drop_expired()
            if name not in self._entries:
                return None
            value, _ = self._entries[name]
            if renew_for is not None:
                self._entries[name] = (value, self._now() + renew_for)
            return value

    def delete(self, name: str) -> None:
        with self._lock:
            self._entries.pop(name, None)

    def _drop_expired(self) -> None:
        now = self._now()
        self._entries = {name: entry for name, entry in self._entries.items() if entry[1] > now}


class RedisStore:
    """Raises StoreUnavailable while Redis does not answer, which says nothing of what it holds."""

    def __init__(self, url: str) -> None:
        self._redis = redis.Redis.from_url(
            url, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=TIMEOUT_SECONDS
        )
        self._resting_until = 0.0

    def put(self, name: str, value: bytes, seconds: float) -> None:
        try:
            self._redis.set(name, value, px=_milliseconds(seconds))
        except redis.RedisError:
            raise StoreUnavailable from None

    def get(self, name: str, *, renew_for: float | None = None) -> bytes | None:
        if time.monotonic() < self._resting_until:
            raise StoreUnavailable
        try:
            # GETEX, because a SET could undo a lock that happened in between.
            value = self._redis.getex(name, px=None if renew_for is None else _milliseconds(renew_for))
        except redis.RedisError as error:
            if isinstance(error, redis.TimeoutError):  # Or every run would keep a thread waiting for it.
                self._resting_until = time.monotonic() + TIMEOUT_SECONDS
            raise StoreUnavailable from None
        return value if isinstance(value, bytes) else None

    def delete(self, name: str) -> None:
        with suppress(redis.RedisError):
            self._redis.delete(name)


def _milliseconds(seconds: float) -> int:
    return max(1, int(seconds * 1000))


@cache
def store() -> MemoryStore | RedisStore:
    return RedisStore(settings.REDIS_URL) if settings.SERVICE else MemoryStore()
