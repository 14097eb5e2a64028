"""What a command reads before it starts anything."""

import os
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue

from client import terminal
from client.failures import Failure
from common.text import NotText, decode

STANDARD_INPUT = "-"
PIPED_NAME = "input.txt"
PIPE_SECONDS = 3


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


def prompt_and_files(typed: str | None, paths: list[str], noun: str) -> tuple[str, list[Upload]]:
    if typed is None and sys.stdin.isatty():
        raise Failure(f"Give a {noun}, or pipe one in.")
    is_piped = typed in (None, STANDARD_INPUT)
    if is_piped + paths.count(STANDARD_INPUT) > 1:
        raise Failure(f"Standard input can be the {noun} or one file, but not more.")
    files = [read(path) for path in paths]
    try:
        text = decode(data).text if is_piped and (data := sys.stdin.buffer.read()) else typed
    except NotText:
        raise Failure("Standard input is not text. Give a document with --file.") from None
    if not text or text == STANDARD_INPUT or text.isspace():
        raise Failure(f"The {noun} is empty.")
    if not is_piped and STANDARD_INPUT not in paths and (data := _unannounced_input()).strip():
        terminal.tell(f"Sending standard input too, as {PIPED_NAME}.")
        files.append(Upload(PIPED_NAME, data))
    return text, files


def _unannounced_input() -> bytes:
    """CI and editors often leave a pipe open that nothing writes to, so it waits only briefly."""
    if sys.stdin is None or sys.stdin.isatty():
        return b""
    descriptor, arrived = sys.stdin.fileno(), SimpleQueue[bytes]()

    def read_first_byte() -> None:
        try:
            arrived.put(os.read(descriptor, 1))
        except OSError:  # As under nohup, which opens it for writing.
            arrived.put(b"")

    threading.Thread(target=read_first_byte, daemon=True).start()  # Windows cannot `select` on a pipe.
    try:
        first = arrived.get(timeout=PIPE_SECONDS)
    except Empty:
        terminal.tell(f"Standard input is not used: nothing came in {PIPE_SECONDS} s. --file - waits for it.")
        return b""
    return first and first + sys.stdin.buffer.read()


def read(path: str) -> Upload:
    if path == STANDARD_INPUT:
        return Upload(PIPED_NAME, sys.stdin.buffer.read())
    try:
        return Upload(Path(path).name.encode(errors="replace").decode(), Path(path).read_bytes())
    except OSError as error:
        raise Failure(f"Cannot read {path} ({error.strerror}).") from None
