"""Which earlier exchanges go along with a prompt."""

from collections.abc import Sequence

from arena.models import Exchange
from streams.models import Reply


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
