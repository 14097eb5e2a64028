import os
import pty
import re
import select
import shlex
import subprocess
import sys
from contextlib import contextmanager

from config.private.vendors import KEY_VARIABLES
from tests.fights.memos.support import playing
from tests.support.provider import Says
from tests.support.site import ROOT, clean_environment
from tests.support.waiting import wait_until

SPARRING = [sys.executable, str(ROOT / "manage.py")]
SIDES = ["--position", "Tea", "--position", "Coffee"]
QUEUE = "The queue holds at most 40 jobs. No job was lost in the test."
SUMS = "question,answer\n" + "".join(f"What is {number} and 1?,{number + 1}\n" for number in range(8))


class Shell:
    """Runs `sparring` in a folder of its own, with none of the developer's keys or addresses."""

    def __init__(self, folder, program=SPARRING, **variables):
        self.folder, self.program, self.temporary = folder, program, folder / "tmp"
        self.temporary.mkdir(exist_ok=True)
        inherited = {
            name: value
            for name, value in clean_environment().items()
            if name not in KEY_VARIABLES and not name.endswith(("_BASE_URL", "_ENDPOINT"))
        }
        self.environment = inherited | {"TMPDIR": str(self.temporary), "TERM": "xterm"} | variables

    def run(self, *arguments, piped="", **variables):
        return self._run([*self.program, *arguments], piped, variables)

    def _run(self, command, piped, variables):
        return subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment | variables,
            input=piped,
            capture_output=True,
            encoding="utf-8",
        )

    def run_script(self, script, **variables):
        """`uvx --from SOURCE sparring` stands for this shell's program too."""
        functions = f'sparring() {{ {shlex.join(map(str, self.program))} "$@"; }}; uvx() {{ shift 2; "$@"; }}'
        return self._run(["bash", "-c", f"{functions}\n{script}"], "", variables)

    @contextmanager
    def in_a_terminal(self, *arguments):
        ours, its = pty.openpty()
        command = [*self.program, *arguments]
        options = {"stdin": its, "stdout": its, "stderr": its, "start_new_session": True}
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, **options) as process:
            try:
                yield Screen(process, ours)
            finally:
                process.kill()
                os.close(its)
                os.close(ours)


class Screen:
    def __init__(self, process, descriptor):
        self.process, self.descriptor, self.received = process, descriptor, b""

    @property
    def text(self):
        while select.select([self.descriptor], [], [], 0)[0]:
            self.received += os.read(self.descriptor, 65536)
        return self.received.decode(errors="replace")

    def wait_for(self, words):
        wait_until(lambda: words in self.text or self.process.poll() is not None, seconds=170)
        assert words in self.text, self.text


def adding(request):
    """Answers the questions in SUMS."""
    return Says(str(int(re.search(r"What is (\d+)", request.text)[1]) + 1))


def arguing(provider):
    """A fight on tea and coffee that ends in a memo, and an answer to anything else."""
    plain = provider.default
    playing(provider)
    debate = provider.default

    def respond(request):
        return debate(request) if "Tea" in request.text or "Coffee" in request.text else plain(request)

    provider.default = respond


def assistant_of(shell, *options):
    from mcp import Client, StdioServerParameters  # Here, so that only its tests pay for importing it.

    command, *arguments = map(str, [*shell.program, "mcp", *options])
    return Client(
        StdioServerParameters(command=command, args=arguments, env=shell.environment, cwd=shell.folder)
    )
