"""The `sparring` command. It imports next to nothing until it knows what is asked, so that help is quick."""

import sys

from client import arguments
from common import usage

ASKS_FOR_HELP = {"-h", "--help"}


def main() -> None:
    command, *rest = sys.argv[1:] or ["--help"]
    if command in usage.HELP and ASKS_FOR_HELP.intersection(rest):
        usage.print_help(command)
        return
    if command not in (*arguments.COMMANDS, *ASKS_FOR_HELP):
        from config import cli

        cli.main()
        return
    options = arguments.parser().parse_args([command, *rest])
    try:
        from client import commands

        sys.exit(commands.run(options))
    except KeyboardInterrupt:  # Before `run` has put its own handler in place.
        sys.exit(130)
