"""What a command reads before it starts anything."""

import sys
from dataclasses import dataclass
from pathlib import Path

from client.failures import Failure
from common.text import NotText, decode

STANDARD_INPUT = "-"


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
    return text, files


def read(path: str) -> Upload:
    if path == STANDARD_INPUT:
        return Upload("input.txt", sys.stdin.buffer.read())
    try:
        return Upload(Path(path).name.encode(errors="replace").decode(), Path(path).read_bytes())
    except OSError as error:
        raise Failure(f"Cannot read {path} ({error.strerror}).") from None
