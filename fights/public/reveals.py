"""To whom a blind fight is still blind. An account's reveals are rows, and a visitor's are in the session."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from django.contrib.sessions.backends.base import SessionBase

from accounts.models import User
from fights.models import Fight, Reveal, Vote
from streams.viewers import LINK_VISITOR, SPECTATOR, Viewer

IN_SESSION = "revealed_fights"
MOST_IN_SESSION = 500


def viewer_of(fight: Fight, user: Any, session: SessionBase) -> Viewer:
    return viewers_of([fight], user, session)[fight.pk]


def viewers_of(fights: Sequence[Fight], user: Any, session: SessionBase) -> dict[UUID, Viewer]:
    blind = {fight.pk for fight in fights if fight.blind and fight.owner_id != user.pk}
    if blind:
        blind -= seen_by(user, blind) if user.is_authenticated else seen_in(session)
    return {fight.pk: Viewer.of(user, fight.owner_id).blinded(fight.pk in blind) for fight in fights}


def anyone(fight: Fight) -> Viewer:
    """For what is passed on to others, whoever fetches it: a link's preview, the poster and Atom."""
    return SPECTATOR.blinded(fight.blind)


def link_visitor(fight: Fight) -> Viewer:
    """Or they could look here, and then cast a blind vote on its public page."""
    return LINK_VISITOR.blinded(fight.is_public and fight.blind)


def seen_by(user: User, fight_ids: Collection[UUID]) -> set[UUID]:
    voted = Vote.objects.filter(voter=user, fight__in=fight_ids).values_list("fight", flat=True)
    return set(voted.union(user.reveals.filter(fight__in=fight_ids).values_list("fight", flat=True)))


def seen_in(session: SessionBase) -> set[UUID]:
    return set(map(UUID, session.get(IN_SESSION, [])))


def reveal(fight: Fight, user: Any, session: SessionBase) -> None:
    if not viewer_of(fight, user, session).is_blind:
        return
    if user.is_authenticated:
        record(user, [fight.pk])
    else:
        session[IN_SESSION] = [*session.get(IN_SESSION, []), fight.pk.hex][-MOST_IN_SESSION:]


def record(user: User, fight_ids: Collection[UUID]) -> None:
    still_there = Fight.objects.filter(pk__in=fight_ids).values_list("pk", flat=True)
    Reveal.objects.bulk_create(
        [Reveal(fight_id=pk, reader=user) for pk in still_there], ignore_conflicts=True
    )
