from typing import Any

from fights.ledger.book import Book, book_of, readable
from fights.ledger.lanes import SHAPES
from fights.models import Fight, Ledger
from streams.models import Run
from streams.viewers import Viewer


def ledger_context(fight: Fight, viewer: Viewer, opened: Ledger | None = None) -> dict[str, Any]:
    """`opened` is one that the owner looks at in place of the one on show."""
    latest = fight.ledgers.select_related("run").last()
    is_busy = latest is not None and latest.run.is_live
    shown = book_of(fight) if latest else None
    return {
        "fight": fight,
        "viewer": viewer,
        "latest": latest,
        "shapes": SHAPES,
        "book": Book(fight, opened) if opened else shown,
        "shown": shown and shown.ledger,
        "books": [Book(fight, each) for each in readable(fight)] if shown and viewer.is_owner else [],
        "can_begin": viewer.is_owner and fight.run.status == Run.Status.FINISHED and not is_busy,
    }
