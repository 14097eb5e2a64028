"""Starting, idling, stopping and recovering."""

import asyncio
import signal
import time

import psutil

from bench.browser import signed_in_page
from bench.load import model_ids
from bench.measuring import open_socket, report
from bench.scale import draft_fight
from tests.support.waiting import wait_until


def seconds_until(condition):
    began = time.monotonic()
    wait_until(condition)
    return time.monotonic() - began


def megabytes(process):
    return psutil.Process(process.pid).memory_info().rss / 1e6


async def start_and_idle(site, provider):
    user, fight = draft_fight(site, provider, 1, 5000, 50)
    user.post(f"{fight}start/")
    wait_until(lambda: any(turn["text"] for turn in user.export(fight)["turns"]))
    site.web.send_signal(signal.SIGINT)
    seconds = seconds_until(lambda: site.web.poll() is not None)
    report("Ctrl-C mid-fight to exit, s", f"{seconds:.1f}", "at most 3", seconds <= 3)
    seconds = seconds_until(lambda: site.start_web() or True)
    report("start to first page, s", f"{seconds:.1f}", "at most 2", seconds <= 2)
    user.post(f"{fight}stop/")
    chat = user.post("/chats/new/", {"model": "local/Q-1-50"})
    user.post(f"{chat}send/", {"prompt": "Go."})
    arena = user.post("/chats/new/", {"model": "local/Q-1-50"})
    user.post(f"{arena}arena/", {"model": [f"local/{model}-code" for model in model_ids(50, 1000)]})
    user.post(f"{arena}send/", {"prompt": "Go."})
    size = await most_javascript(
        user, ["/", "/fights/new/", fight, chat, arena, "/notes/", "/feed/", "/providers/new/"]
    )
    report("JavaScript on the heaviest page, KB", f"{size / 1000:.0f}", "at most 120", size <= 120_000)
    report("memory afterwards, MB", f"{megabytes(site.web):.0f}", "at most 170", megabytes(site.web) <= 170)


async def most_javascript(user, addresses):
    total = """performance.getEntriesByType("resource").filter((entry) => /\\.js(\\?|$)/.test(entry.name))
        .reduce((sum, entry) => sum + entry.decodedBodySize, 0)"""
    async with signed_in_page(user) as page:
        sizes = []
        for address in addresses:
            await page.goto(address)
            await asyncio.sleep(1)  # For what it loads only when it needs it.
            sizes.append(await page.evaluate(total))
    return max(sizes)


async def recovery(site, provider):
    user, fight = draft_fight(site, provider, 1, 50_000, 50)
    user.post(f"{fight}start/")

    def is_streaming(attempts):
        return [turn["status"] for turn in user.export(fight)["turns"]][attempts - 1 :] == ["streaming"]

    for attempts, (how, limit) in enumerate([(signal.SIGKILL, 15), (signal.SIGTERM, 3)], start=1):
        wait_until(lambda attempts=attempts: is_streaming(attempts))
        holder, site.worker = site.worker, site.spawn("worker")
        wait_until(lambda attempts=attempts: site.log.read_text().count("worker is ready") > attempts)
        await asyncio.sleep(2)
        holder.send_signal(how)
        seconds = seconds_until(lambda attempts=attempts: is_streaming(attempts + 1))
        report(
            f"{how.name} to the next worker's call, s", f"{seconds:.1f}", f"at most {limit}", seconds <= limit
        )
    user.post(f"{fight}stop/")


async def stalled_browser(site, provider):
    user, fight = draft_fight(site, provider, 100, 1000, 1000)
    socket = await open_socket(user, fight)
    socket.transport.pause_reading()
    user.post(f"{fight}start/")
    sizes = []
    for _ in range(4):
        await asyncio.sleep(20)
        sizes.append(f"{megabytes(site.web):.0f}")
    user.post(f"{fight}stop/")
    port = socket.local_address[1]
    dropped = not any(
        each.raddr and each.raddr.port == port for each in psutil.Process(site.web.pid).net_connections()
    )
    socket.transport.abort()
    report("dropped within 80 s", dropped, "yes", dropped)
    report("web process every 20 s, MB", ", ".join(sizes))
