"""Looks up host names, so that one whose name server is silent holds up no other.

uvloop's own look-ups run two at a time for the whole process, and none can be cancelled.
"""

import asyncio
import ipaddress
import socket
import threading
from concurrent.futures import Future, ThreadPoolExecutor

from providers.calling.addresses import Address

_threads = ThreadPoolExecutor(max_workers=64, thread_name_prefix="lookup")
_under_way: dict[str, Future[list[Address]]] = {}  # A name takes one thread, however many calls want it.
_lock = threading.Lock()


async def resolve(host: str) -> list[Address]:
    try:
        return [ipaddress.ip_address(host)]
    except ValueError:
        with _lock:
            if host not in _under_way:
                _under_way[host] = _threads.submit(_look_up, host)
            shared = _under_way[host]
    return list(await asyncio.shield(asyncio.wrap_future(shared)))


def _look_up(host: str) -> list[Address]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        return list(dict.fromkeys(ipaddress.ip_address(entry[4][0]) for entry in found))
    finally:
        with _lock:
            del _under_way[host]
