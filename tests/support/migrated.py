"""Migrated databases to copy, because migrating takes seconds. They are kept until a migration changes."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

ROOT = Path(__file__).resolve().parents[2]
KEPT = ROOT / ".pytest_cache" / "migrated" / f"django-{version('django')}"


def fingerprint():
    sources = sorted([*ROOT.glob("*/migrations/*.py"), Path(__file__).with_name("services.py")])
    parts = [
        version("django"),
        version("django-allauth"),
        *(path.name + path.read_text() for path in sources),
    ]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def kept(name, build):
    """The folder that `build(folder)` filled, now or in an earlier run."""
    folder = KEPT / f"{name}-{fingerprint()}"
    KEPT.mkdir(parents=True, exist_ok=True)
    with FileLock(KEPT / f"{name}.lock"):
        if not folder.exists():
            for outdated in KEPT.glob(f"{name}-*"):
                shutil.rmtree(outdated)
            with tempfile.TemporaryDirectory(prefix="sparring-migrated-") as scratch:
                build(scratch)
                shutil.copytree(scratch, KEPT / f"{name}-unfinished").rename(folder)
    return folder


def migrate(folder, **variables):
    laptop = {"DATABASE_URL": "", "REDIS_URL": "", "SPARRING_DATA_DIR": folder}
    environment = os.environ | laptop | {"DJANGO_SETTINGS_MODULE": "config.settings"} | variables
    command = [sys.executable, "manage.py", "migrate", "--skip-checks", "--verbosity=0"]
    subprocess.run(command, cwd=ROOT, env=environment, check=True)


def copy_sqlite(target):
    shutil.copy(kept("sqlite", migrate) / "sparring.sqlite3", target)
