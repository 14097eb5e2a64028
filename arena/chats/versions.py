"""The versions that regenerating and editing give an exchange. A worse one gives way to the one before it."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q

from arena.comparisons.turns import entry_of
from arena.models import Chat, ColumnVersion, Exchange, Proposal, Question, Step
from streams.models import Reply, Run


@dataclass(frozen=True)
class Version:
    """One answer to an exchange or in a column, as pages and exports list it."""

    question: Question
    reply: Reply
    is_current: bool
    steps: tuple[Step, ...] = ()
    proposals: tuple[Proposal, ...] = ()
    promoted_from: ColumnVersion | None = None


def versions_of(exchanges: list[Exchange]) -> list[Version]:
    """Oldest first. One that was promoted brings the other answers of its column."""
    found = []
    for each in exchanges:
        promoted = getattr(each.answer, "column_version", None)
        for reply in entry_of(promoted).tries if promoted else [each.answer]:
            if reply == each.answer:
                steps, proposals = tuple(each.steps.all()), tuple(each.proposals.all())
                found.append(Version(each.question, reply, each.is_current, steps, proposals, promoted))
            else:
                found.append(Version(each.question, reply, is_current=False))
    return found


def counts_in(chat: Chat, which: Q) -> dict[int, int]:
    """How many `versions_of` gives for each number, without reading them."""
    counts: dict[int, int] = defaultdict(int)
    rows = chat.exchanges.filter(which)
    turns = ["answer__column_version__past_turn", "answer__column_version__column__versions__past_turn"]
    for number, own_turn, turn in rows.values_list("number", *turns):
        counts[number] += turn == own_turn
    return counts


def better_of(exchange: Exchange) -> Exchange:
    """It, or the version that it displaced."""
    earlier = exchange.fallback
    return earlier if earlier and exchange.answer.is_worse_than(earlier.answer) else exchange


def keep_the_better(run: Run) -> None:
    """Once its run has ended, and so before a prompt that waits behind it is sent."""
    for exchange in Exchange.objects.filter(answer__run=run).exclude(fallback=None):
        kept = better_of(exchange) if exchange.is_current else None
        Exchange.objects.filter(pk=exchange.pk).update(fallback=None, is_current=False)
        if kept:
            Exchange.objects.filter(pk=kept.pk).update(is_current=True)
