"""How soon an answer begins, with a key in the vault and a provider that is far away."""

import asyncio
from statistics import median
from types import SimpleNamespace

from bench import load
from bench.measuring import Tally, cancel, open_socket, report, until_seen, watch
from bench.provider import now_ms

SENDS = 7


async def first_tokens(user, chat, tokens):
    """Milliseconds, for several sends one after another."""
    socket, times = await open_socket(user, chat), []
    watcher = asyncio.create_task(watch(socket, tally := Tally()))
    for number in range(1, SENDS + 1):
        tally.first_at, asked_at = 0, now_ms()
        await asyncio.to_thread(user.post, f"{chat}send/", {"prompt": f"Go {number}."})
        await until_seen([tally], tokens * number)
        times.append(tally.first_at - asked_at)
    await cancel([watcher])
    return times


async def over_tls(site, provider):
    models = load.model_ids(5)
    user = site.sign_up()
    user.create_vault()
    user.connect(SimpleNamespace(url=provider.far_url, models=[]), api_key="sk-benchmark-0123456789abcdef")
    chat = user.post("/chats/new/", {"model": f"local/{models[0]}"})
    user.post(f"{chat}arena/", {"model": [f"local/{model}" for model in models]})
    first, *later = await first_tokens(user, chat, 5 * len(models))
    report("first token of the first send, ms", first)
    report("first token of later sends, ms", median(later))
