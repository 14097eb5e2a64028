"""Reads any file, within limits that hold.

Parsing can take unbounded time and memory, and in a thread it would slow every stream of its process. So
all but a short text is read by a process of its own, which is killed when its time is up.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import UUID
from weakref import WeakValueDictionary

from common.refusals import Invalid
from files import limits
from files.documents import Document, Part
from files.readers import faults, formats
from files.readers.sources import Progress, Source, unwatched

SHORT_TEXT = limits.MEGABYTE // 2
# A reader parses strangers' files, so it gets none of the site's secrets.
INHERITED = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")

_readers = threading.BoundedSemaphore(limits.READERS_AT_ONCE)
_shares: WeakValueDictionary[UUID | None, threading.Semaphore] = WeakValueDictionary()


def read(
    name: str, data: bytes, on_progress: Progress | None = None, owner_id: UUID | None = None
) -> Document:
    """Blocks until it is done. Raises `Invalid` with the cause and what to do, but not the file's name."""
    faults.check_size(len(data))
    source = Source(name, data, on_progress or unwatched)
    if is_quick(name, data):
        return formats.read(source)
    with _free_reader(owner_id):
        return _read_apart(source)


def read_cells(name: str, data: bytes, owner_id: UUID | None = None) -> Document:
    """A workbook. Each part is a sheet that has cells, and its text is JSON: a list of rows of texts."""
    faults.check_size(len(data))
    with _free_reader(owner_id):
        return _read_apart(Source(name, data, as_cells=True))


def is_quick(name: str, data: bytes) -> bool:
    """Whether it is read at once, without a process."""
    return len(data) <= SHORT_TEXT and formats.is_plain(Source(name, data))


@contextmanager
def _free_reader(owner_id: UUID | None) -> Iterator[None]:
    """Nobody gets them all, since each file may take minutes."""
    with _shares.setdefault(owner_id, threading.Semaphore(limits.READERS_AT_ONCE - 1)), _readers:
        yield


def _read_apart(source: Source) -> Document:
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    environment["PYTHONPATH"] = str(Path(__file__).parents[1])
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "files.readers.process"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment,
    ) as process:
        deadline = time.monotonic() + limits.MAX_SECONDS
        timer = threading.Timer(limits.MAX_SECONDS, process.kill)
        timer.start()
        try:
            document = _exchange(process, source)
        finally:
            timer.cancel()
            process.kill()
    if document:
        return document
    raise faults.too_slow() if time.monotonic() >= deadline else faults.crashed()


def _exchange(process: "subprocess.Popen[bytes]", source: Source) -> Document | None:
    """None if the process ended without an answer."""
    assert process.stdin
    assert process.stdout
    order = {"name": source.name, "seconds": limits.MAX_SECONDS, "memory": limits.MAX_MEMORY}
    order["as_cells"] = source.as_cells
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(json.dumps(order).encode() + b"\n")
        process.stdin.write(source.data)
    parts = []
    for line in process.stdout:
        message: list[Any] = json.loads(line) if line.endswith(b"\n") else []
        match message:
            case ["progress", done, total]:
                source.on_progress(done, total)
            case ["part", place, text]:
                parts.append(Part(place, text))
            case ["document", kind, unit, omissions]:
                return Document(kind, tuple(parts), unit, tuple(omissions))
            case ["refusal", code, sentence]:
                raise Invalid(code, sentence)
    return None
