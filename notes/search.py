"""Finds a user's notes: by a question, or by part of a title."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Case, QuerySet, When

from accounts.models import User
from common.text import typed_text
from files.ranking import bm25, counts_of, ends_of, rarity, terms_asked
from files.terms import fold
from notes import fulltext, relevance
from notes.limits import MAX_TITLE
from notes.models import Note, Section

COMMON = 500  # A term in this many sections says little, so the rest of them are not read.
EVERYDAY_SHARE, EVERYDAY_LEAST = 0.02, 20  # Of the user's sections, and in number.
SHORTLIST = 50
SHARE_OF_BEST = 0.4


@dataclass(frozen=True)
class Passage:
    id: int  # Its section's, which is never used for another text.
    note_id: UUID
    title: str
    text: str


@dataclass(frozen=True)
class Lookup:
    weights: dict[str, float]  # Each term's, given its rarity in this user's notes.
    shortlist: list[int]  # The sections that hold most weight.
    everyday: frozenset[str]


def find_passages(user: User, prompt: str, limit: int = 5, *, is_search: bool = False) -> list[Passage]:
    """What may go to a model, best first: only what bears on the prompt, and nothing of a saved result.

    With `is_search`, the words were chosen to find a note, so fewer of them need match.
    """
    results = user.notes.filter(is_result=True).order_by().values("pk")
    barred = set(Section.objects.filter(note__in=results).values_list("pk", flat=True))
    prompt = ends_of(prompt)
    lookup = _look_up(user, terms_asked(prompt), barred)
    ranked = _ranked(lookup)
    candidates = [relevance.Candidate(passage.title, terms) for _, passage, terms in ranked]
    bearing = relevance.bearing_on(prompt, candidates, lookup.everyday, is_search=is_search)
    return [ranked[place][1] for place in sorted(bearing)[:limit]]


def closest_passages(user: User, question: str, limit: int) -> list[Passage]:
    """For the user's own eyes, so one shared word is enough. Best first."""
    ranked = _ranked(_look_up(user, terms_asked(ends_of(question))))
    return [passage for score, passage, _ in ranked[:limit] if score >= SHARE_OF_BEST * ranked[0][0]]


def is_a_passage(note_id: str, text: str) -> bool:
    return Section.objects.filter(note=UUID(note_id), text=text).exists()


def titles_matching(user: User, typed: str) -> QuerySet[Note]:
    """Titles that hold every word typed, whatever their case and accents. Those that start so come first."""
    words = fold(typed_text(typed[:MAX_TITLE])).split()
    notes = user.notes.defer("text", "front_matter", "links")
    for word in words:
        notes = notes.filter(folded_title__contains=word)
    start = " ".join(words)
    closeness = Case(
        When(folded_title=start, then=0), When(folded_title__startswith=start, then=1), default=2
    )
    return notes.order_by(closeness, "-updated_at")


def _ranked(lookup: Lookup) -> list[tuple[float, Passage, list[str]]]:
    """Passages that share words with the question, best first, each with its score and its terms."""
    # The shortlist is this user's already. Saying so again makes SQLite walk all their notes.
    rows = Section.objects.filter(pk__in=lookup.shortlist).exclude(text="").order_by("-pk")
    found = [
        (Passage(pk, note_id, title, text), terms.split())
        for terms, pk, note_id, title, text in rows.values_list(
            "terms", "pk", "note_id", "note__title", "text"
        )
    ]
    return sorted(
        (
            (bm25(counts_of(terms, lookup.weights), len(terms), lookup.weights), each, terms)
            for each, terms in found
        ),
        key=lambda row: -row[0],
    )


def _look_up(user: User, terms: dict[str, float], barred: Collection[int] = ()) -> Lookup:
    found = {term: ids for term in terms if (ids := fulltext.section_ids(user.pk, [term], COMMON))}
    if not found:
        return Lookup({}, [], frozenset())
    total = Section.objects.filter(owner=user).count()
    common = [term for term, ids in found.items() if len(ids) == COMMON]
    weights: dict[str, float] = {}
    held: dict[int, float] = {}
    for term, ids in found.items():
        count = math.sqrt(COMMON * total) if term in common else len(ids)
        weights[term] = terms[term] * rarity(count, total)
        for section_id in ids:
            held[section_id] = held.get(section_id, 0) + weights[term]
    allowed = (section_id for section_id in held if section_id not in barred)
    shortlist = sorted(allowed, key=lambda section_id: (-held[section_id], -section_id))[:SHORTLIST]
    if len(common) > 1:
        with_all = fulltext.section_ids(user.pk, common, SHORTLIST // 2)
        shortlist += [section_id for section_id in with_all if section_id not in barred]
    often = min(COMMON, max(EVERYDAY_LEAST, EVERYDAY_SHARE * total))
    return Lookup(weights, shortlist, frozenset(term for term, ids in found.items() if len(ids) >= often))
