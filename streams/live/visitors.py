"""Who is behind a socket: how many they have open in this process, and whether they are still signed in."""

from collections import Counter
from importlib import import_module
from ipaddress import ip_address, ip_network
from typing import Any

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest

MAX_SOCKETS = 1000  # A school or an office shares one address.

_sockets: Counter[str] = Counter()


def identify(scope: dict[str, Any]) -> str:
    """The account, or else the address."""
    if scope["user"].is_authenticated:
        return str(scope["user"].pk)
    forwarded = b",".join(value for name, value in scope["headers"] if name == b"x-forwarded-for")
    hops = [*forwarded.decode("latin-1").split(","), (scope.get("client") or [""])[0]]
    try:
        address = ip_address(hops[-1 - settings.ALLAUTH_TRUSTED_PROXY_COUNT].strip())
    except (IndexError, ValueError):
        return "unknown"
    if address.version == 6:
        return str(address.ipv4_mapped or ip_network((address, 64), strict=False))
    return str(address)


def admit(visitor: str) -> bool:
    if _sockets[visitor] >= MAX_SOCKETS:
        return False
    _sockets[visitor] += 1
    return True


def release(visitor: str) -> None:
    _sockets[visitor] -= 1
    if not _sockets[visitor]:
        del _sockets[visitor]


def is_signed_in(session: Any) -> bool:
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session.session_key)
    return auth.get_user(request).is_authenticated
