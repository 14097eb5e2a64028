"""The only code that knows which database holds the index. The migration `fulltext` builds it."""

from collections.abc import Sequence
from uuid import UUID

from django.db import connection

from common import erasure

PURGE_JOB = "notes.purge"
# SQLite's index only marks a word as deleted, until its parts are merged.
SQLITE_PURGE = "INSERT INTO notes_fulltext (notes_fulltext) VALUES ('optimize')"


def matching(owner_id: UUID, terms: Sequence[str], *, prefix: bool = False) -> tuple[str, list[str]]:
    """SQL for the ids of an owner's sections that have all the terms. With `prefix`, or longer ones."""
    if connection.vendor == "sqlite":
        phrases = " AND ".join(f'"{term}"{"*" * prefix}' for term in terms)
        query = f'owner_id:"{owner_id.hex}" AND terms:({phrases})'
        return "SELECT rowid FROM notes_fulltext WHERE notes_fulltext MATCH %s", [query]
    query = " & ".join(f"'{term}'{':*' * prefix}" for term in terms)
    # The subquery hides the terms from the planner, which would read row after row for a fairly common one.
    sql = "SELECT id FROM notes_section WHERE owner_id = %s AND vector @@ (SELECT %s::tsquery)"
    return sql, [owner_id.hex, query]


def section_ids(owner_id: UUID, terms: Sequence[str], limit: int) -> list[int]:
    sql, parameters = matching(owner_id, terms)
    with connection.cursor() as cursor:
        cursor.execute(f"{sql} LIMIT %s", [*parameters, limit])
        return [row[0] for row in cursor.fetchall()]


def purge() -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(SQLITE_PURGE)


def purge_files(key: str) -> bool:
    """The job that follows a deletion. True if it has to be tried again."""
    purge()
    return not erasure.empty_log()
