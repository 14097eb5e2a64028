from collections.abc import Callable
from typing import TypeVar

from django.db import InterfaceError, InternalError, OperationalError, connection

T = TypeVar("T")

# InternalError is PostgreSQL ending a transaction that stood idle.
DATABASE_AWAY = (OperationalError, InterfaceError, InternalError)


def run_and_release(job: Callable[[], T]) -> T:
    try:
        return job()
    finally:
        # A pooled connection goes back to its pool. SQLite's is kept, since opening one is slower.
        if connection.vendor != "sqlite":
            connection.close()
