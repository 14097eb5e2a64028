"""Looks up host names, so that one whose name server is silent holds up no other.

uvloop's own look-ups run two at a time for the whole process, and none can be cancelled.
"""

import asyncio
import ipaddress
import socket
import threading
from concurrent.futures import Future, ThreadPoolExecutor

from providers.calling.addresses import Address

KEPT_THREADS = 16

_threads = ThreadPoolExecutor(max_workers=KEPT_THREADS, thread_name_prefix="lookup")
_under_way: dict[str, Future[list[Address]]] = {}  # A name takes one thread, however many calls want it.
_lock = threading.Lock()


async def resolve(host: str) -> list[Address]:
    try:
        return [ipaddress.ip_address(host)]
    except ValueError:
        with _lock:
            if host not in _under_way:
                _under_way[host] = _begin(host)
            shared = _under_way[host]
    return list(await asyncio.wrap_future(shared))


def _begin(host: str) -> Future[list[Address]]:
    shared: Future[list[Address]] = Future()
    shared.set_running_or_notify_cancel()  # So that a call that is stopped does not cancel it for the others.
    if len(_under_way) < KEPT_THREADS:
        _threads.submit(_look_up, host, shared)
    else:
        threading.Thread(target=_look_up, args=[host, shared], name="lookup", daemon=True).start()
    return shared


def _look_up(host: str, shared: Future[list[Address]]) -> None:
    try:
        shared.set_result(_addresses_of(host))
    except Exception as error:
        shared.set_exception(error)


def _addresses_of(host: str) -> list[Address]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        return list(dict.fromkeys(ipaddress.ip_address(entry[4][0]) for entry in found))
    finally:
        with _lock:
            del _under_way[host]
