"""Django's SQLite backend, which makes the data folder when a command first needs the database."""

from sqlite3 import Connection
from typing import Any

from django.db.backends.sqlite3 import base

from config import datadir


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Connection:
        datadir.prepare()
        opened = super().get_new_connection(conn_params)
        opened.execute("PRAGMA secure_delete = ON")  # Only some builds overwrite what is deleted by default.
        return opened
