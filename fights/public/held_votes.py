"""A visitor's votes wait in the session, and are cast when the visitor signs in."""

import time
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.sessions.backends.base import SessionBase
from django.http import HttpRequest
from django.utils.html import format_html

from accounts.models import User
from common.refusals import Refusal
from fights.models import Fight, HeldVote
from fights.public import reveals, votes

IN_SESSION = "held_votes"
MOST_HELD = 20
HELD_SECONDS = 24 * 3600  # Whoever signs in on this browser after that may be someone else.


def hold(fight: Fight, session: SessionBase, name: str) -> bool:
    """False after an empty name, which withdraws it."""
    held = {key: vote for key, vote in session.get(IN_SESSION, {}).items() if key != fight.pk.hex}
    if name.strip():
        fighter = votes.chosen(fight, name)
        votes.require_open(fight, fighter)
        choice = fighter.name if fighter else votes.DRAW
        held[fight.pk.hex] = [choice, fight.pk in reveals.seen_in(session), time.time()]
    session[IN_SESSION] = dict(list(held.items())[-MOST_HELD:])
    return fight.pk.hex in held


def keep_for_new_account(request: HttpRequest, user: User, **kwargs: Any) -> None:
    """The link that confirms its address may be opened in another browser."""
    held = _in_session(request.session, user)
    HeldVote.objects.bulk_create(held.values())
    reveals.record(user, reveals.seen_in(request.session) - held.keys())


def cast_at_sign_in(request: HttpRequest, user: User, **kwargs: Any) -> None:
    here = _in_session(request.session, user)
    stored = {each.fight_id: each for each in user.held_votes.select_related("fight__run")}
    for held in (stored | here).values():
        _cast(request, held, links_back=held.fight_id not in here)
    if stored:
        user.held_votes.all().delete()
    # After the votes, which may have been made before these.
    reveals.record(user, reveals.seen_in(request.session))
    for key in (IN_SESSION, reveals.IN_SESSION):
        request.session.pop(key, None)


def _in_session(session: SessionBase, user: User) -> dict[UUID, HeldVote]:
    held = session.get(IN_SESSION, {})
    found = {}
    for fight in Fight.objects.filter(pk__in=list(held)).select_related("run"):
        choice, after_reveal, held_at = held[fight.pk.hex]
        if time.time() - held_at < HELD_SECONDS:
            found[fight.pk] = HeldVote(fight=fight, voter=user, choice=choice, after_reveal=after_reveal)
    return found


def _cast(request: HttpRequest, held: HeldVote, *, links_back: bool) -> None:
    fight, vote = held.fight, f"Your vote for {_in_words(held.choice)}"
    if not fight.is_public:
        messages.warning(request, f"{vote} was not cast: that fight is no longer public.", fail_silently=True)
        return
    try:
        votes.cast(fight, held.voter, votes.chosen(fight, held.choice), has_seen=held.after_reveal)
    except Refusal as refusal:
        messages.warning(request, f"{vote} was not cast. {refusal}", fail_silently=True)
        return
    if links_back:
        link = format_html(
            '{} is cast. <a href="{}#ending">See the fight</a>.', vote, fight.get_absolute_url()
        )
        messages.info(request, link, fail_silently=True)
    else:
        messages.success(request, f"{vote} is cast.", fail_silently=True)


def _in_words(choice: str) -> str:
    return "a draw" if choice == votes.DRAW else choice
