"""Which public fights a page of the feed holds. Nothing here counts them, or reads more than it must."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Left
from django.utils import timezone
from django.utils.text import Truncator

from fights.display.lineup import Member, lineups
from fights.models import SPOKEN, Attempt, Fight, Fighter, Keyword
from fights.public import keywords, votes
from fights.record.queries import speeches
from fights.record.self_judging import self_judged_fights
from streams.markdown.rendering import plain
from streams.models import Run
from streams.viewers import SPECTATOR

TABS = {"live": "Live", "new": "New", "top": "Top"}
PERIODS = {"today": "Today", "week": "This week", "all": "All time"}
SPANS = {"today": timedelta(days=1), "week": timedelta(days=7)}
PAGE_SIZE = 20
LAST_PAGE = 500
MOST_SEARCH_WORDS = 8
FEW = 1000
TASTE_CHARACTERS = 170


@dataclass(frozen=True)
class Card:
    fight: Fight
    lineup: list[Member]
    tally: votes.Tally
    tastes: list[tuple[Fighter, str]]  # How the first two fighters opened.
    is_self_judged: bool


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

    def cards(self, reader: Any = None, size: int = PAGE_SIZE) -> tuple[list[Card], bool]:
        """This page's cards, and whether another page follows."""
        start = (self.page - 1) * size
        ids = list(self._fights().values_list("pk", flat=True)[start : start + size + 1])
        return _cards(ids[:size], reader), len(ids) > size and self.page < LAST_PAGE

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


def _cards(ids: list[Any], reader: Any) -> list[Card]:
    found = Fight.objects.select_related("run", "owner").prefetch_related("fighters").in_bulk(ids)
    fights = [found[pk] for pk in ids if pk in found]
    spoken = speeches().filter(turn__fighter=OuterRef("pk"))
    opening = spoken.order_by("turn__round").values(start=Left("reply__text", 3 * TASTE_CHARACTERS))[:1]
    openers = Fighter.objects.filter(fight__in=ids, seat__lt=2).annotate(opening=Subquery(opening))
    openings = dict(openers.values_list("pk", "opening"))
    tallies = votes.tallies(fights, reader)
    members = lineups(fights, SPECTATOR)
    self_judged = self_judged_fights(fights)
    return [
        Card(
            fight,
            members[fight.pk],
            tallies[fight.pk],
            [(each, _taste(openings[each.pk])) for each in fight.fighters.all() if openings.get(each.pk)],
            fight.pk in self_judged,
        )
        for fight in fights
    ]


def _taste(text: str) -> str:
    short = Truncator(" ".join(plain(text).split())).chars(TASTE_CHARACTERS)
    return re.sub(r"\W* \S{0,20}…$", "…", short)
