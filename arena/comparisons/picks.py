"""A user's picks and checked prompts, as the rankings count them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from django.db.models import Prefetch

from accounts.models import User
from arena.comparisons.turns import threads_of
from arena.models import ColumnSettings, ColumnVersion, Comparison, Contender
from arena.promptsets.picks import Contest, contests_in
from providers.catalogue.identity import names_model
from streams.models import Reply


@dataclass(frozen=True)
class Pick:
    """One comparison, or one prompt of a set. In a tie all its answers win, and if all were bad none does.

    `replies` are those that can be rated, at least two. One that failed or was cut is not among them; an
    empty one is, and so is a loser that the promote stopped part-way. A model may appear twice. A thread is
    rated as its last answer, and only if every one of its answers can be. A merge is never rated.
    """

    replies: list[Reply]
    winners: list[Reply]
    blind: bool
    picked_at: datetime
    is_check: bool = False  # Sparring settled it, and not the user.
    settings: dict[Reply, ColumnSettings] = field(default_factory=dict)
    earlier: dict[Reply, list[Reply]] = field(default_factory=dict)  # What came before each in its thread.


def picks_of(user: User) -> Iterable[Pick]:
    """Those that count for the rankings: the chats', oldest first, and then each set's."""
    in_sets = (map(_pick_in_set, contests_in(each)) for each in user.prompt_sets.filter(is_ranked=True))
    return chain(_picks_in_chats(user), *in_sets)


def _pick_in_set(contest: Contest) -> Pick:
    prompt, replies = contest.prompt, [answer.reply for answer in contest.marks]
    return Pick(
        replies=replies,
        winners=[answer.reply for answer, is_good in contest.marks.items() if is_good],
        blind=contest.is_check or (prompt.judged_blind and not any(map(names_itself, replies))),
        picked_at=prompt.judged_at or max(reply.created_at for reply in replies),
        is_check=contest.is_check,
        settings={answer.reply: Contender(**answer.entrant.overrides) for answer in contest.marks},
    )


def _picks_in_chats(user: User) -> Iterable[Pick]:
    unread = ["analysis", "reply__html", "reply__prompt", "reply__reasoning"]
    versions = ColumnVersion.objects.select_related("reply").defer(*unread)
    comparisons = (
        Comparison.objects.filter(chat__owner=user, is_ranked=True)
        .exclude(verdict="")
        .order_by("picked_at")
        .prefetch_related("past_turns", Prefetch("columns__versions", versions))
    )
    return filter(None, map(pick_in, comparisons.iterator(chunk_size=200)))


def pick_in(comparison: Comparison) -> Pick | None:
    """None if there has been no pick, or it was not between two answers that can be rated."""
    threads = threads_of(comparison, comparison.picked_turns)
    rated = {
        column: [entry.reply for entry in thread if entry.reply.origin == Reply.Origin.CALLED]
        for column, thread in threads.items()
        if thread and not any(is_gap(entry.reply) for entry in thread)
    }
    rated = {column: replies for column, replies in rated.items() if replies}
    is_tie = comparison.verdict == Comparison.Verdict.TIE
    winners = [
        replies[-1]
        for column, replies in rated.items()
        if (is_tie or column.pk == comparison.winner_id) and not replies[-1].is_empty
    ]
    is_all_bad = comparison.verdict == Comparison.Verdict.ALL_BAD
    if comparison.picked_at is None or len(rated) < 2 or not (winners or is_all_bad):
        return None
    tries = (reply for thread in threads.values() for entry in thread for reply in entry.tries)
    return Pick(
        replies=[replies[-1] for replies in rated.values()],
        winners=winners,
        blind=comparison.blind and not any(map(names_itself, tries)),
        picked_at=comparison.picked_at,
        settings={replies[-1]: column for column, replies in rated.items()},
        earlier={replies[-1]: replies[:-1] for replies in rated.values()},
    )


def has_answer(reply: Reply) -> bool:
    is_lost = reply.status in (Reply.Status.FAILED, Reply.Status.INTERRUPTED)
    return reply.origin == Reply.Origin.CALLED and bool(reply.text.strip()) and not is_lost


def can_be_rated(reply: Reply) -> bool:
    return reply.is_empty or (has_answer(reply) and not reply.was_cut)


def is_gap(reply: Reply) -> bool:
    """A thread that was run again begins with copies. They are not rated, but only a broken one is a gap."""
    is_sound_copy = reply.origin == Reply.Origin.COPIED and reply.status == Reply.Status.DONE
    return not (can_be_rated(reply) or (is_sound_copy and not reply.was_cut))


def names_itself(reply: Reply) -> bool:
    """Whether the answer holds its model's id, family or maker. If so, a pick among it is not blind."""
    return names_model(reply.text, reply.model_id, reply.vendor)
