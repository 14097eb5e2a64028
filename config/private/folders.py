"""The private site's data folder."""

import shutil
from contextlib import suppress
from pathlib import Path

from django.core.management import CommandError

SIGN_IN_FILE = "sign-in.txt"  # It also marks a folder as one that `--keep` made.


def take(folder: Path) -> None:
    """For `--keep`. It must never be another site's folder, whose account it would change."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / SIGN_IN_FILE).exists() and any(folder.iterdir()):
            raise CommandError(f"{folder} holds other files. Give --keep a new folder, or one that it made.")
        folder.chmod(0o700)
        (folder / SIGN_IN_FILE).touch(mode=0o600)
    except OSError as error:
        raise CommandError(f"Cannot keep the results in {folder} ({error.strerror}).") from None


def remove(folder: Path) -> None:
    """Other threads may still be adding files to it, so it is first moved out of their reach."""
    aside = folder.with_name(f"{folder.name}-ended")
    with suppress(OSError):
        folder.rename(aside)
    for each in (aside, folder):
        shutil.rmtree(each, ignore_errors=True)
