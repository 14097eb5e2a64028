from collections.abc import Callable, Iterator
from typing import Any

from fights.ledger.book import Book
from streams.figures import dollars, exact_dollars
from streams.viewers import Viewer


def ledger_export(book: Book, viewer: Viewer) -> dict[str, Any]:
    ledger = book.ledger
    return {
        "note": "One model's reading, not the truth.",
        "model": viewer.model_name(ledger),
        "rounds_read": ledger.rounds_read,
        "cost_usd": exact_dollars(ledger.run.spent_nanos),
        "discarded": book.faults["discarded"],
        "unread_turns": book.faults["unread"],
        "cut_turns": book.faults["cut"],
        "partial": book.is_partial,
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


def ledger_blocks(book: Book, viewer: Viewer, escape: Callable[[str], str]) -> Iterator[str]:
    """For the Markdown export."""
    ledger = book.ledger
    yield "## The argument ledger"
    yield (
        f"One model's reading ({escape(viewer.model_name(ledger) or '')}), not the truth. "
        f"Rounds read: {ledger.rounds_read}. Cost: {dollars(ledger.run.spent_nanos)}."
    )
    yield " ".join(book.caveats)
    yield book.partial_note
    for lane in book.lanes:
        heading = f"- **{lane.fate.capitalize()} {escape(lane.outcome)}.** {escape(lane.claim.gist)}"
        moves = [f"  - {escape(entry.label)}: “{escape(entry.step.quote.text)}”" for entry in lane.entries]
        yield "\n".join([heading.rstrip(), *moves])
