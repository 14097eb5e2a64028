"""The system limits how many files a process has open, and every connection counts as one."""

import logging
import math
import os
import sys
import time
from contextlib import suppress

logger = logging.getLogger(__name__)

WANTED = (65_536, 10_240)  # macOS may refuse the first, whatever its hard limit says.
SPARE_SHARE = 0.25  # Kept from visitors, for the database, the providers and uploads.
REPORT_SECONDS = 60

_limit = math.inf
_reported_at = -math.inf


def raise_limit() -> None:
    """Shells and systemd start a process at 1,024 or fewer, and leave it to ask for more."""
    global _limit
    if sys.platform == "win32":
        return
    import resource

    for wanted in WANTED:
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if 0 <= soft < allowed:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    _limit = os.sysconf("SC_OPEN_MAX")


def are_running_out() -> bool:
    """If so, the log is told why and what to do."""
    global _reported_at
    if _lowest_free_number() < _limit * (1 - SPARE_SHARE):
        return False
    if time.monotonic() - _reported_at > REPORT_SECONDS:
        _reported_at = time.monotonic()
        logger.error(
            "Too many open files: this process may have %s, so it is refusing new connections. Raise its "
            "hard limit (ulimit -Hn, LimitNOFILE in systemd, ulimits in Compose), or add a web process.",
            _limit,
        )
    return True


def _lowest_free_number() -> float:
    """A new file gets it, so at least that many are open. Counting them all would be slow."""
    try:
        number = os.open(os.devnull, os.O_RDONLY)
    except OSError:
        return math.inf
    os.close(number)
    return number
