import argparse
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

COMMANDS = ("compare", "fight", "eval", "mcp")

OPERATORS_COMMANDS = """\
to run a site:
    serve       migrate and serve the site
    worker      run a worker, for a site that is a service
    adduser     make an account
    backup      write a backup
    restore     restore one
    rotate_key  change the server's vault key
    help        list these and Django's own commands
"""
PIPED = "piped input goes with it as a file, or takes its place if it is left out"
WHERE = """\
With SPARRING_URL and SPARRING_TOKEN, it uses that site, and a model is
CONNECTION/MODEL. With neither, it starts a private site of its own, and a model
is VENDOR/MODEL, with the key in OPENAI_API_KEY, ANTHROPIC_API_KEY and so on, or
built-in/smollm2-360m. OPENAI_BASE_URL points openai at another endpoint.
"""


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="sparring",
        description="Put language models against each other.",
        epilog=OPERATORS_COMMANDS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND", title="to ask models")

    compare = _command(commands, "compare", "send one prompt to several models", budget="2")
    compare.add_argument("prompt", metavar="PROMPT", nargs="?", help=PIPED)
    _add_models(compare, "two to four times")
    _add_files(compare, "a document or an image to send too")
    _add_settings(compare)

    fight = _command(commands, "fight", "have models debate a question", budget="5")
    fight.add_argument("question", metavar="QUESTION", nargs="?", help=PIPED)
    _add_models(fight, "once for each fighter")
    _add_files(fight, "a document that the fighters may quote")
    fight.add_argument("--mode", help="duel, refereed, free-for-all, hot-seat, relay or tournament")
    fight.add_argument("--rounds", type=int, metavar="N", help="in a duel, a round is one speech")
    fight.add_argument(
        "--position", action="append", default=[], metavar="TEXT", help="what each fighter argues, in order"
    )
    fight.add_argument("--judge", action="append", default=[], metavar="MODEL", help="up to five times")
    fight.add_argument("--memo", action="store_true", help="end with a verdict and a one-page memo")

    _add_evaluation(_command(commands, "eval", "run a file of prompts, and fail a build", budget="2"))

    mcp = _command(commands, "mcp", "serve a coding assistant over standard input and output", budget="5")
    mcp.set_defaults(model=None, json=False)

    for each in commands.choices.values():
        _add_shared(each)
    return top


def _command(commands: Any, name: str, summary: str, *, budget: str) -> ArgumentParser:
    command = commands.add_parser(
        name,
        help=summary,
        description=f"{summary.capitalize()}.",
        epilog=WHERE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.set_defaults(budget=Decimal(budget))
    return command


def _add_models(command: ArgumentParser, how_often: str) -> None:
    command.add_argument("-m", "--model", action="append", required=True, help=how_often)
    command.add_argument("--json", action="store_true", help="print the export, and nothing else")


def _add_files(command: ArgumentParser, what: str) -> None:
    command.add_argument("--file", action="append", default=[], help=f"{what}; - waits for a slow pipe")


def _add_settings(command: ArgumentParser) -> None:
    command.add_argument("--system", metavar="TEXT", help="a system prompt")
    command.add_argument("--max-tokens", type=int, metavar="N", help="of each answer")


def _add_evaluation(command: ArgumentParser) -> None:
    command.epilog = f"It exits with 1 if a model falls short, and with 2 if it could not run.\n\n{WHERE}"
    command.add_argument("file", metavar="FILE", help="lines, CSV, Excel, JSON or YAML; - is standard input")
    _add_models(command, "one to eight times; the first is the baseline")
    command.add_argument("--judge", metavar="MODEL", help="for the prompts that have no right answer")
    command.add_argument("--rubric", metavar="TEXT", help="what makes an answer good, for the judge")
    command.add_argument("--repeats", type=int, metavar="N", help="times to ask each prompt")
    _add_settings(command)

    ci = command.add_argument_group("for CI")
    ci.add_argument(
        "--fail-under", type=_rate, metavar="RATE", help="the least accuracy or pass rate, as 0.8"
    )
    ci.add_argument("--against", metavar="RUN.json", help="fail on a regression from this earlier --json")
    ci.add_argument("--junit", type=Path, metavar="OUT.xml", help="write JUnit XML")
    ci.add_argument("--summary", type=Path, metavar="OUT.md", help="write the Markdown summary")

    reading = command.add_argument_group("if the file is not read as you meant")
    reading.add_argument("--format", choices=["lines", "paragraphs", "csv", "headerless", "jsonl", "yaml"])
    reading.add_argument(
        "--column",
        type=_role,
        action="append",
        default=[],
        metavar="NAME=ROLE",
        help="prompt, context, input, system, options, expected, reference, rubric, category or unused",
    )
    reading.add_argument("--template", metavar="TEXT", help="builds each prompt, as in 'Translate {{text}}'")
    reading.add_argument("--numbering", choices=["0", "1", "text"], help="what a number means as an answer")
    reading.add_argument("--match", help="contains, exact, strict, pattern, schema or judge")
    reading.add_argument("--check", help="for every answer: json, schema, pattern or exact")
    reading.add_argument("--check-text", metavar="TEXT", help="that check's schema, pattern or text")
    reading.add_argument("--skip-unreadable", action="store_true", help="leave out rows that cannot be read")
    reading.add_argument("--as-read", action="store_true", help="go on despite doubts about how it was read")


def _add_shared(command: ArgumentParser) -> None:
    command.add_argument(
        "--budget", type=_dollars, metavar="USD", help="the most that it spends in all (default: %(default)s)"
    )
    private = command.add_argument_group("without a site")
    private.add_argument(
        "--keep",
        type=_folder,
        metavar="DIR",
        help="keep the results, to open in a browser",
    )
    private.add_argument(
        "--price",
        type=_price,
        action="append",
        default=[],
        metavar="MODEL=IN,OUT",
        help="dollars for a million tokens, for a model whose price is unknown",
    )


def _folder(typed: str) -> Path:
    return Path(typed).expanduser().absolute()


def _dollars(typed: str) -> Decimal:
    try:
        amount = Decimal(typed.strip().removeprefix("$"))
        if amount.is_finite() and amount >= 0:
            return amount
    except InvalidOperation:
        pass
    raise ArgumentTypeError(f"{typed!r} is not an amount of dollars, such as 0.50")


def _price(typed: str) -> tuple[str, list[str]]:
    model, _, rates = typed.rpartition("=")
    if "/" not in model or rates.count(",") != 1:
        raise ArgumentTypeError(f"{typed!r} is not like openai/my-model=0.15,0.60")
    return model, [str(_dollars(rate)) for rate in rates.split(",")]


def _rate(typed: str) -> float:
    with suppress(ValueError):
        rate = float(typed.removesuffix("%")) / (100 if typed.endswith("%") else 1)
        if 0 <= rate <= 1:
            return rate
    raise ArgumentTypeError(f"{typed!r} is not a rate from 0 to 1, such as 0.8 or 80%")


def _role(typed: str) -> tuple[str, str]:
    name, _, role = typed.rpartition("=")
    if not name:
        raise ArgumentTypeError(f"{typed!r} is not like Body=context")
    return name, role
