"""An exhibit's text, cut up for a page that shows one quote in its place."""

from dataclasses import dataclass

from fights.exhibits.finding import ExhibitText
from fights.ledger.margin import with_quote_marked
from files import sections
from judging.quotes import Quote, Span
from streams.markdown.rendering import plain, render

SHEET_CHARACTERS = 60_000
NOT_MARKDOWN = {"PDF", "text", "JSON", "email", "zip"}  # The other kinds of file are read into Markdown.


@dataclass(frozen=True)
class Stretch:
    place: str
    before: str
    quoted: str
    after: str
    begins_the_quote: bool
    is_markdown: bool

    @property
    def formatted(self) -> str:
        """Blank if it is not Markdown, or if formatting would hide the quote."""
        if not self.is_markdown:
            return ""
        html = render(self.before + self.quoted + self.after)
        if not self.quoted:
            return html
        quote = Quote(len(plain(self.before)), self.quoted)
        html = with_quote_marked(html, quote, is_target=self.begins_the_quote)
        return html if "</mark>" in html else ""


def sheets_of(text: ExhibitText, quote: Span) -> list[list[Stretch]]:
    """Each sheet is as much as one page of the site shows."""
    sheets: list[list[Stretch]] = [[]]
    filled, is_markdown = 0, text.exhibit.file.content.kind not in NOT_MARKDOWN
    for part, at in zip(text.parts, text.starts, strict=False):
        for piece in sections.pieces(part.text, SHEET_CHARACTERS):
            start, end = (max(each - at, 0) for each in (quote[0], max(quote)))
            is_first = at <= quote[0] < at + len(piece)
            if filled + len(piece) > SHEET_CHARACTERS and (is_first or not piece[start:end]):
                sheets, filled = [*sheets, []], 0
            sheets[-1].append(
                Stretch(part.place, piece[:start], piece[start:end], piece[end:], is_first, is_markdown)
            )
            at, filled = at + len(piece), filled + len(piece)
    return sheets
