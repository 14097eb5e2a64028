"""Throwaway PostgreSQL and Redis servers on loopback.

`python -m tests.support.services COMMAND...` runs a command with both in its environment.
"""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import redis

from tests.support import migrated
from tests.support.waiting import wait_until

TEMPLATE = "migrated"


_port_numbers = itertools.count(secrets.randbelow(1000))


def free_port():
    """This worker's own, and below those that the system hands out, so nobody takes it meanwhile."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw-1").removeprefix("gw")) + 1
    while True:
        port = 20_000 + 1000 * (worker % 12) + next(_port_numbers) % 1000
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def postgres_folder():
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(path).resolve().parent for path in found if path), None)


def missing_services():
    programs = {"PostgreSQL": postgres_folder(), "Redis": shutil.which("redis-server")}
    return " and ".join(name for name, path in programs.items() if not path)


def new_secrets():
    return {name: secrets.token_urlsafe(48) for name in ["SECRET_KEY", "SPARRING_VAULT_KEY"]}


class Service:
    def start(self):
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.how
        )
        wait_until(self.answers)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()


class Postgres(Service):
    """`url` names an empty database. Beside it is TEMPLATE, a migrated one."""

    def __init__(self, folder):
        self.folder, port = Path(folder), free_port()
        # PostgreSQL refuses to run as root.
        self.how = {"cwd": folder} | ({"user": "nobody"} if os.geteuid() == 0 else {})
        self.command = [postgres_folder() / "postgres", "-D", "data", "-p", str(port)]
        self.command += ["-h", "127.0.0.1", "-k", "", "-F"]
        self.server_url = f"postgres://sparring@127.0.0.1:{port}"
        self.url = f"{self.server_url}/postgres"

    @classmethod
    def build_cluster(cls, folder):
        server = cls(folder)
        server.take_folder()
        options = [
            "-D",
            "data",
            "-U",
            "sparring",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
            "--locale=C.UTF-8",
        ]
        subprocess.run(
            [postgres_folder() / "initdb", *options], check=True, capture_output=True, **server.how
        )
        server.start()
        try:
            server.administer(f"CREATE DATABASE {TEMPLATE}")
            # The queue is never reached, but the settings ask for its address.
            addresses = {"DATABASE_URL": f"{server.server_url}/{TEMPLATE}", "REDIS_URL": Redis(folder).url}
            migrated.migrate(folder, **addresses, **new_secrets())
        finally:
            server.stop()

    def copy_cluster(self):
        cluster = migrated.kept(f"postgresql{postgres_folder().parent.name}", self.build_cluster)
        shutil.copytree(cluster / "data", self.folder / "data")
        self.take_folder()

    def take_folder(self):
        if "user" in self.how:
            subprocess.run(["chown", "-R", self.how["user"], self.folder], check=True)

    def migrate_if_empty(self):
        with psycopg.connect(self.url) as database:
            tables = database.execute("SELECT FROM pg_tables WHERE schemaname = 'public'").rowcount
        if not tables:
            self.administer("DROP DATABASE postgres", f"CREATE DATABASE postgres TEMPLATE {TEMPLATE}")

    def administer(self, *statements):
        with psycopg.connect(f"{self.server_url}/template1", autocommit=True) as database:
            for statement in statements:
                database.execute(statement)

    def answers(self):
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True


class Redis(Service):
    def __init__(self, folder):
        port = free_port()
        self.how = {"cwd": folder}
        self.command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
        self.url = f"redis://127.0.0.1:{port}/0"

    def answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.RedisError:
            return False


class Services:
    def __init__(self, folder):
        self.postgres, self.redis = Postgres(folder), Redis(folder)
        self.environment = {"DATABASE_URL": self.postgres.url, "REDIS_URL": self.redis.url} | new_secrets()


@contextmanager
def running_services():
    with tempfile.TemporaryDirectory(prefix="sparring-services-") as folder:
        services = Services(folder)
        services.postgres.copy_cluster()
        services.postgres.start()
        services.redis.start()
        try:
            yield services
        finally:
            services.redis.stop()
            services.postgres.stop()


if __name__ == "__main__":
    if missing := missing_services():
        sys.exit(f"Install {missing} first.")
    with running_services() as started:
        environment = os.environ | started.environment | {"SPARRING_TEST_TEMPLATE": TEMPLATE}
        status = subprocess.call(sys.argv[1:], env=environment)
    sys.exit(status)
