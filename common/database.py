"""Telling the database's failures apart, and using its connections sparingly."""

import errno
import time
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from asgiref.sync import async_to_sync
from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError, InterfaceError, InternalError, OperationalError, connection

P = ParamSpec("P")
T = TypeVar("T")

# InternalError is PostgreSQL ending a transaction that stood idle.
DATABASE_AWAY = (OperationalError, InterfaceError, InternalError)

# PostgreSQL's SQLSTATEs, or their beginnings, and SQLite's names.
NO_ROOM = ("53100", "SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
OUT_OF_SERVICE = ("08", "25006", "53", "57P", "58", "SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR")
OVERTAKEN = ("23503", "40P01", "SQLITE_CONSTRAINT_FOREIGNKEY")

DISK_MEMORY_SECONDS = 5
RACE_ATTEMPTS = 5

_disk_full_until = 0.0


def is_outage(error: BaseException) -> bool:
    """The database would have refused any write just now, not only this one."""
    # psycopg's error has no SQLSTATE when no server answered. SQLite's has no such attribute.
    is_unreachable = isinstance(error, OperationalError) and getattr(error.__cause__, "sqlstate", "") is None
    return isinstance(error, DATABASE_AWAY) and (is_unreachable or _code(error).startswith(OUT_OF_SERVICE))


def note_full_disk(error: BaseException) -> bool:
    """Whether a full disk caused the error. If so, `disk_is_full` says so for the next few seconds."""
    global _disk_full_until
    is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or _code(error) in NO_ROOM
    if is_full:
        _disk_full_until = time.monotonic() + DISK_MEMORY_SECONDS
    return is_full


def disk_is_full() -> bool:
    return time.monotonic() < _disk_full_until


def lost_a_race(error: BaseException) -> bool:
    """Another transaction deleted a row that this one needed, added one in its way, or deadlocked with it."""
    updated_nothing = type(error) is DatabaseError and not error.__cause__  # Django's own, from save().
    return isinstance(error, ObjectDoesNotExist) or updated_nothing or _code(error) in OVERTAKEN


def repeated_after_races(transact: Callable[P, T]) -> Callable[P, T]:
    """For a deletion, which fails if a row is added to what it has collected."""

    @wraps(transact)
    def repeat(*args: P.args, **kwargs: P.kwargs) -> T:
        for _ in range(RACE_ATTEMPTS - 1):
            try:
                return transact(*args, **kwargs)
            except (DatabaseError, ObjectDoesNotExist) as error:
                if connection.in_atomic_block or not lost_a_race(error):
                    raise
        return transact(*args, **kwargs)

    return repeat


def run_and_release(job: Callable[[], T]) -> T:
    try:
        return job()
    finally:
        # A pooled connection goes back to its pool. SQLite's is kept, since opening one is slower.
        if connection.vendor != "sqlite":
            connection.close()


def release_connection() -> None:
    """Before waiting for another server, or a few slow ones would hold every pooled connection."""
    if not connection.in_atomic_block:
        connection.close()


def call_outside(call: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
    """The way for a view to wait for a provider."""
    release_connection()
    return async_to_sync(call)(*args, **kwargs)


def _code(error: BaseException) -> str:
    cause = error.__cause__
    return getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", "")
