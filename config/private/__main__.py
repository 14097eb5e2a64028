"""It answers its order with one line of JSON, and lasts until its standard input closes."""

import json
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError

from config.private import folders, vendors

# The user's own project, or a site that they run, may have set these.
NOT_OURS = ("SPARRING_", "DATABASE_URL", "REDIS_URL", "SECRET_KEY", "ALLOWED_HOSTS", "CSRF_", "EMAIL_URL")
PASSED_ON = ("SPARRING_PROXY", "SPARRING_CA_BUNDLE", "SPARRING_TIME_ZONE")


class PrivateSite:
    def __init__(self, folder: str, keeps: bool, models: list[str] | None, prices: dict[str, Any]) -> None:
        self.folder, self.keeps, self.models, self.prices = Path(folder), keeps, models, prices
        self.put_away: Callable[[], None] | None = None
        self.ending = threading.Lock()

    def run(self) -> None:
        wanted = vendors.connections(self.models, list(self.prices), os.environ)
        if self.keeps:
            folders.take(self.folder)
        self._set_environment()
        django.setup()
        logging.disable(logging.WARNING)  # Its standard error is the user's terminal.

        from config import database, processes, server
        from config.private import tables
        from config.private.account import Account
        from streams.engine import pulse

        processes.set_limits()
        database.claim()
        tables.prepare()
        account = Account(self.folder)
        self.put_away = account.put_away
        greeting = account.set_up(wanted, self.prices)
        pulse.forget()
        processes.start_worker()
        processes.settle_in()
        server.run("127.0.0.1", 0, lambda port: _say(url=f"http://127.0.0.1:{port}", **greeting))

    def end_with_input(self) -> None:
        while os.read(sys.stdin.fileno(), 1024):
            pass
        self.end()

    def end(self) -> NoReturn:
        self.ending.acquire()
        try:
            if self.keeps and self.put_away:
                self.put_away()
        finally:
            if not self.keeps:
                logging.disable()  # The other threads are about to lose their database.
                folders.remove(self.folder)
            if sys.platform != "win32" and os.getpgrp() == os.getpid():
                os.killpg(0, signal.SIGKILL)  # With any built-in model or file reader.
            os._exit(0)

    def _set_environment(self) -> None:
        for name in list(os.environ):
            # A built-in model's process inherits the rest, and has no use for a key.
            if (name.startswith(NOT_OURS) and name not in PASSED_ON) or name in vendors.KEY_VARIABLES:
                del os.environ[name]
        os.environ.update(
            DJANGO_SETTINGS_MODULE="config.settings",
            SPARRING_DATA_DIR=str(self.folder),
            SPARRING_SIGN_UP="false",
            TMPDIR=str(self.folder),
        )


def _say(**greeting: Any) -> None:
    with suppress(BrokenPipeError):
        print(json.dumps(greeting), flush=True)


def main() -> None:
    site = PrivateSite(**json.loads(sys.argv[1]))
    threading.Thread(target=site.end_with_input, name="input", daemon=True).start()
    try:
        site.run()
    except (CommandError, ImproperlyConfigured) as error:
        _say(refusal=str(error))
    except Exception:
        logging.exception("The private site failed")
    site.end()


if __name__ == "__main__":
    main()
