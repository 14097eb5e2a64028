"""All that the commands print goes through here, so that no model's text reaches a terminal as it came."""

import json
import os
import re
import shutil
import sys
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TextIO

CONTROL_CODES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
BOLD, DIM, PLAIN, CLEAR_LINE = "\x1b[1m", "\x1b[2m", "\x1b[0m", "\r\x1b[K"
LOG_SECONDS = 30

_has_status = False


@dataclass(frozen=True)
class Passage:
    """A reply, as far as it has got."""

    key: Hashable
    heading: str
    text: str
    has_ended: bool
    remarks: Sequence[str] = ()


class Transcript:
    """Prints replies one after another: in a terminal as they are written, and otherwise as they end."""

    def __init__(self) -> None:
        self.is_live = is_terminal(sys.stdout)
        self.ended: set[Hashable] = set()
        self.open: Passage | None = None  # As far as it is printed.

    def show(self, passages: Sequence[Passage]) -> None:
        while passage := self._next([each for each in passages if each.key not in self.ended]):
            self._go_on_with(passage)
            if not passage.has_ended:
                return
            write("\n" if passage.text.strip() else "")
            for remark in filter(None, passage.remarks):
                write(f"[{remark}]\n", DIM)
            write("\n")
            self.ended.add(passage.key)
            self.open = None

    def break_off(self) -> None:
        if self.open:
            write("\n")

    def _next(self, waiting: list[Passage]) -> Passage | None:
        if not self.is_live:
            return waiting[0] if waiting and waiting[0].has_ended else None
        # Whoever has begun comes first, so that a slow model does not leave the screen empty.
        begun = [each for each in waiting if each.text.strip() or each.has_ended]
        return next(
            (each for each in waiting if self.open and each.key == self.open.key), next(iter(begun), None)
        )

    def _go_on_with(self, passage: Passage) -> None:
        text = passage.text.strip()
        if self.open and self.open.key == passage.key and text.startswith(printed := self.open.text.strip()):
            write(text.removeprefix(printed))
        else:
            # A text can change at its end, when reasoning is told apart from the answer.
            self.break_off()
            write(f"## {' '.join(passage.heading.split())}\n\n", BOLD)
            write(text)
        self.open = passage


class Progress:
    """One line at the foot of a terminal. Elsewhere nothing, or a line now and then if it `logs`."""

    def __init__(self, *, logs: bool = False) -> None:
        self.began = self.logged_at = time.monotonic()
        self.logs = logs

    def show(self, words: str) -> None:
        global _has_status
        if is_terminal(sys.stderr):
            minutes, seconds = divmod(int(time.monotonic() - self.began), 60)
            line = " ".join(harmless(f"{minutes}:{seconds:02} {words}").split())
            sys.stderr.write(CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1])
            sys.stderr.flush()
            _has_status = True
        elif self.logs and time.monotonic() > self.logged_at + LOG_SECONDS:
            self.logged_at = time.monotonic()
            tell(words)


def prepare() -> None:
    """A file or a pipe gets UTF-8, and a terminal what it can show."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")  # type: ignore[union-attr]


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def harmless(text: str) -> str:
    return CONTROL_CODES.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r", ""))


def write(text: str, style: str = "") -> None:
    if text:
        _clear_status()
        is_styled = style and is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")
        sys.stdout.write(f"{style}{harmless(text)}{PLAIN}" if is_styled else harmless(text))
        sys.stdout.flush()


def write_json(export: dict[str, Any]) -> None:
    """JSON escapes only some of the control codes by itself."""
    text = json.dumps(export, ensure_ascii=False, indent=1)
    write(CONTROL_CODES.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n")


def tell(line: str) -> None:
    """For the person, and not part of the result."""
    _clear_status()
    print(harmless(line), file=sys.stderr, flush=True)


def dollars(amount: str | Decimal | None) -> str:
    if amount is None:
        return "an unknown amount"
    exact = Decimal(amount)
    return f"${exact:,.2f}" if exact >= Decimal("0.1") or not exact else f"${exact:.{1 - exact.adjusted()}f}"


def _clear_status() -> None:
    global _has_status
    if _has_status:
        sys.stderr.write(CLEAR_LINE)
        sys.stderr.flush()
        _has_status = False
