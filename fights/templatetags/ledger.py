from typing import Any

from django import template
from django.utils.safestring import SafeString

from fights.display.history import History
from fights.display.rounds import Round, ShownTurn
from fights.ledger import actions, pace
from fights.ledger.margin import Margin
from fights.ledger.page import ledger_context
from fights.models import Fight, LedgerKeeper
from providers.vendors import BUILTIN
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
        context["is_too_weak"] = keeper.vendor == BUILTIN
    return context


@register.simple_tag
def ledger_margin(history: History, rounds: list[Round]) -> Margin | None:
    numbers = [each.number for each in rounds if each.turns]
    return Margin(history.book, history.viewer, numbers) if history.book else None


@register.simple_tag
def with_marks(turn: ShownTurn, margin: Margin | None) -> SafeString:
    return margin.speech(turn.attempt, turn.body) if margin and not turn.reply.is_live else turn.body
