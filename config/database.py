"""Getting the database ready, and having it to oneself."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from filelock import FileLock, Timeout

from config import datadir

MIGRATION_LOCK = 0x5BA221  # Any number that every process agrees on.
OTHER_PROCESSES = """
    SELECT DISTINCT application_name FROM pg_stat_activity
    WHERE datname = current_database() AND starts_with(application_name, 'sparring ')
    AND application_name <> current_setting('application_name')
"""


@contextmanager
def errors_in_one_line() -> Iterator[None]:
    try:
        yield
    except (DatabaseError, sqlite3.Error) as error:
        raise CommandError(f"Cannot use the database: {str(error).splitlines()[0]}") from None


@errors_in_one_line()
def migrate() -> None:
    if settings.SERVICE:
        # On a slow machine, a migration thinks for longer between statements than a worker may.
        connection.cursor().execute("SET idle_in_transaction_session_timeout = 0")
        # Processes that start together take turns.
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    call_command("migrate", verbosity=0, skip_checks=True)
    if settings.SERVICE:
        connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
        connection.cursor().execute("RESET idle_in_transaction_session_timeout")
    connection.close()


@errors_in_one_line()
def claim() -> None:
    """Refuse to go on while another Sparring process uses the database."""
    if not settings.SERVICE:
        _lock_data_folder()
        return
    with connection.cursor() as cursor:
        cursor.execute(OTHER_PROCESSES)
        others = [name.removeprefix("sparring ").replace(" ", " on ") for (name,) in cursor.fetchall()]
    if others:
        raise CommandError(f"Sparring is already running (process {', '.join(others)}). Stop it first.")


@cache  # Keeps the lock until the process ends, however it ends.
def _lock_data_folder() -> FileLock:
    datadir.prepare()
    lock = FileLock(settings.DATA_DIR / "running.lock", mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise CommandError(
            f"Sparring is already running on {settings.DATA_DIR}. "
            "Stop it first, or set SPARRING_DATA_DIR to another folder."
        ) from None
    return lock
