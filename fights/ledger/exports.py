from collections.abc import Callable, Iterator
from typing import Any

from fights.ledger.book import book_of
from fights.models import Fight
from streams.figures import exact_dollars
from streams.viewers import Viewer


def ledger_export(fight: Fight, viewer: Viewer) -> dict[str, Any] | None:
    book = book_of(fight)
    if book is None:
        return None
    ledger = book.ledger
    return {
        "note": "One model's reading, not the truth.",
        "model": viewer.model_name(ledger),
        "rounds_read": ledger.rounds_read,
        "cost_usd": exact_dollars(ledger.run.spent_nanos),
        "discarded": book.faults["discarded"],
        "unread_turns": book.faults["unread"],
        "claims": [
            {
                "fighter": lane.maker.name,
                "gist": lane.claim.gist,
                "fate": lane.fate,
                "moves": [
                    {
                        "round": entry.step.round,
                        "fighter": entry.fighter.name,
                        "move": entry.step.kind,
                        "quote": entry.step.quote.text,
                    }
                    for entry in lane.entries
                ],
            }
            for lane in book.lanes
        ],
    }


def ledger_blocks(fight: Fight, viewer: Viewer, escape: Callable[[str], str]) -> Iterator[str]:
    """For the Markdown export."""
    book = book_of(fight)
    if book is None:
        return
    yield "## The argument ledger"
    yield (
        f"One model's reading ({escape(viewer.model_name(book.ledger) or '')}), not the truth. "
        f"Rounds read: {book.ledger.rounds_read}. Entries discarded: {book.faults['discarded']}."
    )
    if book.is_partial:
        yield f"It shows how things stood after round {book.ledger.rounds_read}; later rounds were not read."
    for lane in book.lanes:
        heading = f"- **{lane.fate.capitalize()} {escape(lane.outcome)}.** {escape(lane.claim.gist)}"
        moves = [f"  - {escape(entry.label)}: “{escape(entry.step.quote.text)}”" for entry in lane.entries]
        yield "\n".join([heading.rstrip(), *moves])
