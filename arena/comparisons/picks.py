"""A user's picks and checked prompts, as the rankings count them."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

from django.db.models import Prefetch

from accounts.models import User
from arena.comparisons.versions import replies_of
from arena.models import Column, ColumnVersion, Comparison, Overrides
from arena.promptsets.lines import Line, lines_of
from providers.catalogue.identity import names_model
from streams.models import Reply


@dataclass(frozen=True)
class Pick:
    """One comparison, or one prompt of a set. In a tie all its answers win, and if all were bad none does.

    `replies` are those that can be rated, at least two. One that failed or was cut is not among them; an
    empty one is, and so is a loser that the promote stopped part-way. A model may appear twice.
    """

    replies: list[Reply]
    winners: list[Reply]
    blind: bool
    picked_at: datetime
    is_check: bool = False  # Sparring settled it, and not the user.
    settings: dict[Reply, Overrides] = field(default_factory=dict)


def picks_of(user: User) -> Iterable[Pick]:
    """Those that count for the rankings, oldest first."""
    lines = (line for each in user.prompt_sets.filter(is_ranked=True) for line in lines_of(each))
    in_sets = (_pick_in_line(line) for line in lines if len(line.marks) > 1)
    when = attrgetter("picked_at")
    return heapq.merge(_picks_in_chats(user), sorted(in_sets, key=when), key=when)


def _pick_in_line(line: Line) -> Pick:
    prompt, replies = line.prompt, [answer.reply for answer in line.marks]
    return Pick(
        replies=replies,
        winners=[answer.reply for answer in line.winners],
        blind=not line.verdict or (prompt.judged_blind and not any(map(names_itself, replies))),
        picked_at=prompt.judged_at or max(reply.created_at for reply in replies),
        is_check=not line.verdict,
    )


def _picks_in_chats(user: User) -> Iterable[Pick]:
    columns = Column.objects.select_related("reply").defer("reply__html", "reply__prompt", "reply__reasoning")
    set_aside = ColumnVersion.objects.filter(reply__column=None).select_related("reply")
    comparisons = (
        Comparison.objects.filter(chat__owner=user, is_ranked=True)
        .exclude(verdict="")
        .order_by("picked_at")
        .prefetch_related(Prefetch("columns", columns), Prefetch("columns__versions", set_aside))
    )
    for comparison in comparisons.iterator(chunk_size=200):
        if pick := pick_in(comparison, list(comparison.columns.all())):
            yield pick


def pick_in(comparison: Comparison, columns: Sequence[Column]) -> Pick | None:
    """None if there has been no pick, or it was not between two answers that can be rated."""
    rated = [column for column in columns if _can_be_rated(column.reply)]
    is_tie = comparison.verdict == Comparison.Verdict.TIE
    winners = [
        column.reply
        for column in rated
        if (is_tie or column.pk == comparison.winner_id) and not column.reply.is_empty
    ]
    is_all_bad = comparison.verdict == Comparison.Verdict.ALL_BAD
    if comparison.picked_at is None or len(rated) < 2 or not (winners or is_all_bad):
        return None
    return Pick(
        replies=[column.reply for column in rated],
        winners=winners,
        blind=comparison.blind and not any(map(_gave_itself_away, columns)),
        picked_at=comparison.picked_at,
        settings={column.reply: column for column in rated},
    )


def has_answer(reply: Reply) -> bool:
    is_lost = reply.status in (Reply.Status.FAILED, Reply.Status.INTERRUPTED)
    return reply.origin == Reply.Origin.CALLED and bool(reply.text.strip()) and not is_lost


def _can_be_rated(reply: Reply) -> bool:
    return reply.is_empty or (has_answer(reply) and not reply.was_cut)


def _gave_itself_away(column: Column) -> bool:
    return any(map(names_itself, {column.reply, *replies_of(column)}))


def names_itself(reply: Reply) -> bool:
    """Whether the answer holds its model's id, family or maker. If so, a pick among it is not blind."""
    return names_model(reply.text, reply.model_id, reply.vendor)
