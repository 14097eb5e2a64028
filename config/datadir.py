"""The folder that holds a laptop's database and secrets. Nothing is written before `prepare`."""

import os
import secrets
import tempfile
from functools import cache
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

DATABASE = "sparring.sqlite3"


@cache
def prepare() -> None:
    """Make what a first run lacks, and save the secrets that the settings had to make up."""
    folder = settings.DATA_DIR
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            pass
        # SQLite would let everyone read a file of its own making. Its journals take this one's mode.
        if not (folder / DATABASE).exists():
            (folder / DATABASE).touch(mode=0o600)
        for name, path in settings.UNSAVED_SECRETS.items():
            # Of two processes that start together, the second takes the first one's.
            with FileLock(folder / "secrets.lock", mode=0o600):
                setattr(settings, name, stored_secret(path, getattr(settings, name)))
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot write to the data folder {folder} ({error.strerror}). Set SPARRING_DATA_DIR to another."
        ) from None


def new_secret() -> str:
    return secrets.token_urlsafe(48)


def read_secret(path: Path) -> str | None:
    try:
        return path.read_text().strip() if os.access(path, os.F_OK) else None
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot read {path} ({error.strerror}).") from None


def stored_secret(path: Path, new: str) -> str:
    """The secret in the file. If there is no file, `new` is saved there."""
    if stored := read_secret(path):
        return stored
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with os.fdopen(descriptor, "w") as file:
        file.write(new)
        file.flush()
        os.fsync(descriptor)
    return new
