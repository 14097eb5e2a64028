from typing import Any

from fights.ledger import pace, pressing
from fights.ledger.book import Book, book_of, current_ledger, readable
from fights.ledger.lanes import SHAPES, Chart
from fights.models import Fight, Ledger, TurnReading
from streams.models import Run
from streams.reasons import Reason
from streams.viewers import Viewer

MOST_PROMPTS = 200
IN_STEP = ["", Reason.WAITING, Reason.OWNER]  # With its fight: reading, caught up, or paused along with it.


def ledger_context(fight: Fight, viewer: Viewer, opened: Ledger | None = None) -> dict[str, Any]:
    """`opened` is one that the owner looks at in place of the one on show."""
    latest, is_over = current_ledger(fight), fight.run.status == Run.Status.FINISHED
    is_busy = latest is not None and latest.run.is_live
    shown = book_of(fight) if latest else None
    context = {
        "fight": fight,
        "viewer": viewer,
        "latest": latest,
        "shapes": SHAPES,
        "book": Book(fight, opened) if opened else shown,
        "shown": shown and shown.ledger,
        "books": [Book(fight, each) for each in readable(fight)] if shown and viewer.is_owner else [],
        "is_over": is_over,
        "can_begin": viewer.is_owner and is_over and not is_busy,
        "is_pressable": viewer.is_owner and pressing.is_possible(fight),
    }
    if latest and latest.run.reason != Reason.DONE:
        is_following = not is_over and latest.run.alongside and latest.run.reason in IN_STEP
        context |= {
            "last_round": pace.last_whole_round(fight),
            "is_following": is_following,
            "has_no_slot": is_following and viewer.is_owner and not pace.spare_slots(fight, latest),
        }
    return context


def turn_prompts(book: Book, charts: list[Chart]) -> list[TurnReading]:
    """The calls that read the rounds in which these claims were made, and the round after."""
    made = [lane.claim.made.round for chart in charts for lane in chart.lanes]
    rounds = (min(made, default=1) - 1, max(made, default=1) + 1)
    readings = book.ledger.readings.filter(attempt__turn__round__range=rounds).exclude(result="")
    return list(readings.select_related("attempt__turn__fighter").order_by("pk")[:MOST_PROMPTS])
