"""Django's SQLite backend. It makes the data folder, reuses connections and has writers take turns."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Connection, Cursor
from typing import Any
from weakref import WeakSet

from django.db.backends.sqlite3 import base

from config import datadir

# SQLite has a writer that finds it busy sleep for up to 100 ms at a time, however soon it is free.
# Its own lock still decides, so a thread that has waited this long here goes on to wait there.
TURN_SECONDS = 1
_turn = threading.Lock()

KEPT_CONNECTIONS = 3
_idle: deque[Connection] | None = None


def keep_connections() -> None:
    """Each request has a new thread, whose new connection would read the whole schema again."""
    global _idle
    _idle = deque()


class DatabaseWrapper(base.DatabaseWrapper):
    _has_turn = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._cursors: WeakSet[Cursor] = WeakSet()
        self.execute_wrappers.append(self._in_turn)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        if _idle is not None:
            with suppress(IndexError):
                return _idle.pop()
        datadir.prepare()
        opened = super().get_new_connection(conn_params)
        opened.execute("PRAGMA secure_delete = ON")  # Only some builds overwrite what is deleted by default.
        return opened

    def create_cursor(self, name: str | None = None) -> Cursor:
        self._cursors.add(cursor := super().create_cursor(name))
        return cursor

    def _in_turn(self, execute: Callable[..., Any], sql: str, *args: Any) -> Any:
        if self.connection.in_transaction or not sql.startswith(("BEGIN", "INSERT", "UPDATE", "DELETE")):
            return execute(sql, *args)
        self._has_turn = self._has_turn or _turn.acquire(timeout=TURN_SECONDS)
        try:
            return execute(sql, *args)
        finally:
            if not self.connection.in_transaction:
                self._end_turn()

    def _commit(self) -> None:
        self._then_end_turn(super()._commit)  # type: ignore[misc]

    def _rollback(self) -> None:
        self._then_end_turn(super()._rollback)  # type: ignore[misc]

    def _close(self) -> None:
        cursors, self._cursors = self._cursors, WeakSet()
        is_sound = not (self.errors_occurred or self.in_atomic_block or self.connection.in_transaction)
        if _idle is not None and len(_idle) < KEPT_CONNECTIONS and is_sound:
            for cursor in cursors:
                cursor.close()  # One with rows left would keep the next user in the past.
            _idle.append(self.connection)
        else:
            self._then_end_turn(super()._close)  # type: ignore[misc]

    def _then_end_turn(self, step: Callable[[], None]) -> None:
        try:
            step()
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            _turn.release()
