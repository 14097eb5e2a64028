"""A user's picks, as the rankings count them."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from uuid import UUID, uuid5

from django.db.models import Prefetch

from accounts.models import User
from arena.models import Column, Comparison
from arena.promptsets.lines import Line, lines_of
from providers.catalogue.identity import names_model
from streams.models import Reply


@dataclass(frozen=True)
class Pick:
    """With no winner and not `all_bad`, it is a tie.

    `replies` are those that can be rated, at least two. One that failed or is empty is not among them; a
    loser that the promote stopped part-way is. A model may appear twice.
    """

    id: UUID
    replies: list[Reply]
    winner: Reply | None
    all_bad: bool
    blind: bool
    picked_at: datetime


def picks_of(user: User) -> Iterable[Pick]:
    """Those that count for the rankings, oldest first."""
    sets = user.prompt_sets.filter(is_ranked=True)
    in_sets = (pick for each in sets for line in lines_of(each) for pick in _picks_in_line(line))
    when = attrgetter("picked_at")
    return heapq.merge(_picks_in_chats(user), sorted(in_sets, key=when), key=when)


def _picks_in_line(line: Line) -> Iterable[Pick]:
    """A prompt can have several right answers. Each beats the wrong ones, and they tie with each other."""
    if len(line.marks) < 2:
        return
    good = [answer.reply for answer in line.winners]
    bad = [answer.reply for answer in line.marks if answer not in line.winners]
    prompt = line.prompt
    blind = bool(prompt.expected) or (prompt.judged_blind and not any(map(names_itself, good + bad)))
    picked_at = prompt.judged_at or max(reply.created_at for reply in good + bad)
    contests: list[tuple[list[Reply], Reply | None]] = [([winner, *bad], winner) for winner in good]
    for replies, winner in [*contests, (good or bad, None)]:
        if len(replies) > 1:
            yield Pick(uuid5(replies[0].pk, str(winner)), replies, winner, not good, blind, picked_at)


def _picks_in_chats(user: User) -> Iterable[Pick]:
    columns = Column.objects.select_related("reply").defer("reply__html", "reply__prompt", "reply__reasoning")
    comparisons = (
        Comparison.objects.filter(chat__owner=user, is_ranked=True)
        .exclude(verdict="")
        .order_by("picked_at")
        .prefetch_related(Prefetch("columns", columns))
    )
    for comparison in comparisons.iterator(chunk_size=200):
        if pick := pick_in(comparison, list(comparison.columns.all())):
            yield pick


def pick_in(comparison: Comparison, columns: Sequence[Column]) -> Pick | None:
    """None if there has been no pick, or it was not between two answers."""
    rated = [column.reply for column in columns if can_be_rated(column.reply)]
    winner = next((column.reply for column in columns if column.pk == comparison.winner_id), None)
    if comparison.picked_at is None or len(rated) < 2 or (winner and winner not in rated):
        return None
    return Pick(
        id=comparison.pk,
        replies=rated,
        winner=winner,
        all_bad=comparison.verdict == Comparison.Verdict.ALL_BAD,
        blind=comparison.blind and not any(names_itself(column.reply) for column in columns),
        picked_at=comparison.picked_at,
    )


def can_be_rated(reply: Reply) -> bool:
    is_lost = reply.status in (Reply.Status.FAILED, Reply.Status.INTERRUPTED)
    return reply.origin == Reply.Origin.CALLED and bool(reply.text.strip()) and not is_lost


def names_itself(reply: Reply) -> bool:
    """Whether the answer holds its model's id, family or maker. If so, a pick among it is not blind."""
    return names_model(reply.text, reply.model_id, reply.vendor)
