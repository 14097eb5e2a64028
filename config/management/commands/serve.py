import os
import socket
from argparse import ArgumentParser
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db.models.signals import pre_migrate

from common import usage
from config import database, processes, startup
from config.sqlite import base as sqlite
from streams.engine import pulse, worker


class Command(BaseCommand):
    help = usage.HELP["serve"]
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        usage.add_arguments("serve", parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        processes.set_limits()
        startup.require_loopback_if_personal(host)
        check_address(host, port)
        startup.require_forgetful_redis()
        if not settings.SERVICE:
            database.claim()  # A second process would share neither the open vaults nor the live frames.
        pre_migrate.connect(self.explain_wait, sender=apps.get_app_config("accounts"))
        database.migrate()
        from config import reactor, server

        if settings.SERVICE:
            pulse.start()
        else:
            sqlite.keep_connections()
            pulse.forget()
            worker.use_loop(reactor.loop)
            processes.start_worker()

        processes.settle_in()
        started = server.run(host, port, on_ready=lambda bound: self.announce(host, bound))
        processes.hand_over_and_exit(0 if started else 1)

    def explain_wait(self, plan: list[Any], **signal: Any) -> None:
        if plan:
            self.stdout.write("Setting up the database. This happens once, and takes a moment.")
            self.stdout.flush()

    def announce(self, host: str, port: int) -> None:
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        self.stdout.write(f"Sparring is at http://{shown}:{port}/ (Ctrl-C stops it)")
        if not settings.PERSONAL and not settings.HTTPS:
            self.stderr.write(
                "Without a TLS proxy and SPARRING_HTTPS, passwords and keys travel unencrypted."
            )
        self.stdout.flush()


def check_address(host: str, port: int) -> None:
    if not 0 < port < 65536:
        raise CommandError("The port must be between 1 and 65535.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise CommandError(
            f"Cannot listen on {host}:{port} ({cause}). Try another --port or --host."
        ) from None
