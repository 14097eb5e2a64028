"""Django's SQLite backend. It makes the data folder when that is needed, and has writers take turns."""

import threading
from collections.abc import Callable
from sqlite3 import Connection
from typing import Any

from django.db.backends.sqlite3 import base

from config import datadir

# SQLite has a writer that finds it busy sleep for up to 100 ms at a time, however soon it is free.
# Its own lock still decides, so a thread that has waited this long here goes on to wait there.
TURN_SECONDS = 1
_turn = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    _has_turn = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._in_turn)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        datadir.prepare()
        opened = super().get_new_connection(conn_params)
        opened.execute("PRAGMA secure_delete = ON")  # Only some builds overwrite what is deleted by default.
        return opened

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
