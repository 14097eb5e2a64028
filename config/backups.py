"""A backup is one file in the database's own format. It holds everything but the server's two secrets."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from psycopg.conninfo import make_conninfo

from accounts.models import User
from notes import fulltext

USERS = User._meta.db_table
SCRIPT_START_BYTES = 1024


class SQLite:
    name = "SQLite"
    signature = b"SQLite format 3\0"

    def dump(self, target: Path) -> None:
        with closing(sqlite3.connect(target)) as copy:
            connection.ensure_connection()
            connection.connection.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")  # So that reading it leaves no files beside it.
            # So that it holds nothing that was deleted.
            copy.executescript(f"{fulltext.SQLITE_PURGE}; VACUUM")

    def load(self, source: Path) -> None:
        # The file is swapped rather than written through SQLite, since the old one may be damaged.
        database = Path(connection.settings_dict["NAME"])
        with replacing(database) as draft:
            shutil.copyfile(source, draft)
            if not self._is_sound(draft):
                raise CommandError(f"{source} is damaged, or is not Sparring's. Nothing was changed.")
            connection.close()
            for suffix in ["-wal", "-shm"]:
                Path(f"{database}{suffix}").unlink(missing_ok=True)

    def _is_sound(self, path: Path) -> bool:
        try:
            with closing(sqlite3.connect(path)) as copy:
                copy.execute(f"SELECT count(*) FROM {USERS}")
                return copy.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        except sqlite3.Error:
            return False


class PostgreSQL:
    name = "PostgreSQL"
    signature = b"PGDMP"
    PORTABLE = ["--no-owner", "--no-privileges"]

    def dump(self, target: Path) -> None:
        self._run("pg_dump", self._address(), "--format=custom", *self.PORTABLE, f"--file={target}")

    def load(self, source: Path) -> None:
        if USERS not in self._run("pg_restore", "--list", str(source.resolve())).split():
            raise CommandError(f"{source} is not Sparring's. Nothing was changed.")
        # --clean alone would leave the tables of any migration that is newer than the backup.
        tables = map(connection.ops.quote_name, connection.introspection.table_names())
        drops = "".join(f"DROP TABLE IF EXISTS {table} CASCADE;" for table in tables)
        connection.close()
        with tempfile.TemporaryDirectory() as folder:
            # Not a pipe: if pg_restore met damage half way, psql would commit the first half.
            script = Path(folder) / "restore.sql"
            file = f"--file={script}"
            self._run("pg_restore", "--clean", "--if-exists", *self.PORTABLE, file, str(source.resolve()))
            suit_older_servers(script)
            all_or_nothing = ["--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"]
            quiet = "SET client_min_messages = error;"
            self._run("psql", self._address(), *all_or_nothing, f"--command={quiet}{drops}", file)

    def _address(self) -> str:
        known = connection.settings_dict
        named = {"dbname": known["NAME"], "user": known["USER"], "host": known["HOST"], "port": known["PORT"]}
        tls = {name: value for name, value in known["OPTIONS"].items() if name.startswith("ssl")}
        return "--dbname=" + make_conninfo(**{name: value for name, value in (named | tls).items() if value})

    def _run(self, program: str, *arguments: str) -> str:
        if not shutil.which(program):
            raise CommandError(f"{program} is not on the PATH. Install PostgreSQL's client programs.")
        # Not among the arguments, which every user of the machine can read.
        password = connection.settings_dict["PASSWORD"]
        environment = os.environ | ({"PGPASSWORD": password} if password else {})
        done = subprocess.run([program, *arguments], env=environment, capture_output=True, text=True)
        if done.returncode:
            raise CommandError(f"Nothing was changed, as {program} failed: {' '.join(done.stderr.split())}")
        return done.stdout


def suit_older_servers(script: Path) -> None:
    """From version 17, pg_restore begins by setting a parameter that earlier servers refuse."""
    with script.open("rb+") as file:
        start = file.read(SCRIPT_START_BYTES)
        file.seek(0)
        file.write(start.replace(b"\nSET transaction_timeout", b"\n--  transaction_timeout", 1))


def engine() -> SQLite | PostgreSQL:
    return PostgreSQL() if settings.SERVICE else SQLite()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a private file to fill. `path` then gets all of it, or is left as it was."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    os.close(descriptor)
    draft = Path(name)
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
