"""What the verdict's page, and its summary on the fight's page, show."""

from contextlib import suppress
from typing import Any

from common.refusals import Refusal
from fights.models import Fight
from fights.verdicts import panels
from fights.verdicts.verdict import CAVEAT, standing, verdicts_of
from streams.viewers import Viewer


def verdict_context(fight: Fight, viewer: Viewer) -> dict[str, Any]:
    verdicts = verdicts_of(fight, viewer)
    latest, shown = next(iter(verdicts), None), standing(verdicts)
    context = {
        "fight": fight,
        "viewer": viewer,
        "latest": latest,
        "verdict": shown,
        "other_verdicts": [each for each in verdicts if each is not shown and each.is_over],
        "caveat": CAVEAT,
        "can_ask_panel": False,
    }
    if viewer.is_owner and not (latest and latest.run.is_live):
        try:
            panels.require_judgeable(fight)
        except Refusal as refusal:
            return context | {"why_not": str(refusal)}
        context["can_ask_panel"] = True
        if latest and latest.unread:
            with suppress(Refusal):  # A judge that has lost its connection or its price needs a new panel.
                context["price_again"] = panels.price_again(latest.panel)
    return context
