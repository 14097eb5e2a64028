"""Which earlier exchanges go along with a prompt."""

from collections.abc import Sequence

from arena.models import Exchange
from streams.models import Reply


def remembered(earlier: Sequence[Exchange], prompt: str) -> list[Exchange]:
    """Not one that was refused, nor an unfinished one whose prompt was typed again.

    A prompt that was stopped before its first word joins the next, and so shares that one's fate.
    """
    kept: list[Exchange] = []
    next_prompt, next_goes = prompt, True
    for each in reversed(earlier):
        is_unfinished = each.answer.status != Reply.Status.DONE
        was_retyped = is_unfinished and each.question.text.split() == next_prompt.split()
        if was_retyped:
            continue
        next_goes = not each.was_refused and (next_goes or bool(each.answer.text.strip()))
        next_prompt = each.question.text
        if next_goes:
            kept.append(each)
    return kept[::-1]
