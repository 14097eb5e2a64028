"""What the operator's commands do and take. This imports no Django, so `--help` is quick."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

HELP = {
    "serve": "Migrate and serve the site. Without DATABASE_URL and REDIS_URL, also run the worker.",
    "worker": "Run fights, comparisons and chat answers. Needs DATABASE_URL and REDIS_URL.",
    "adduser": "Make an ordinary account with a random password, even while sign-up is closed.",
    "backup": "Write the whole database to a new file. The site can go on running.",
    "restore": "Make the database what it was when a backup was taken. Stop the site first.",
    "rotate_key": (
        "Move every vault and pooled key from SPARRING_OLD_VAULT_KEY to SPARRING_VAULT_KEY. "
        "With neither set, replace the key in the data folder. Stop the site first."
    ),
}
ARGUMENTS: dict[str, dict[str, dict[str, Any]]] = {
    "serve": {
        "--host": {
            "default": "127.0.0.1",
            "help": "address to listen on; beyond loopback, set ALLOWED_HOSTS (default: %(default)s)",
        },
        "--port": {"type": int, "default": 8000, "help": "port to listen on (default: %(default)s)"},
    },
    "adduser": {"username": {}},
    "backup": {"file": {"type": Path}},
    "restore": {
        "file": {"type": Path},
        "--replace": {"action": "store_true", "help": "discard what the database holds now"},
    },
}


def add_arguments(command: str, parser: ArgumentParser) -> None:
    for name, options in ARGUMENTS.get(command, {}).items():
        parser.add_argument(name, **options)


def print_help(command: str) -> None:
    parser = ArgumentParser(prog=f"sparring {command}", description=HELP[command])
    add_arguments(command, parser)
    parser.print_help()
