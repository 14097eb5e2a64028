from typing import Any
from urllib.parse import urlsplit

from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.http.request import split_domain_port, validate_host


class SameOriginValidator:
    """Lets only this site's own pages open a socket.

    Channels' validator ignores the port, and accepts any origin when ALLOWED_HOSTS holds `*`.
    """

    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        allowed = is_allowed(headers.get(b"origin"), headers.get(b"host", ""))
        await (self.application if allowed else WebsocketDenier.as_asgi())(scope, receive, send)


def is_allowed(origin: str | None, host: str) -> bool:
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        return False
    # A browser always names its origin, so a request without one is a script with its own cookies.
    if origin is None or origin in settings.CSRF_TRUSTED_ORIGINS:
        return True
    try:
        return urlsplit(origin).netloc == host
    except ValueError:
        return False
