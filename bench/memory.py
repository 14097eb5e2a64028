"""What one request costs in memory and time, and how long it holds up everyone else."""

import asyncio
import io
import random
import sqlite3
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psutil
from PIL import Image

from bench.measuring import report
from tests.support.site import Script
from tests.support.waiting import wait_until

MB = 2**20
MOST_MB = 300
MODEL = "local/Q-2-1000"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def resident(process):
    """With its children, which decode the images."""
    total = 0
    for each in [process, *process.children()]:
        with suppress(psutil.NoSuchProcess):
            if each is process or each.cmdline() != process.cmdline():  # Until its exec, a child is a mirror.
                total += each.memory_info().rss
    return total


@contextmanager
def measured(site, name):
    """On a new process, since a used one has freed memory to hand out."""
    site.web.kill()
    site.web.wait()
    site.start_web()
    visitor, process, is_done = Script(site.url), psutil.Process(site.web.pid), threading.Event()
    visitor.get("/accounts/login/")
    sizes, waits = [resident(process)], [0]

    def sample():
        while not is_done.wait(0.005):
            sizes.append(resident(process))

    def visit():
        while not is_done.wait(0.05):
            waits.append(visitor.get("/how-it-works/").elapsed.total_seconds())

    watchers = [threading.Thread(target=target) for target in (sample, visit)]
    for watcher in watchers:
        watcher.start()
    began = time.monotonic()
    try:
        yield
    finally:
        seconds = time.monotonic() - began
        is_done.set()
        for watcher in watchers:
            watcher.join()
    rise = (max(sizes) - sizes[0]) // MB
    report(
        name, f"+{rise} MB, {seconds:.1f} s, wait {max(waits):.1f} s", f"at most {MOST_MB}", rise <= MOST_MB
    )


def encoded(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def user_with_chat(site, provider):
    user = site.sign_up()
    user.connect(provider)
    return user, user.post("/chats/new/", {"model": MODEL})


def say(user, chat, images=(), expect=302):
    files = [("images", ("photo", image)) for image in images] or None
    user.post(f"{chat}send/", {"prompt": "Look."}, files=files, expect=expect)


async def bodies(site, provider):
    visitor, (user, chat) = Script(site.url), user_with_chat(site, provider)
    token = f"csrfmiddlewaretoken={user.http.cookies['csrftoken']}"
    longest_note = quote("🙂" * 2_000_000)
    for name, sender, address, body, status in [
        ("30 MB form from a visitor", visitor, "/accounts/login/", "a=" + "%41" * 10 * MB, 413),
        ("longest note, URL-encoded", user, "/notes/new/", f"{token}&title=A&text={longest_note}", 302),
        ("refused text that grows most", user, f"{chat}send/", f"{token}&prompt=🙂" + "'" * 3_100_000, 400),
    ]:
        with measured(site, name):
            assert sender.http.post(address, content=body, headers=FORM).status_code == status
    files = {"files": ("film.mp4", bytes(120 * MB))}
    with measured(site, "120 MB upload from a visitor"):
        visitor.post("/notes/import/", files=files, expect=413)
    with measured(site, "120 MB upload from a user"):
        user.post("/notes/import/", files=files)
    with measured(site, "set of 999,000 lines, refused"):
        fields = {"prompts": "a\n" * 999_000, "model": [MODEL, "local/W-2-1000"]}
        user.post("/prompt-sets/new/", fields, files={"unused": b""}, expect=400)


async def images(site, provider):
    user, chat = user_with_chat(site, provider)
    largest = {
        "PNG": encoded(Image.new("RGBA", (7240, 7240), "#f008"), "PNG", compress_level=1),
        "GIF": encoded(Image.new("P", (8192, 8192)), "GIF"),
        "WebP": encoded(Image.new("RGBA", (4096, 3072), "#f008"), "WEBP", lossless=True, method=0),
        "progressive JPEG": encoded(Image.new("RGB", (8192, 8192), "red"), "JPEG", progressive=True),
    }
    for kind, image in largest.items():
        with measured(site, f"largest {kind}"):
            say(user, chat, [image])
    with measured(site, "six of the largest PNG"):
        say(user, chat, [largest["PNG"]] * 6)
    with measured(site, "seven of them, refused"):
        say(user, chat, [largest["PNG"]] * 7, expect=400)
    too_large = encoded(Image.new("RGB", (8000, 8000)), "WEBP", lossless=True, method=0)
    with measured(site, "WebP of 8,000 by 8,000, refused"):
        say(user, chat, [too_large], expect=400)


def query(site, sql):
    with closing(
        sqlite3.connect(Path(site.environment["SPARRING_DATA_DIR"], "sparring.sqlite3"))
    ) as database:
        return database.execute(sql).fetchone()[0]


def wait_for_answers(site):
    wait_until(lambda: not query(site, "SELECT count(*) FROM streams_run WHERE status != 'finished'"), 120)


async def stored(site, provider):
    user, chat = user_with_chat(site, provider)
    token = {"csrfmiddlewaretoken": user.http.cookies["csrftoken"]}
    for photos in (54, 108):
        for _ in range(9):
            noise = (Image.frombytes("RGB", (1400, 1000), random.randbytes(4_200_000)) for _ in range(6))
            say(user, chat, [encoded(picture, "JPEG") for picture in noise])
            wait_for_answers(site)
        with measured(site, f"send in a chat of {photos} photos"):
            say(user, chat)
            wait_for_answers(site)
        assert user.export(chat)["messages"][-1]["status"] == "done"
        await download_late(site, user, "POST", "/settings/download/", data=token)
    for _ in range(25):
        user.post("/notes/new/", {"title": "Long", "text": random.randbytes(1_000_000).hex()})
    await download_late(site, user, "GET", "/notes/export.zip")
    await download_late(site, user, "POST", "/settings/download/", data=token)


async def download_late(site, user, method, address, **options):
    with measured(site, address), user.http.stream(method, address, **options) as response:
        await asyncio.sleep(2)
        size = sum(map(len, response.iter_bytes()))
    report("its size, MB", size // MB)


async def outlines(site, provider):
    user, chat = user_with_chat(site, provider)
    sizes = []
    for _ in range(2):
        for number in range(125):
            user.post(f"{chat}send/", {"prompt": f"Question {len(sizes)}.{number}"})
            wait_for_answers(site)
        outline = query(site, "SELECT sum(length(prompt)) FROM streams_reply")
        sizes.append(outline + query(site, "SELECT sum(length(content)) FROM streams_promptpart"))
    report("prompts of 500 messages, KB", f"{sizes[1] // 1024} ({sizes[0] // 1024} at 250)")
    report("their page, KB", f"{len(user.get(chat).content) // 1024}")
