"""How far an upload has been read. Its page picks a ticket and asks by it, after a reload too."""

import time
from dataclasses import asdict, dataclass
from uuid import UUID

from django.core.cache import cache

from common.database import release_connection

KEPT_SECONDS = 600
PAUSE_SECONDS = 0.5


@dataclass(frozen=True)
class Progress:
    done: int = 0
    total: int = 0
    file_id: str = ""  # Once it is stored.
    refusal: str = ""


class Ticket:
    def __init__(self, owner_id: UUID, ticket: UUID) -> None:
        self._key = f"reading:{owner_id}:{ticket}"
        self._written_at = 0.0

    def look(self) -> Progress | None:
        saved = cache.get(self._key)
        return Progress(**saved) if saved else None

    def write(self, progress: Progress) -> None:
        cache.set(self._key, asdict(progress), KEPT_SECONDS)

    def advance(self, done: int, total: int) -> None:
        if time.monotonic() > self._written_at + PAUSE_SECONDS:
            self._written_at = time.monotonic()
            self.write(Progress(done, total))
            release_connection()  # A service's cache is a table.
