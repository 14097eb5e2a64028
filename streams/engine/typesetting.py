"""Renders finished replies. That can take seconds, so it has threads that no lease waits for."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from streams.background import in_background
from streams.markdown import rendering

LONG_CHARACTERS = 100_000

_for_long_texts = ThreadPoolExecutor(max_workers=1, thread_name_prefix="long-markdown")
_for_the_rest = ThreadPoolExecutor(max_workers=4, thread_name_prefix="markdown")


async def render(text: str, coloured: rendering.Coloured) -> str:
    threads = _for_long_texts if len(text) > LONG_CHARACTERS else _for_the_rest
    return await in_background(threads, partial(rendering.render, text, coloured)) if text else ""
