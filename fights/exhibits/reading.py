"""An exhibit's text, cut up for a page that shows one quote in its place."""

from dataclasses import dataclass

from fights.exhibits.finding import ExhibitText
from files import sections
from judging.quotes import Span

SHEET_CHARACTERS = 60_000


@dataclass(frozen=True)
class Stretch:
    place: str
    before: str
    quoted: str
    after: str
    begins_the_quote: bool


def sheets_of(text: ExhibitText, quote: Span) -> list[list[Stretch]]:
    """Each sheet is as much as one page of the site shows."""
    sheets: list[list[Stretch]] = [[]]
    filled = 0
    for part, at in zip(text.parts, text.starts, strict=False):
        for piece in sections.pieces(part.text, SHEET_CHARACTERS):
            start, end = (max(each - at, 0) for each in (quote[0], max(quote)))
            is_first = at <= quote[0] < at + len(piece)
            if filled + len(piece) > SHEET_CHARACTERS and (is_first or not piece[start:end]):
                sheets, filled = [*sheets, []], 0
            sheets[-1].append(Stretch(part.place, piece[:start], piece[start:end], piece[end:], is_first))
            at, filled = at + len(piece), filled + len(piece)
    return sheets
