"""Starts the site that a command uses when it was given none. `config.private` is its other end."""

import asyncio
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from client import terminal
from client.failures import Failure

ENDING_SECONDS = 30


@asynccontextmanager
async def running(
    models: list[str] | None, prices: dict[str, list[str]], keep: Path | None
) -> AsyncIterator[tuple[str, str]]:
    """Gives its address and a token. It ends when its standard input closes, as it does if we are killed."""
    folder = keep if keep else Path(tempfile.mkdtemp(prefix="sparring-"))
    order = {"folder": str(folder), "keeps": bool(keep), "models": models, "prices": prices}
    process, greeting = _spawn(order), {}
    try:
        greeting = await _greeting(process)
        for warning in greeting["warnings"]:
            terminal.tell(warning)
        yield greeting["url"], greeting["token"]
    finally:
        _end(process)
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)  # In case it was the one that was killed.
        elif greeting:
            terminal.tell(
                f"To see the results, run `SPARRING_DATA_DIR={shlex.quote(str(folder))} sparring serve`, "
                f"and sign in as {greeting['sign_in_file']} says."
            )


def _spawn(order: dict[str, Any]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        # Without -P, a folder called `config` in the user's own project would be taken for ours.
        [sys.executable, "-P", "-m", "config.private", json.dumps(order)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
        # A signal to our whole group must leave it alive, to clear up.
        start_new_session=True,
    )


async def _greeting(process: "subprocess.Popen[bytes]") -> dict[str, Any]:
    assert process.stdout
    reading, progress = asyncio.ensure_future(asyncio.to_thread(process.stdout.readline)), terminal.Progress()
    while not reading.done():
        progress.show("Starting a private site")
        await asyncio.wait([reading], timeout=0.5)
    greeting = json.loads(reading.result() or b'{"refusal": "The private site did not start."}')
    if "refusal" in greeting:
        raise Failure(greeting["refusal"])
    return greeting


def _end(process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin
    process.stdin.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(ENDING_SECONDS)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # A built-in model, if the site did not end by itself.
    process.kill()
    process.wait()
