import os
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import transaction
from django.utils import timezone

from common import usage
from config import backups, database, datadir
from providers.connections.pooled_keys import reseal_pooled_keys
from vault import rotation


class Command(BaseCommand):
    help = usage.HELP["rotate_key"]

    @database.errors_in_one_line()
    def handle(self, *args: Any, **options: Any) -> None:
        old_key = os.environ.get("SPARRING_OLD_VAULT_KEY", "")
        if old_key == settings.VAULT_KEY or not (old_key or settings.VAULT_KEY_FILE):
            raise CommandError("Set SPARRING_OLD_VAULT_KEY to the old key and SPARRING_VAULT_KEY to the new.")
        database.claim()
        database.migrate()
        if old_key:
            self.move(old_key, settings.VAULT_KEY)
        elif settings.VAULT_KEY_FILE:
            self.replace_stored_key(settings.VAULT_KEY_FILE)

    def replace_stored_key(self, path: Path) -> None:
        # Both keys are on disk before anything is resealed. After a crash, running this again finishes it.
        pending = path.with_suffix(".new")
        new_key = datadir.stored_secret(pending, datadir.new_secret())
        retired = path.with_suffix(f".until-{timezone.now():%Y%m%d-%H%M%S-%f}")
        with backups.replacing(retired) as draft:
            draft.write_text(settings.VAULT_KEY)
        self.move(settings.VAULT_KEY, new_key)
        pending.replace(path)
        self.stdout.write(f"The new key is {path}. Earlier backups need the old one, now {retired}.")

    @transaction.atomic
    def move(self, old_key: str, new_key: str) -> None:
        vaults, pooled = rotation.reseal_vaults(old_key, new_key), reseal_pooled_keys(old_key, new_key)
        left = rotation.count_unopened(new_key)
        if left and not vaults and not pooled:
            raise CommandError(f"Neither key opens {left} of the vaults. Nothing was changed.")
        rotation.lock_all()
        self.stdout.write(f"Moved to the new key: vaults {vaults}, pooled keys {pooled}. Vaults are locked.")
        if left:
            self.stderr.write(f"Neither key opens {left} of the vaults, which were left as they were.")
