"""SQLite keeps deleted rows in its files unless told otherwise. PostgreSQL's autovacuum clears its own."""

from django.db import connection

PATIENCE_MS = 200  # Writers wait for as long as a checkpoint waits for readers.


def empty_log() -> bool:
    """Drop the old pages in the write-ahead log. False if a reader still needs them."""
    if connection.vendor != "sqlite":
        return True
    with connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {PATIENCE_MS}")
        try:
            busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return not busy


def rewrite_file() -> bool:
    """Also drop the copies that rows left as they moved between pages. Writers wait meanwhile."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")
    return empty_log()
