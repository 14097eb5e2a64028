from typing import Any

from fights.ledger.book import book_of
from fights.ledger.lanes import SHAPES
from fights.models import Fight
from streams.models import Run


def ledger_context(fight: Fight, *, is_owner: bool) -> dict[str, Any]:
    latest = fight.ledgers.select_related("run").last()
    is_busy = latest is not None and latest.run.is_live
    return {
        "fight": fight,
        "is_owner": is_owner,
        "latest": latest,
        "shapes": SHAPES,
        "book": book_of(fight) if latest else None,
        "can_begin": is_owner and fight.run.status == Run.Status.FINISHED and not is_busy,
    }
