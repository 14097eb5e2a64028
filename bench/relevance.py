"""How often the Notes switch misses a note that a prompt needs, and how often it sends one that it does not.

uv run python -m bench.relevance            both halves
uv run python -m bench.relevance --tuning   the half that may be tuned on, with each mistake
"""

import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from bench.scratch import scratch_site

DATA = Path(__file__).parent / "data"
DIARY_ENTRIES = 2000
# A diary on which no prompt bears, in the everyday words that prompts are made of.
DOINGS = [
    "Wrote an email about|Had a long meeting on|Read a short article on|Talked to a friend about|"
    "Made a list for|Asked a colleague about|Thought again about|Watched a film about|Need a plan for|"
    "Drafted two pages on|Could not explain|Got a kind message about",
    "the garden wall|a birthday dinner|the new office|train times|a broken window|the weather|an old song|"
    "the football results|a language class|the price of coffee|a walk by the sea|the team lunch|"
    "a book of poems|the history of the town|a noisy laptop|the library|a school play|winter clothes",
    "this morning|after work|before breakfast|with the children|on the way home|for an hour|"
    "and it went well|but ran out of time|and slept badly|at the weekend|while the water boiled",
]

Collection = dict[str, Any]


def main() -> None:
    is_tuning = "--tuning" in sys.argv
    with scratch_site():
        for half in ["tuning"] if is_tuning else ["tuning", "held-out"]:
            measure(half, show_mistakes=is_tuning)


def collections_of(half: str) -> list[Collection]:
    return list(yaml.safe_load((DATA / f"relevance-{half}.yaml").read_text(encoding="utf-8")))


def measure(half: str, *, show_mistakes: bool) -> None:
    from arena.chats.attachments import PASSAGES
    from notes.search import closest_passages, find_passages

    collections = collections_of(half)
    every_note = {title: text for each in collections for title, text in each["notes"].items()}
    everything = owner_of(f"{half}-all", every_note | dict(diary()))
    sizes = {
        "7 or 8 notes": [owner_of(f"{half}-{n}", each["notes"]) for n, each in enumerate(collections)],
        f"{len(every_note) + DIARY_ENTRIES:,} notes": [everything] * len(collections),
    }
    searches: dict[str, Callable[..., Any]] = {"floor": find_passages, "no floor": closest_passages}
    for size, owners in sizes.items():
        for name, search in searches.items():
            counts: Counter[str] = Counter()
            for owner, collection in zip(owners, collections, strict=True):
                for kind, prompt, wanted in cases(collection):
                    found = {passage.title for passage in search(owner, prompt, PASSAGES)}
                    counts.update(
                        {kind: 1, "missed": bool(wanted - found), f"{kind} hit": bool(found - wanted)}
                    )
                    if show_mistakes and search is find_passages and found != wanted:
                        print(f"    {prompt!r}: wanted {sorted(wanted)}, found {sorted(found)}")
            print(
                f"{half}, {size}, {name}: missed {counts['missed']} of {counts['wanted']}, and sent a wrong "
                f"note with {counts['wanted hit']}; false hits on {counts['unwanted hit']} of "
                f"{counts['unwanted']} other prompts "
                f"and {counts['starter hit']} of {counts['starter']} starters"
            )


def cases(collection: Collection) -> Iterator[tuple[str, str, set[str]]]:
    from arena.views.chats import STARTERS

    yield from (("wanted", prompt, set(titles)) for prompt, titles in collection["wanted"].items())
    yield from (("unwanted", prompt, set()) for prompt in collection["unwanted"])
    yield from (("starter", prompt, set()) for prompt in STARTERS)


def diary() -> Iterator[tuple[str, str]]:
    chance = random.Random(1)
    parts = [part.split("|") for part in DOINGS]
    for number in range(DIARY_ENTRIES):
        sentences = (" ".join(map(chance.choice, parts)) + "." for _ in range(chance.randint(2, 8)))
        yield f"Diary {1000 + number}", " ".join(sentences)


def owner_of(name: str, notes: dict[str, str]) -> Any:
    from accounts.models import User
    from notes.store import create_note

    user = User.objects.create(username=name)
    for title, text in notes.items():
        create_note(user, title, text)
    return user


if __name__ == "__main__":
    main()
