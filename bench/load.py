"""Many comparisons at once, beside a bare httpx reader of the same streams."""

import asyncio
import json
import ssl
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from bench.measuring import (
    Tally,
    cancel,
    cpu_ms,
    cpu_since,
    delay_p99,
    open_socket,
    percentile,
    report,
    until_seen,
    watch,
)
from bench.provider import LETTERS, REASONING_SHARE, STAMP, now_ms

TOKENS, RATE = 400, 50


def model_ids(tokens=TOKENS, rate=RATE):
    return [f"{letter}-{tokens}-{rate}" for letter in LETTERS]


async def read_bare(provider, models):
    """Returns the tallies and the CPU time. Stamps are counted afterwards, so it pays only to read."""
    context = ssl.create_default_context()

    async def read(model):
        tally = Tally(asked_at=now_ms())
        async with (
            httpx.AsyncClient(verify=context, trust_env=False, timeout=60) as client,
            client.stream("POST", f"{provider.url}/chat/completions", json={"model": model}) as response,
        ):
            arrivals = [
                (now_ms(), "".join(json.loads(line[6:])["choices"][0]["delta"].values()))
                async for line in response.aiter_lines()
                if line.startswith("data: {")
            ]
        return tally, arrivals

    began = time.process_time()
    results = await asyncio.gather(*map(read, models))
    spent = 1000 * (time.process_time() - began)
    for tally, arrivals in results:
        for arrived_at, text in arrivals:
            tally.read(text, arrived_at)
    return [tally for tally, _ in results], spent


def open_arena(site, provider, models):
    user = site.sign_up()
    user.connect(provider)
    chat = user.post("/chats/new/", {"model": f"local/{models[0]}"})
    user.post(f"{chat}arena/", {"model": [f"local/{model}" for model in models]})
    return user, chat


async def compare(site, provider, users, models):
    """Returns the tallies, the CPU time by process, and how many answers were saved whole."""
    tokens = int(models[0].split("-")[1])
    arenas = [open_arena(site, provider, models) for _ in range(users)]
    tallies = [Tally() for _ in arenas]
    sockets = [await open_socket(user, chat) for user, chat in arenas]
    watchers = [asyncio.create_task(watch(*pair)) for pair in zip(sockets, tallies, strict=True)]

    def send(arena, tally):
        tally.asked_at = now_ms()
        arena[0].post(f"{arena[1]}send/", {"prompt": "Go."})

    before = cpu_ms(site)
    with ThreadPoolExecutor(users) as threads:
        sends = map(threads.submit, [send] * users, arenas, tallies)
        await asyncio.gather(*map(asyncio.wrap_future, sends))
    await until_seen(tallies, tokens * len(models))
    spent = cpu_since(site, before)
    await cancel(watchers)
    columns = [column for user, chat in arenas for column in user.export(chat)["columns"]]
    answered = tokens - int(tokens * REASONING_SHARE)
    saved = sum(each["status"] == "done" and len(STAMP.findall(each["text"])) == answered for each in columns)
    return tallies, spent, saved


def first_token_ms(tallies):
    return percentile([tally.first_at - tally.asked_at for tally in tallies], 0.5)


def wall_seconds(tallies):
    return (max(tally.last_at for tally in tallies) - min(tally.asked_at for tally in tallies)) / 1000


async def measure(site, provider, streams):
    await read_bare(provider, model_ids(5))
    await compare(site, provider, 1, model_ids(400, 1000))
    bare, bare_cpu = await read_bare(provider, model_ids() * (streams // 4))
    seen, cpu, saved = await compare(site, provider, streams // 4, model_ids())
    thousands = streams * TOKENS / 1000

    report("answers saved whole", f"{saved} of {streams}", "all", saved == streams)
    report("first token, ms", f"{first_token_ms(seen)} (baseline {first_token_ms(bare)})")
    delays = [delay for tally in seen for delay in tally.delays.values()]
    report("delay of a token, median, ms", percentile(delays, 0.5))
    report("added delay p99, ms", delay_p99(seen) - delay_p99(bare))
    total = sum(cpu.values())
    report("CPU for 1,000 tokens, ms", f"{total / thousands:.0f} (baseline {bare_cpu / thousands:.0f})")
    report("  by process, ms", ", ".join(f"{name} {spent / thousands:.0f}" for name, spent in cpu.items()))
    report("bytes a token on the socket", f"{sum(tally.size for tally in seen) / (streams * TOKENS):.0f}")
    report("wall time, s", f"{wall_seconds(seen):.1f} (baseline {wall_seconds(bare):.1f})")
