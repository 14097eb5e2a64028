"""A page's state, rendered once for all the sockets that would show the same."""

import asyncio
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

from common.database import run_and_release
from streams.background import SharedThreads
from streams.viewers import Viewer

T = TypeVar("T")
SHARE_SECONDS = 5

# Not the loop's own, which a worker in this process needs to start a run.
_threads = SharedThreads("pages", 4, each=3)


@dataclass(frozen=True)
class Audience:
    """Equal audiences see the same page."""

    object_id: UUID
    room_id: UUID
    viewer: Viewer


@dataclass(frozen=True)
class Update:
    html: str
    cursor: int  # Where the next update must begin: nothing before it can change any more.
    is_live: bool
    places: frozenset[str] = frozenset()  # The `dom_id` of each reply whose text it has a place for.
    layout: str = ""  # When it changes, streaming replies have moved on the page and need their text again.
    is_text_only: bool = False  # The viewer may not follow the replies' reasoning.


Render = Callable[[Audience, int], Update | None]


@dataclass(frozen=True)
class Rendering:
    begun_at: float
    outcome: asyncio.Future[Update | None]


_shared: dict[Hashable, Rendering] = {}


async def rendered(
    visitor: str, render: Render, audience: Audience, cursor: int, change: Hashable | None
) -> Rendering:
    """Sockets that hear of the same `change` share one rendering. It is done when this returns."""
    key = (change or object(), audience, cursor)
    if key not in _shared:
        whose = audience if change else visitor  # A shared one must not wait behind its first asker's others.
        outcome = asyncio.create_task(in_thread(whose, render, audience, cursor))
        _shared[key] = Rendering(time.monotonic(), outcome)
        asyncio.get_running_loop().call_later(SHARE_SECONDS, _shared.pop, key)
    rendering = _shared[key]
    await asyncio.wait([rendering.outcome])
    return rendering


async def in_thread(whose: Hashable, function: Callable[..., T], *args: Any) -> T:
    return await _threads.run(whose, partial(run_and_release, partial(function, *args)))
