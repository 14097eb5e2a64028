from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from common import usage
from config import backups, database


class Command(BaseCommand):
    help = usage.HELP["backup"]

    def add_arguments(self, parser: ArgumentParser) -> None:
        usage.add_arguments("backup", parser)

    @database.errors_in_one_line()
    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if backups.USERS not in connection.introspection.table_names():
            raise CommandError("This database is empty. Use the environment that `serve` runs with.")
        try:
            if file.exists():
                raise CommandError(f"{file} already exists. Choose another name.")
            with backups.replacing(file) as draft:
                backups.engine().dump(draft)
        except OSError as error:
            raise CommandError(f"Cannot write {file} ({error.strerror}).") from None
        self.stdout.write(f"Saved {file}.")
        self.stdout.write(
            f"Its API keys open only with the server key, {settings.VAULT_KEY_FILE or 'SPARRING_VAULT_KEY'}. "
            "Keep a copy of that in another place."
        )
