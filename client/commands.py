"""Runs a command, and turns how it ended into an exit status."""

import asyncio
import os
import signal
import sys
import traceback
from argparse import Namespace
from collections.abc import Coroutine
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from client import terminal
from client.failures import COULD_NOT_RUN, Failure

MODULES = {"compare": "compare", "fight": "fight", "eval": "evaluation.command", "mcp": "assistant"}
SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def run(options: Namespace) -> int:
    terminal.prepare()
    try:
        command = _module(options.command)
        return asyncio.run(_until_a_signal(command.run(options, *command.read_inputs(options))))
    except Failure as failure:
        terminal.tell(f"sparring: {failure}")
    except BrokenPipeError:
        # As after `| head`. Python would report it again as it flushed.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception:
        # Python's own status would be 1, which tells CI that the models fell short.
        terminal.tell(traceback.format_exc())
    return COULD_NOT_RUN


def _module(command: str) -> ModuleType:
    if command == "mcp" and not find_spec("mcp"):
        raise Failure("This needs the extra “mcp”. Install Sparring as sparring[mcp].")
    return import_module(f"client.{MODULES[command]}")


async def _until_a_signal(work: Coroutine[Any, Any, int]) -> int:
    """A signal cancels the work, which then stops what it has started."""
    task = asyncio.create_task(work)
    received: list[int] = []

    def cancel(number: int, frame: object) -> None:
        received.append(number)
        task.get_loop().call_soon_threadsafe(task.cancel)

    for number in SIGNALS:
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, cancel)
    try:
        return await task
    except asyncio.CancelledError:
        return 128 + received[0]
