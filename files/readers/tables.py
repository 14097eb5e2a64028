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


def mark_hidden(rows: list[list[str]], hidden_rows: Iterable[int], hidden_columns: Iterable[range]) -> None:
    """Says so in the first filled cell of each."""
    for cells in (rows[row] for row in hidden_rows if row < len(rows)):
        if (first := next((column for column, text in enumerate(cells) if text), None)) is not None:
            cells[first] = f"(hidden row) {cells[first]}"
    width = max(map(len, rows), default=0)
    for column in (column for span in hidden_columns for column in range(span.start, min(span.stop, width))):
        if head := next((cells for cells in rows if column < len(cells) and cells[column]), None):
            head[column] = f"(hidden column) {head[column]}"
