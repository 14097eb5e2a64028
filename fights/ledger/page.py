from typing import Any

from fights.ledger.book import book_of
from fights.ledger.lanes import SHAPES
from fights.models import Fight
from streams.models import Run
from streams.viewers import Viewer


def ledger_context(fight: Fight, viewer: Viewer) -> dict[str, Any]:
    latest = fight.ledgers.select_related("run").last()
    is_busy = latest is not None and latest.run.is_live
    return {
        "fight": fight,
        "viewer": viewer,
        "latest": latest,
        "shapes": SHAPES,
        "book": book_of(fight) if latest else None,
        "can_begin": viewer.is_owner and fight.run.status == Run.Status.FINISHED and not is_busy,
    }
