"""What the feed shows of each fight, at the same number of queries however many there are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Left
from django.http import HttpRequest
from django.utils.text import Truncator

from fights.display.ballots import Ballot, ballots_of
from fights.display.lineup import Member, lineups
from fights.models import Fight, Fighter
from fights.public import reveals
from fights.record.queries import speeches
from fights.record.self_judging import self_judged_fights
from streams.markdown.rendering import plain
from streams.viewers import SPECTATOR

EXCERPT_CHARACTERS = 200
EXCERPTED_SEATS = 2


@dataclass(frozen=True)
class Corner:
    member: Member
    excerpt: str  # Of its opening.


@dataclass(frozen=True)
class Card:
    fight: Fight
    corners: list[Corner]
    ballot: Ballot
    is_self_judged: bool


def cards_of(ids: Sequence[UUID], request: HttpRequest | None = None) -> list[Card]:
    """Without a request they are for anyone."""
    found = Fight.objects.select_related("run", "owner").prefetch_related("fighters").in_bulk(ids)
    fights = [found[pk] for pk in ids if pk in found]
    if request:
        viewers = reveals.viewers_of(fights, request.user, request.session)
    else:
        viewers = {fight.pk: reveals.anyone(fight) for fight in fights}
    ballots = ballots_of(fights, viewers, request and request.user)
    # An owner too sees the public names here.
    members = lineups(fights, {pk: SPECTATOR.blinded(viewer.is_blind) for pk, viewer in viewers.items()})
    self_judged = self_judged_fights(fight for fight in fights if not viewers[fight.pk].is_blind)
    openings = _openings(ids)
    return [
        Card(
            fight,
            [
                Corner(member, _excerpt(openings.get(member.row.pk) or "", member.side))
                for member in members[fight.pk]
            ],
            ballots[fight.pk],
            fight.pk in self_judged,
        )
        for fight in fights
    ]


def _openings(ids: Sequence[UUID]) -> dict[int, str | None]:
    spoken = speeches().filter(turn__fighter=OuterRef("pk"))
    opening = spoken.order_by("turn__round").values(start=Left("reply__text", 4 * EXCERPT_CHARACTERS))[:1]
    openers = Fighter.objects.filter(fight__in=ids, seat__lt=EXCERPTED_SEATS).annotate(
        opening=Subquery(opening)
    )
    return dict(openers.values_list("pk", "opening"))


def _excerpt(text: str, side: str) -> str:
    """It passes over a title and the side, which the card has, and ends with a sentence if it can."""
    argument = re.sub(r"\A\s*(#+ .*|\*\*[^*\n]{1,60}\*\*:?)\n+(?=\S)", "", text)
    words = " ".join(plain(argument).split())
    if side.endswith((".", "!", "?", "。")):
        words = words.removeprefix(side).lstrip() or words
    short = Truncator(words).chars(EXCERPT_CHARACTERS)
    if sentences := re.match(rf"(.{{{EXCERPT_CHARACTERS // 2},}}[.!?]) .*…$", short):
        return sentences[1]
    return re.sub(r"\W* \S{0,20}…$", "…", short)
