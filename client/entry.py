"""The `sparring` command. It imports next to nothing until it knows what is asked, so that help is quick."""

import sys

from client import arguments


def main() -> None:
    if sys.argv[1:] and sys.argv[1] not in (*arguments.COMMANDS, "-h", "--help"):
        from config import cli

        cli.main()
        return
    options = arguments.parser().parse_args(sys.argv[1:] or ["--help"])
    try:
        from client import commands

        sys.exit(commands.run(options))
    except KeyboardInterrupt:  # Before `run` has put its own handler in place.
        sys.exit(130)
