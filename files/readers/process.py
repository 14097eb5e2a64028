"""The process that `files.reading` starts. It takes an order and a file, and answers in lines of JSON."""

import json
import logging
import sys
import time

from common.refusals import Invalid
from files.readers import formats
from files.readers.sources import Source

PROGRESS_SECONDS = 0.25


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    _confine(order["seconds"], order["memory"])
    logging.disable()
    sys.setrecursionlimit(10_000)  # For a page whose tags are never closed.
    answers, sys.stdout = sys.stdout, sys.stderr  # In case a library prints.
    told_at = 0.0

    def tell(*message: object) -> None:
        print(json.dumps(message), file=answers, flush=True)

    def on_progress(done: int, total: int) -> None:
        nonlocal told_at
        if done == total or time.monotonic() > told_at + PROGRESS_SECONDS:
            told_at = time.monotonic()
            tell("progress", done, total)

    try:
        source = Source(order["name"], sys.stdin.buffer.read(), on_progress, as_cells=order["as_cells"])
        document = formats.read(source)
    except Invalid as refusal:
        tell("refusal", refusal.code, str(refusal))
    else:
        for part in document.parts:
            tell("part", part.place, part.text)
        tell("document", document.kind, document.unit, document.omissions)


def _confine(seconds: int, memory: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A dump would hold the user's file.
        resource.setrlimit(resource.RLIMIT_CPU, (seconds + 1, seconds + 1))  # Even if the site is killed.


if __name__ == "__main__":
    main()
