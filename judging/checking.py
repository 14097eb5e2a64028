"""Runs a check within a time limit.

A pattern can take years, and so can a schema, by its patterns or by its references. Neither can be
interrupted in a thread, so they run in a process of their own, which ends when an answer's time is up.
"""

import faulthandler
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import astuple
from pathlib import Path

from judging.checks import Check, Result

SECONDS_AN_ANSWER = 2.0
SECONDS_A_PROCESS = 5.0  # Of processor time. It begins no answer after that, which counts as an overrun.
MOST_OVERRUNS = 2  # In one call. The answers after them are not tried.
INHERITED = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")
TOO_SLOW = Result(None, "The check took too long. Make its pattern or schema simpler.")
UNUSABLE = Result(None, "The schema cannot be applied to this answer.")


def results_of(check: Check, answers: Iterable[str]) -> dict[str, Result]:
    """For a check that has been validated. Pass many answers at once, since a call may start a process."""
    distinct = list(dict.fromkeys(answers))
    if not check.may_be_slow:
        return {answer: check.unbounded(answer) for answer in distinct}
    results: list[Result] = []
    for _ in range(MOST_OVERRUNS):
        if left := distinct[len(results) :]:
            results += [*_until_overrun(check, left), TOO_SLOW][: len(left)]
    return dict.fromkeys(distinct, TOO_SLOW) | dict(zip(distinct, results, strict=False))


def _until_overrun(check: Check, answers: list[str]) -> list[Result]:
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    process = subprocess.run(
        [sys.executable, "-P", "-m", "judging.checking"],
        input=json.dumps([astuple(check), answers, SECONDS_AN_ANSWER, SECONDS_A_PROCESS]).encode(),
        capture_output=True,
        env=environment | {"PYTHONPATH": str(Path(__file__).parents[1])},
    )
    return [Result(*json.loads(line)) for line in process.stdout.splitlines()]


def _serve() -> None:
    fields, answers, seconds, seconds_in_all = json.load(sys.stdin)
    check = Check(*fields)
    for answer in answers:
        # Its watchdog needs no turn of the interpreter, and works even if the parent has been killed.
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            result = check.unbounded(answer)
        except Exception:
            result = UNUSABLE
        print(json.dumps(astuple(result)), flush=True)
        if time.process_time() > seconds_in_all:
            break


if __name__ == "__main__":
    _serve()
