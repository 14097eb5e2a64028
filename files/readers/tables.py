"""Rows of cells as a Markdown table."""

from collections.abc import Iterable, Sequence

from files.readers import faults


def table(rows: Iterable[Sequence[str]]) -> str:
    """Empty rows and columns are left out. The first row is the head."""
    kept = [cells for row in rows if any(cells := [_cell(text) for text in row])]
    if not kept:
        return ""
    used = sorted({column for row in kept for column, text in enumerate(row) if text})
    faults.check_characters(len(kept) * len(used))
    lines = [[row[column] if column < len(row) else "" for column in used] for row in kept]
    lines.insert(1, ["---"] * len(used))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")
