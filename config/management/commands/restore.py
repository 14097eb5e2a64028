from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, connection

from accounts.models import User
from common import usage
from config import backups, database
from streams import commands
from streams.drivers import Outcome
from streams.engine import endings
from streams.models import Run
from streams.reasons import Reason
from vault import rotation

RESTORED = Outcome(
    Reason.RESTORED, "The site was restored from a backup made while this ran.", resumable=True
)


class Command(BaseCommand):
    help = usage.HELP["restore"]
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        usage.add_arguments("restore", parser)

    @database.errors_in_one_line()
    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        engine = backups.engine()
        try:
            with file.open("rb") as opened:
                if opened.read(len(engine.signature)) != engine.signature:
                    raise CommandError(f"{file} is not a backup of a site on {engine.name}.")
            database.claim()
            if not replace and holds_data():
                raise CommandError("The database is not empty. Add --replace to discard what it holds.")
            engine.load(file)
        except OSError as error:
            raise CommandError(f"Cannot restore {file} ({error.strerror}). Nothing was changed.") from None
        database.migrate()
        rotation.lock_all()
        # They may have run to their end, and been paid for, since the backup.
        for run in Run.objects.live():
            with commands.locked(run):
                endings.halt(run, RESTORED)
        self.stdout.write(f"Restored {file}. Vaults are locked, and fights that were running are paused.")
        if sealed_otherwise := rotation.count_unopened(settings.VAULT_KEY):
            self.stderr.write(
                f"This server key does not open {sealed_otherwise} of the vaults. Set SPARRING_OLD_VAULT_KEY "
                "to the key in use when the backup was taken, and run `sparring rotate_key`."
            )


def holds_data() -> bool:
    try:
        return bool(connection.introspection.table_names()) and User.objects.exists()
    except DatabaseError:
        return True  # It is damaged, or is another program's.
