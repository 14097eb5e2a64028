"""Which earlier exchanges go along with a prompt."""

from collections.abc import Sequence

from arena.comparisons.turns import earlier_answers
from arena.models import Chat, Column, Comparison, Exchange
from streams.models import Reply


def chat_so_far(chat: Chat, before: int | None = None) -> list[Exchange]:
    exchanges = Exchange.objects.filter(chat=chat, is_current=True).select_related("question", "answer")
    unread = [
        "question__excerpts",
        "question__memory",
        "question__system_prompt",
        "answer__html",
        "answer__prompt",
        "answer__reasoning",
    ]
    return list((exchanges if before is None else exchanges.filter(number__lt=before)).defer(*unread))


def before_column(comparison: Comparison, column: Column | None = None) -> list[Exchange]:
    """With threads, the chat so far and then the column's own answers, as Promote would save them."""
    if not comparison.threads:
        return []
    own = earlier_answers(column) if column and not column.is_merge else []
    before = None if comparison.earlier_exchanges is None else comparison.earlier_exchanges + 1
    return chat_so_far(comparison.chat, before) + [
        Exchange(question=asked, answer=answer) for asked, answer in own
    ]


def remembered(earlier: Sequence[Exchange], prompt: str) -> list[Exchange]:
    """Not one that was unanswered or declined, nor an unfinished one whose prompt was typed again."""
    kept: list[Exchange] = []
    next_prompt = prompt
    for each in reversed(earlier):
        is_unfinished = each.answer.status != Reply.Status.DONE
        was_retyped = is_unfinished and each.question.text.split() == next_prompt.split()
        if not (each.is_left_out or was_retyped):
            kept.append(each)
            next_prompt = each.question.text
    return kept[::-1]
