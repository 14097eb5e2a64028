"""Django's PostgreSQL backend, made to outlast a restart of the server and a slow upload to it."""

from collections.abc import Callable
from typing import Any

from django.db.backends.postgresql import base
from psycopg import Binary, OperationalError

LARGE_BYTES = 2**20
ALLOW_TIME_TO_SEND = "SET LOCAL idle_in_transaction_session_timeout = '5min'"


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._allow_time_for_uploads)

    def _allow_time_for_uploads(
        self, execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any
    ) -> Any:
        """The server takes a transaction for idle until a statement has arrived whole, and would end it."""
        if self.in_atomic_block and _size(params) > LARGE_BYTES:
            execute(ALLOW_TIME_TO_SEND, None, False, context)
        return execute(sql, params, many, context)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check sleeps after each dead connection, for twice as long each time."""
        connection = super().get_new_connection(conn_params)
        if not (pool := self.pool):  # type: ignore[attr-defined]
            return connection
        try:
            pool.check_connection(connection)
        except OperationalError:
            pool.putconn(connection)
            pool.check()  # The others most likely died with it.
            return super().get_new_connection(conn_params)
        return connection


def _size(value: Any) -> int:
    if isinstance(value, list | tuple):
        return sum(map(_size, value))
    if isinstance(value, Binary):
        return len(value.obj)
    return len(value) if isinstance(value, str | bytes) else 0
