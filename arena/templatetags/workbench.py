from collections.abc import Iterable
from typing import Any

from django import template

from arena.comparisons.distinctions import labels_of, shared_labels
from arena.differences.sides import twins_of
from arena.previews.finding import may_have_preview

register = template.Library()
register.filter("apart_from", labels_of)
register.filter("shared_labels", shared_labels)
register.filter("twins_in", twins_of)
register.filter("may_have_preview", may_have_preview)

SHORT_PROMPT = 120


@register.filter
def may_have_previews(answers: Iterable[Any]) -> bool:
    """Each has a `reply`: a turn's entries, or a shared prompt's answers."""
    return any(may_have_preview(reply.text) for each in answers if (reply := each.reply))


@register.filter
def extent_if_long(prompt: str) -> str:
    """Empty for a prompt that needs no folding."""
    if (lines := len(prompt.strip().splitlines())) > 1:
        return f"{lines:,} lines"
    return f"{len(prompt):,} characters" if len(prompt) > SHORT_PROMPT else ""
