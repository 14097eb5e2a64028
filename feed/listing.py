"""Which public fights a page of the feed holds. Nothing here counts them, or reads more than it must."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from feed.cards import Card, cards_of
from fights.models import SPOKEN, Attempt, Fight, Keyword
from fights.public import keywords
from streams.models import Run

TABS = {"live": "Live", "new": "New", "top": "Top"}
PERIODS = {"today": "Today", "week": "This week", "all": "All time"}
SPANS = {"today": timedelta(days=1), "week": timedelta(days=7)}
PAGE_SIZE = 20
LAST_PAGE = 500
MOST_SEARCH_WORDS = 8
FEW = 1000


@dataclass(frozen=True)
class Listing:
    tab: str = "new"
    period: str = "week"
    q: str = ""
    mode: str = ""
    model: str = ""
    page: int = 1

    @property
    def is_filtered(self) -> bool:
        return bool(self.q or self.mode or self.model)

    def cards(self, request: HttpRequest | None = None, size: int = PAGE_SIZE) -> tuple[list[Card], bool]:
        """This page's cards, and whether another page follows."""
        start = (self.page - 1) * size
        ids = list(self._fights().values_list("pk", flat=True)[start : start + size + 1])
        return cards_of(ids[:size], request), len(ids) > size and self.page < LAST_PAGE

    def next_unseen(self, after: Fight, reader: Any, opened: Collection[UUID]) -> Fight | None:
        """Down the feed from that one, and then from its top."""
        unseen = self._fights().exclude(pk__in=[after.pk, *opened])
        if reader.is_authenticated:
            unseen = unseen.exclude(owner=reader).exclude(votes__voter=reader).exclude(reveals__reader=reader)
        below = unseen.filter(published_at__lt=after.published_at).first() if after.published_at else None
        return below or unseen.first()

    def _fights(self) -> QuerySet[Fight]:
        is_live = Exists(Run.objects.live().filter(pk=OuterRef("run")))
        has_speech = Exists(Attempt.objects.filter(turn__fight=OuterRef("pk"), reply__status__in=SPOKEN))
        fights: QuerySet[Fight] = Fight.objects.public().filter(is_live | has_speech)
        if self.mode:
            fights = fights.filter(mode=self.mode)
        if self.model:
            keyword = keywords.model_keyword(self.model)
            is_whole = Keyword.objects.filter(word=keyword).exists()
            fights = _having(fights, Q(word=keyword) if is_whole else _beginning(keyword))
        if self.q:
            words = keywords.words(self.q)[:MOST_SEARCH_WORDS]
            fights = fights if words else fights.none()
            for word in words:
                fights = _having(fights, _beginning(word))
        if self.tab == "live":
            fights = fights.filter(run__in=Run.objects.live())
        if self.tab != "top":
            return fights.order_by("-published_at")
        if self.period in SPANS:
            now = timezone.now()
            fights = fights.filter(published_at__range=(now - SPANS[self.period], now))
        return fights.order_by("-vote_count", "-published_at")


def _having(fights: QuerySet[Fight], word: Q) -> QuerySet[Fight]:
    """A rare word is looked up. For a common one it is quicker to read down the feed until a page is full."""
    matches = Keyword.objects.filter(word)
    if matches[FEW : FEW + 1].exists():
        return fights.filter(Exists(matches.filter(fight=OuterRef("pk"))))
    return fights.filter(pk__in=matches.values("fight"))


def _beginning(text: str) -> Q:
    # SQLite's LIKE uses no index, and PostgreSQL's ranges follow the locale.
    if connection.vendor == "sqlite":
        return Q(word__gte=text, word__lt=text + "\U0010ffff")
    return Q(word__startswith=text)
