from typing import Any

from django import template

from fights.display.verdicts import verdict_context
from fights.models import Fight
from fights.record.self_judging import self_judged_fights
from streams.viewers import Viewer

register = template.Library()
register.simple_tag(self_judged_fights)


@register.inclusion_tag("fights/verdicts/summary.html")
def panel_summary(fight: Fight, viewer: Viewer) -> dict[str, Any]:
    return {} if fight.run.is_live else verdict_context(fight, viewer)
