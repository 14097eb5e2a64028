"""What the speed benchmarks share."""

import asyncio
import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import psutil
from websockets.asyncio.client import connect

from bench.provider import STAMP, age_ms, now_ms
from tests.support.certificates import self_signed
from tests.support.services import running_services
from tests.support.site import ROOT, Site, clean_environment

QUIET_MS = 1500  # By then the results have been saved and shown.


@dataclass
class Tally:
    """The tokens that one reader saw."""

    asked_at: int = 0
    first_at: int = 0
    last_at: int = 0
    heard_at: int = 0  # Of anything, such as a change of state.
    size: int = 0
    delays: dict[str, int] = field(default_factory=dict)

    def read(self, text, now=None):
        self.heard_at = now = now or now_ms()
        self.size += len(text.encode())
        for stamp in STAMP.findall(text):
            if stamp not in self.delays:
                self.delays[stamp] = age_ms(stamp, now)
                self.first_at, self.last_at = self.first_at or now, now


def percentile(values, fraction):
    ordered = sorted(values)
    return ordered[min(int(len(ordered) * fraction), len(ordered) - 1)]


def delay_p99(tallies):
    return percentile([delay for tally in tallies for delay in tally.delays.values()], 0.99)


@contextmanager
def stand_in():
    """At `url`, and at `far_url` over TLS and 40 ms away."""
    with tempfile.TemporaryDirectory() as folder:
        certificate = self_signed(Path(folder) / "own.pem", "localhost")
        command = [sys.executable, "-m", "bench.provider", certificate]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                port, far_port = process.stdout.readline().split()
                yield SimpleNamespace(
                    url=f"http://127.0.0.1:{port}/v1",
                    far_url=f"https://localhost:{far_port}/v1",
                    certificate=certificate,
                )
            finally:
                process.kill()


@contextmanager
def checked_out(commit):
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        subprocess.run(["uv", "sync", "--quiet", "--no-dev"], cwd=folder, env=clean_environment(), check=True)
        yield Path(folder)


@contextmanager
def running_site(set_up, provider, code=ROOT):
    with (
        tempfile.TemporaryDirectory() as folder,
        running_services() if set_up == "service" else nullcontext() as services,
    ):
        site = Site(Path(folder), services, first_start=code != ROOT, SPARRING_CA_BUNDLE=provider.certificate)
        if code != ROOT:
            site.cwd, site.program = code, [code / ".venv" / "bin" / "python", "manage.py"]
        site.environment["DJANGO_SETTINGS_MODULE"] = "config.settings"
        with site:
            yield site


def cpu_ms(site):
    """The CPU time so far of each of the site's processes, its database and Redis included."""
    processes = {"web": site.web}
    if site.services:
        services = site.services
        processes |= {
            "worker": site.worker,
            "postgres": services.postgres.process,
            "redis": services.redis.process,
        }
    totals = dict.fromkeys(processes, 0)
    for name, process in processes.items():
        parent = psutil.Process(process.pid)
        for each in [parent, *parent.children()]:
            with suppress(psutil.NoSuchProcess):
                totals[name] += 1000 * sum(each.cpu_times()[:4])
    return totals


def cpu_since(site, before):
    return {name: total - before[name] for name, total in cpu_ms(site).items()}


async def open_socket(user, address):
    cookies = "; ".join(f"{name}={value}" for name, value in user.http.cookies.items())
    url = f"ws{user.url.removeprefix('http')}/ws{address}"
    socket = await connect(
        url, additional_headers={"Cookie": cookies}, proxy=None, max_size=None, open_timeout=60
    )
    await socket.recv()
    return socket


async def watch(socket, tally):
    """Read and acknowledge as a browser does, until cancelled."""
    acknowledged_at = now_ms()
    async with socket:
        async for message in socket:
            tally.read(message)
            if now_ms() - acknowledged_at > 1000:
                acknowledged_at = now_ms()
                await socket.send(json.dumps({"ack": int(message[4 : message.index("-->")])}))


async def until_seen(tallies, tokens, seconds=300):
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while any(len(tally.delays) < tokens for tally in tallies):  # noqa: ASYNC110
                await asyncio.sleep(0.1)
    while now_ms() - max(tally.heard_at for tally in tallies) < QUIET_MS:  # noqa: ASYNC110
        await asyncio.sleep(0.1)


async def cancel(tasks):
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


def report(name, value, target="", met=None):
    verdict = {None: "", True: "met", False: "MISSED"}[met]
    print(f"  {name:<44}{value!s:<34}{target:<16}{verdict}", flush=True)
