"""The search box of the list of notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Case, Q, QuerySet, When
from django.db.models.expressions import RawSQL
from django.db.models.functions import Left

from accounts.models import User
from files import comments
from files.terms import UNSPACED, fold, terms_of, weighted_terms
from notes import fulltext
from notes.models import Note, Section
from notes.search import closest_passages

MAX_TERMS = 30
EXCERPT = 220
LEAD_IN = 60
_WORD = re.compile(rf"([{UNSPACED}]|[^\W{UNSPACED}]+)")
_MARKUP = re.compile(r"^[-|: ]+$|^[#>| ]+|\|(?= |$)|[*`]+|!?\[\[(?:[^\[\]|]*\|)?|\]\]", re.MULTILINE)


@dataclass(frozen=True)
class Row:
    note: Note
    excerpt: list[tuple[str, bool]]  # Pieces of text, and whether each was searched for.


class Listing:
    def __init__(self, user: User, query: str) -> None:
        self.user = user
        self.terms = list(dict.fromkeys(terms_of(query)))[:MAX_TERMS]
        self.marked = tuple(weighted_terms(query) or self.terms)
        self.passages: dict[UUID, str] = {}
        self.notes: QuerySet[Note] = user.notes.only("owner", "title", "path", "updated_at")
        if not query:
            return
        in_title = Q(folded_title__contains=fold(query))
        found = self.notes.filter(in_title | Q(pk__in=self._matching_sections().values("note")))
        if found.exists():
            self.notes = found.order_by(Case(When(in_title, then=0), default=1), "-updated_at")
            return
        # No note has every word, so it may have been a question.
        for passage in closest_passages(user, query, limit=20):
            self.passages.setdefault(passage.note_id, passage.text)
        ranks = [When(pk=pk, then=rank) for rank, pk in enumerate(self.passages)]
        self.notes = self.notes.filter(pk__in=self.passages).order_by(Case(*ranks, default=0).asc())

    def rows(self, notes: Sequence[Note]) -> list[Row]:
        starts = Note.objects.filter(pk__in=[note.pk for note in notes]).values_list("pk", Left("text", 600))
        texts = {pk: comments.without(start) for pk, start in starts}
        texts.update(
            self._matching_sections().filter(note__in=list(texts)).order_by("-pk").values_list("note", "text")
        )
        texts.update(self.passages)
        return [Row(note, self._excerpt(texts.get(note.pk, ""))) for note in notes]

    def _matching_sections(self) -> QuerySet[Section]:
        if not self.terms:
            return Section.objects.none()
        return Section.objects.filter(
            pk__in=RawSQL(*fulltext.matching(self.user.pk, self.terms, prefix=True))
        )

    def _excerpt(self, text: str) -> list[tuple[str, bool]]:
        text = " ".join(_MARKUP.sub("", text).split())
        first = next((word.start() for word in _WORD.finditer(text) if self._is_sought(word[0])), 0)
        start = max(0, text.rfind(" ", 0, first - LEAD_IN) + 1, first - 2 * LEAD_IN) if first > LEAD_IN else 0
        shown = "…" * (start > 0) + text[start : start + EXCERPT] + "…" * (len(text) > start + EXCERPT)
        return [(piece, self._is_sought(piece)) for piece in _WORD.split(shown) if piece]

    def _is_sought(self, word: str) -> bool:
        return bool(self.marked) and any(term.startswith(self.marked) for term in terms_of(word))
