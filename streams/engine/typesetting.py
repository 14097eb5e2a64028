"""Renders finished replies. That can take seconds, so it has threads that no lease waits for."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from streams.markdown import rendering

LONG_CHARACTERS = 100_000

_for_long_texts = ThreadPoolExecutor(max_workers=1, thread_name_prefix="long-markdown")
_for_the_rest = ThreadPoolExecutor(max_workers=4, thread_name_prefix="markdown")


async def render(text: str, coloured: rendering.Coloured) -> str:
    threads = _for_long_texts if len(text) > LONG_CHARACTERS else _for_the_rest
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(threads, rendering.render, text, coloured) if text else ""
