from collections.abc import Callable, Iterator
from typing import Any

from fights.ledger.book import Book
from fights.ledger.fates import Fate
from streams.figures import dollars, exact_dollars
from streams.viewers import Viewer

# Format 1 has these words for `fate`. `standing` has those that the pages use.
FORMAT_1_FATES = {Fate.CHALLENGED: "answered", Fate.DEFENDED: "held", Fate.UNTESTED: "held"}


def ledger_export(book: Book, viewer: Viewer) -> dict[str, Any]:
    ledger = book.ledger
    return {
        "note": "One model's reading, not the truth.",
        "model": viewer.model_name(ledger),
        "rounds_read": ledger.rounds_read,
        "cost_usd": None if viewer.is_blind else exact_dollars(ledger.spent_nanos),
        "discarded": book.faults["discarded"],
        "unread_turns": book.faults["unread"],
        "cut_turns": book.faults["cut"],
        "partial": book.is_partial,
        "claims": [
            {
                "fighter": lane.maker.name,
                "gist": lane.claim.gist,
                "fate": FORMAT_1_FATES.get(lane.fate, lane.fate),
                "standing": lane.fate,
                "put_to": [
                    {"round": number, "fighter": lane.fighters[seat].name}
                    for number, seat in lane.claim.presses
                ],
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
    model = viewer.model_name(ledger)
    cost = "" if viewer.is_blind else f" Cost: {dollars(ledger.spent_nanos)}."
    yield (
        f"One model's reading{f' ({escape(model)})' if model else ''}, not the truth. "
        f"Rounds read: {ledger.rounds_read}.{cost}"
    )
    yield " ".join(book.caveats)
    yield book.partial_note
    for lane in book.lanes:
        heading = f"- **{lane.fate.capitalize()} {escape(lane.outcome)}.** {escape(lane.claim.gist)}"
        moves = [f"  - {escape(entry.label)}: “{escape(entry.step.quote.text)}”" for entry in lane.entries]
        yield "\n".join([heading.rstrip(), *moves, *(f"  - {escape(each)}" for each in lane.sequels)])
