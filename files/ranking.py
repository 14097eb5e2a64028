"""Which pieces of text best answer a question. Notes and files are ranked alike."""

import math
from collections import Counter
from collections.abc import Iterable

from files.terms import weighted_terms

MAX_QUESTION = 4000
MAX_TERMS = 30
USUAL_TERMS = 150


def ends_of(question: str) -> str:
    """Around a long paste, the question itself is at one end or the other."""
    if len(question) <= MAX_QUESTION:
        return question
    return f"{question[: MAX_QUESTION // 2]}\n{question[-MAX_QUESTION // 2 :]}"


def terms_asked(question: str) -> dict[str, float]:
    terms = list(weighted_terms(question).items())
    if len(terms) > MAX_TERMS:
        terms = [(term, weight) for term, weight in terms if weight == 1]  # Single characters go first.
    return dict(terms[: MAX_TERMS // 2] + terms[-MAX_TERMS // 2 :])


def rarity(count: float, total: int) -> float:
    """Of a term that is in so many of all the pieces."""
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def counts_of(terms: Iterable[str], weights: dict[str, float]) -> Counter[str]:
    return Counter(filter(weights.__contains__, terms))


def bm25(counts: Counter[str], length: int, weights: dict[str, float]) -> float:
    """PostgreSQL's ranking ignores how rare a term is, and SQLite's counts everybody's notes."""
    damping = 1.2 * (0.6 + 0.4 * length / USUAL_TERMS)
    return sum(weights[term] * count / (count + damping) for term, count in counts.items())
