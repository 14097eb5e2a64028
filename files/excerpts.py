"""How much of some files goes with a prompt: each one whole if it fits, and otherwise its best passages."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from files import quoting
from files.models import Content, File
from files.quoting import Excerpt
from files.ranking import bm25, counts_of, ends_of, rarity, terms_asked
from files.terms import VAGUE_WEIGHT, fold, terms_of, words_of
from providers.calling.tokens import ample_tokens

MOST_SEARCHED_TOKENS = 24_000  # They are paid for again with every prompt.
FOUND_SHARE = 0.8  # The rest shows what else the file holds.
SHARE_OF_BEST = 0.2
WITH_NEIGHBOURS = 3
EARLIER_WEIGHT = 0.4
# How a prompt speaks of a file as a whole. They say nothing of where to look in it.
OF_THE_FILE = """
    attached attachment book chapter content doc document file gist key main outline overview page paper pdf
    read report review say sheet slide spreadsheet takeaway tldr whole
"""


@dataclass(frozen=True)
class _Candidate:
    place: str
    room: int
    length: int
    counts: Counter[str]


def excerpts_for(
    files: Sequence[File], prompt: str, tokens: int, *, earlier: str = "", favoured: Collection[File] = ()
) -> list[Excerpt]:
    """One for each file, in the order given. Quoted, they take no more than `tokens`, or just their frames.

    Where not all fit, the `favoured` and then the shortest go whole. `earlier` is what the prompt follows.
    """
    left = tokens - sum(map(_frame_tokens, files))
    whole = set()
    if len(files) == 1 or sum(file.content.room for file in files) <= left:
        for_searches = 0
    else:
        for_searches = min(max(left, 0) // 8, MOST_SEARCHED_TOKENS)
    for file in sorted(files, key=lambda file: (file not in favoured, file.content.room)):
        if file.content.room <= left - for_searches:
            whole.add(file)
            left -= file.content.room
    caveat = ample_tokens(quoting.FOUND + quoting.PARTIAL)
    # Half, so that there is room for the conversation too.
    share = min(left, tokens // 2, MOST_SEARCHED_TOKENS) // max(1, len(files) - len(whole)) - caveat
    return [Excerpt(file) if file in whole else search(file, prompt, share, earlier) for file in files]


def search(file: File, prompt: str, tokens: int, earlier: str = "") -> Excerpt:
    """The passages that match the prompt. With nothing to look for, as in "summarise this", a spread."""
    prompt = ends_of(prompt)
    asked = _search_terms(prompt)
    if earlier:
        asked = {term: weight * EARLIER_WEIGHT for term, weight in _search_terms(earlier).items()} | asked
    candidates = _candidates(file.content, asked)
    best = _best_first(candidates, asked, prompt)
    around = [number + step for number in best[:WITH_NEIGHBOURS] for step in (1, -1)]
    chosen: set[int] = set()
    left = tokens

    def take(numbers: Iterable[int], down_to: float) -> None:
        nonlocal left
        for number in numbers:
            is_new = 0 <= number < len(candidates) and number not in chosen
            if is_new and candidates[number].length and candidates[number].room <= left - down_to:
                chosen.add(number)
                left -= candidates[number].room

    take(best[:1], 0)
    take([*best[: 2 * WITH_NEIGHBOURS], *around, *best], tokens * (1 - FOUND_SHARE))
    is_found = bool(chosen)
    is_pointed = is_found and any(weight == 1 for weight in asked.values())
    take(_spread(len(candidates)), max(0, left - tokens * (1 - FOUND_SHARE)) if is_pointed else 0)
    return Excerpt(file, sorted(chosen), is_found)


def _frame_tokens(file: File) -> int:
    return ample_tokens(quoting.framed(file, "", label="Exhibit 00"))


def _search_terms(prompt: str) -> dict[str, float]:
    """Vague words count for little, and only beside one that says something."""
    prompt = ends_of(prompt)
    vague = {term for word in words_of(prompt) if word.is_vague for term in word.terms}
    vague.update(terms_of(OF_THE_FILE))
    asked = terms_asked(prompt)
    if all(term in vague or weight < 1 for term, weight in asked.items()) and vague & asked.keys():
        return {term: VAGUE_WEIGHT for term in asked if term.isdigit()}
    return {term: weight * VAGUE_WEIGHT if term in vague else weight for term, weight in asked.items()}


def _candidates(content: Content, asked: dict[str, float]) -> list[_Candidate]:
    rows = content.passages.values_list("place", "room", "terms").iterator()
    return [
        _Candidate(place, room, terms.count(" ") + bool(terms), counts_of(terms.split(), asked))
        for place, room, terms in rows
    ]


def _best_first(candidates: list[_Candidate], asked: dict[str, float], prompt: str) -> list[int]:
    """First those at a place that the prompt names, such as "page 12"."""
    holding = Counter(term for each in candidates for term in each.counts)
    weights = {term: asked[term] * rarity(count, len(candidates)) for term, count in holding.items()}
    scores = [bm25(each.counts, each.length, weights) for each in candidates]
    least = SHARE_OF_BEST * max(scores, default=0)
    named = _places_named({each.place for each in candidates}, fold(prompt))
    is_named = [each.place in named for each in candidates]
    numbers = [number for number, score in enumerate(scores) if score > least or is_named[number]]
    return sorted(numbers, key=lambda number: (not is_named[number], -scores[number]))


def _places_named(places: set[str], prompt: str) -> set[str]:
    near = (place for place in places if place and fold(place) in prompt)
    return {place for place in near if re.search(rf"{re.escape(fold(place))}(?!\w)", prompt)}


def _spread(count: int) -> Iterator[int]:
    """The ends, the middle, the quarters and so on: evenly spread, wherever one stops."""
    yield from (0, count - 1)
    for depth in range(1, count.bit_length() + 1):
        yield from (count * odd // 2**depth for odd in range(1, 2**depth, 2))
