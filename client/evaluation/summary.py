"""The Markdown summary, which also reads well as plain text."""

import re

from client import terminal
from client.evaluation.gates import PASSED, Check, exit_status, lost_by, percent
from client.failures import COULD_NOT_RUN, FELL_SHORT
from client.site import Export

UNFINISHED = "## The evaluation did not finish\n\nSee the job's log.\n"
OUTCOMES = {PASSED: "Passed", FELL_SHORT: "Failed", COULD_NOT_RUN: "Could not tell"}
RATES = {"accuracy": "Accuracy", "pass_rate": "Pass rate", "win_rate": "Win rate"}
MARKUP = re.compile(r"[\\`*_\[\]<>|~&]")


def markdown(export: Export, checks: list[Check], url: str | None) -> str:
    outcome = f"{OUTCOMES[exit_status(checks)]}: " if checks else ""
    cost = terminal.dollars(export["cost_usd"])
    blocks = [
        f"## {outcome}{_plain(export['title'])}",
        "\n".join(
            f"- **{OUTCOMES[each.status]}.** {_plain(each.entry)}: {_plain(each.sentence)}" for each in checks
        ),
        _plain(export["headline"] or ""),
        _plain(export["conclusion"] or ""),
        _table(export),
        f"{export['prompts']:,} prompts, for {cost}. Brackets hold 95% intervals.",
        f"[The whole report]({url})" if url else "",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(export: Export) -> str:
    entries = export["entries"]
    rates = [key for key in RATES if any(entry[key] is not None for entry in entries)]
    rows = [["Model", *(RATES[key] for key in rates), "Lost answers", "Cost"]]
    for entry in entries:
        figures = [f"{lost_by(export, entry):,}", terminal.dollars(entry["cost_usd"])]
        rows.append([_plain(entry["name"]), *(_rate(entry, key) for key in rates), *figures])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _rate(entry: Export, key: str) -> str:
    if entry[key] is None:
        return ""
    low, high = (entry[end if key == "win_rate" else f"{key}_{end}"] for end in ("low", "high"))
    return f"{percent(entry[key])} ({100 * low:.0f} to {100 * high:.0f})"


def _plain(text: str) -> str:
    """On one line, and with no markup."""
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
