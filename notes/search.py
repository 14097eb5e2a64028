"""Finds a user's notes: by a question, or by part of a title."""

import math
from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Case, QuerySet, When

from accounts.models import User
from common.text import typed_text
from notes import fulltext
from notes.limits import MAX_TITLE
from notes.models import Note, Section
from notes.terms import fold, weighted_terms

MAX_QUESTION = 4000
MAX_TERMS = 30
COMMON = 500  # A term in this many sections says little, so the rest of them are not read.
SHORTLIST = 50
USUAL_TERMS = 150
SHARE_OF_BEST = 0.4


@dataclass(frozen=True)
class Passage:
    note_id: UUID
    title: str
    text: str


def find_passages(user: User, question: str, limit: int = 5) -> list[Passage]:
    """Best first. Those far behind the best are left out, since each costs tokens."""
    weights, shortlist = _look_up(user, _terms_asked(question))
    # The shortlist is this user's already. Saying so again makes SQLite walk all their notes.
    rows = Section.objects.filter(pk__in=shortlist).exclude(text="").order_by("-pk")
    scored = [
        (_bm25(terms.split(), weights), Passage(note_id, title, text))
        for terms, note_id, title, text in rows.values_list("terms", "note_id", "note__title", "text")
    ]
    scored.sort(key=lambda pair: -pair[0])
    return [passage for score, passage in scored[:limit] if score >= SHARE_OF_BEST * scored[0][0]]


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


def _terms_asked(question: str) -> dict[str, float]:
    """Around a long paste, the question itself is at one end or the other."""
    if len(question) > MAX_QUESTION:
        question = f"{question[: MAX_QUESTION // 2]} {question[-MAX_QUESTION // 2 :]}"
    terms = list(weighted_terms(question).items())
    if len(terms) > MAX_TERMS:
        terms = [(term, weight) for term, weight in terms if weight == 1]  # Single characters go first.
    return dict(terms[: MAX_TERMS // 2] + terms[-MAX_TERMS // 2 :])


def _look_up(user: User, terms: dict[str, float]) -> tuple[dict[str, float], list[int]]:
    """Each term's weight given its rarity in this user's notes, and the sections that hold most weight."""
    found = {term: ids for term in terms if (ids := fulltext.section_ids(user.pk, [term], COMMON))}
    if not found:
        return {}, []
    total = Section.objects.filter(owner=user).count()
    common = [term for term, ids in found.items() if len(ids) == COMMON]
    weights: dict[str, float] = {}
    held: dict[int, float] = {}
    for term, ids in found.items():
        count = math.sqrt(COMMON * total) if term in common else len(ids)
        weights[term] = terms[term] * math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))
        for section_id in ids:
            held[section_id] = held.get(section_id, 0) + weights[term]
    shortlist = sorted(held, key=lambda section_id: (-held[section_id], -section_id))[:SHORTLIST]
    if len(common) > 1:
        shortlist += fulltext.section_ids(user.pk, common, SHORTLIST // 2)
    return weights, shortlist


def _bm25(terms: list[str], weights: dict[str, float]) -> float:
    """PostgreSQL's ranking ignores how rare a term is, and SQLite's counts everybody's notes."""
    counts = Counter(filter(weights.__contains__, terms))
    damping = 1.2 * (0.6 + 0.4 * len(terms) / USUAL_TERMS)
    return sum(weights[term] * count / (count + damping) for term, count in counts.items())
