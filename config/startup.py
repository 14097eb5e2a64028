"""What a process makes sure of before it serves anyone."""

import logging
import signal
import socket
import threading
import time
from ipaddress import ip_address

from django.conf import settings
from django.core.management import CommandError

from config import checks

logger = logging.getLogger(__name__)


def require_loopback_if_personal(host: str) -> None:
    """A personal site trusts whoever reaches it, and any client can say `Host: localhost`."""
    if settings.PERSONAL and not _is_loopback(host):
        raise CommandError(
            f"Will not listen on {host or 'every address'}: it is not a loopback address, and this site is "
            "personal, so whoever reached it could become staff and call your private servers. "
            "Set ALLOWED_HOSTS to the name or address that visitors use, which makes the site public."
        )


def require_forgetful_redis() -> None:
    """A Redis that is away is no reason not to start. It is checked as soon as it answers."""
    if not _check_redis():
        threading.Thread(target=_check_redis_later, name="redis check", daemon=True).start()


def _is_loopback(host: str) -> bool:
    try:
        found = socket.getaddrinfo(host, None)
    except (OSError, UnicodeError):
        return False
    return all(ip_address(address[0]).is_loopback for *_, address in found)


def _check_redis() -> bool:
    """False if it does not answer."""
    for fault in checks.redis_persistence():
        if fault.id == checks.REDIS_AWAY:
            return False
        if fault.is_serious():
            raise CommandError(f"{fault.msg} {fault.hint}")
        logger.warning("%s %s", fault.msg, fault.hint)
    return True


def _check_redis_later() -> None:
    try:
        while not _check_redis():
            time.sleep(1)
    except CommandError as error:
        logger.error("Stopping. %s", error)
        signal.raise_signal(signal.SIGTERM)
