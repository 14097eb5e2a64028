from typing import Any

from django import template

from fights.display.memo.page import memo_context
from fights.models import Fight
from streams.models import Run
from streams.viewers import Viewer

register = template.Library()


@register.simple_tag
def memo_of(fight: Fight, viewer: Viewer) -> dict[str, Any]:
    """While the fight goes on, its page is for following it."""
    return memo_context(fight, viewer) if fight.run.status == Run.Status.FINISHED else {}
