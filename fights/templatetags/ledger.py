from typing import Any

from django import template

from fights.ledger import actions
from fights.ledger.page import ledger_context
from fights.models import Fight
from streams.viewers import Viewer

register = template.Library()


@register.inclusion_tag("fights/ledger/summary.html")
def ledger_summary(fight: Fight, viewer: Viewer) -> dict[str, Any]:
    if fight.run.is_live:
        return {}
    context = ledger_context(fight, viewer)
    if context["can_begin"] and not context["book"] and (model := actions.suggested_model(fight)):
        context["offer"] = actions.offer(fight, model)
    return context
