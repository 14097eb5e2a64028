from typing import Any

from django import template
from django.utils.safestring import SafeString

from fights.display.rounds import ShownTurn
from fights.ledger import actions, pace
from fights.ledger.margin import Margin
from fights.ledger.page import ledger_context
from fights.models import Fight, LedgerKeeper
from streams.models import Run
from streams.viewers import Viewer

register = template.Library()


@register.inclusion_tag("fights/ledger/summary.html")
def ledger_summary(fight: Fight, viewer: Viewer) -> dict[str, Any]:
    context = ledger_context(fight, viewer)
    if context["can_begin"] and not context["book"] and (model := actions.suggested_model(fight)):
        context["offer"] = actions.offer(fight, model)
    is_own_draft = viewer.is_owner and fight.run.status == Run.Status.DRAFT
    if is_own_draft and (keeper := LedgerKeeper.objects.filter(fight=fight).first()):
        context["has_no_slot"] = not pace.spare_slots(fight, keeper)
    return context


@register.simple_tag(takes_context=True)
def with_margin(context: template.Context, turn: ShownTurn) -> SafeString:
    """The turn's body with the ledger's marks. It takes `history` and `rounds` from the page."""
    history = context["history"]
    if history.book is None or turn.reply.is_live:
        return turn.reply.body
    if Margin not in context.render_context.dicts[0]:  # The first of these lasts for the whole page.
        shown = [each.number for each in context["rounds"] if each.turns]
        context.render_context.dicts[0][Margin] = Margin(history.book, history.viewer, shown)
    margin: Margin = context.render_context.dicts[0][Margin]
    return margin.speech(turn.attempt, turn.reply.body)
