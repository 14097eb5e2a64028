"""Django's PostgreSQL backend, with a pool that is usable as soon as a restarted server is."""

from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError


class DatabaseWrapper(base.DatabaseWrapper):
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
