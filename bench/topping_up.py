"""A prompt set of 200 rows on two models, each of which takes 16 calls at once and answers in 0.5 s."""

import asyncio
import json
import time
from urllib.request import urlopen

from bench.measuring import cpu_ms, cpu_since, report
from tests.support.waiting import wait_until

ROWS, SLOTS, SECONDS = 200, 16, 0.5
MODEL = f"Q-1-{1 / SECONDS:.0f}-late"


def answered(provider):
    with urlopen(f"{provider.url}/models") as response:
        return json.load(response)["answered"]


async def full_engine(site, provider):
    user = site.sign_up()
    for name in ["one", "two"]:
        user.connect(provider, name, max_parallel=SLOTS)
    rows = "prompt,expected\n" + "".join(f"Question {number}?,Yes\n" for number in range(ROWS))
    fields = {"model": [f"one/{MODEL}", f"two/{MODEL}"], "budget_usd": 1, "max_tokens": 100}
    address = user.post("/prompt-sets/new/", fields, files={"file": ("rows.csv", rows)})
    earlier, before, began = answered(provider), cpu_ms(site), time.monotonic()
    user.post(f"{address}start/")
    await asyncio.to_thread(wait_until, lambda: answered(provider) >= earlier + 2 * ROWS, 300)
    seconds, limit = time.monotonic() - began, ROWS / SLOTS * SECONDS
    report(
        "time, s",
        f"{seconds:.1f} ({seconds / limit:.2f} times the limit)",
        "at most 1.3",
        seconds <= 1.3 * limit,
    )
    await asyncio.sleep(1)
    report("CPU for a call, ms", f"{sum(cpu_since(site, before).values()) / (2 * ROWS):.1f}")
