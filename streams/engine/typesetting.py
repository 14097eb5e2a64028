"""Renders finished replies. That can take seconds, so it has threads that no lease waits for."""

from functools import partial
from uuid import UUID

from streams.background import SharedThreads
from streams.markdown import rendering

LONG_CHARACTERS = 100_000

_for_long_texts = SharedThreads("long-markdown", 1, each=1)
_for_the_rest = SharedThreads("markdown", 5, each=4)


async def render(owner_id: UUID, text: str, coloured: rendering.Coloured) -> str:
    threads = _for_long_texts if len(text) > LONG_CHARACTERS else _for_the_rest
    return await threads.run(owner_id, partial(rendering.render, text, coloured)) if text else ""
