"""A speech with the fates of its claims beside their words."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from html import escape, unescape

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from fights.ledger import pressing
from fights.ledger.book import Book
from fights.ledger.fates import UNMARKED
from fights.ledger.lanes import Lane
from fights.ledger.placing import placed_in
from fights.models import Attempt
from fights.record.progress import progress_of
from judging.quotes import Quote
from streams.viewers import Viewer

TAG = re.compile(r'(</?\w+(?:[^>"]|"[^"]*")*>)')
STOP = re.compile(r"[.,;:!?。，！？؟”’)]+")
NOT_SPOKEN = {"math", "button", "details", "small"}  # Their text is not the turn's plain text.
NO_PLACE_FOR_A_NOTE = NOT_SPOKEN | {"a", "code", "pre", "table", "em", "strong", "s", "b", "i", "u"}


@dataclass(frozen=True)
class Mark:
    quote: Quote
    opening: str  # The tag that goes around each stretch of its words.
    note: str


class Margin:
    """For the turns of some rounds. It reads nothing of the others."""

    def __init__(self, book: Book, viewer: Viewer, rounds: Collection[int]) -> None:
        self.book, self.viewer = book, viewer
        self.lanes: dict[int, list[Lane]] = defaultdict(list)
        for lane in book.lanes_of(book.claims.filter(round__in=rounds).exclude(fate__in=UNMARKED)):
            self.lanes[lane.claim.made.turn_id].append(lane)
        if self.lanes and viewer.is_owner:
            self.progress, self.latest = progress_of(book.fight, book.fighters), book.fight.latest_round()

    def speech(self, attempt: Attempt, body: SafeString) -> SafeString:
        if not (lanes := self.lanes.get(attempt.pk)):
            return body
        marks = [
            Mark(lane.claim.made.quote, f'<mark class="point {lane.fate}">', self._render("note", lane))
            for lane in lanes
        ]
        return mark_safe(marked(body, marks) + "".join(self._render("exchange", lane) for lane in lanes))

    def _render(self, part: str, lane: Lane) -> str:
        can_press = self.viewer.is_owner and any(
            pressing.next_turn(self.book.fight, self.progress, lane.claim, each.seat, self.latest)
            for each in lane.yet_to_be_pressed
        )
        context = {"fight": self.book.fight, "lane": lane, "can_press": can_press}
        return render_to_string(f"fights/ledger/margin.html#{part}", context).strip()


def marked(html: str, marks: Sequence[Mark]) -> str:
    """`html` has been through the allowlist. A note whose words are not found in it comes at the end."""
    pieces = list(_pieces(html))
    text = "".join(unescape(piece) for piece, is_spoken, _ in pieces if is_spoken)
    placed = [(_with_its_stop(placed_in(text, mark.quote), text), mark) for mark in marks]
    waiting = sorted((each for each in placed if each[0].text), key=lambda each: each[0].start)
    notes: list[str] = []
    result, at = [], 0
    for piece, is_spoken, takes_a_note in pieces:
        if not is_spoken:
            result.append(piece)
        words = unescape(piece) if is_spoken else ""
        while words:
            quote, mark = waiting[0] if waiting else (Quote(len(text), ""), None)
            is_inside = at >= quote.start
            length = max((quote.end if is_inside else quote.start) - at, 0)
            stretch, words = words[:length], words[length:]
            at += len(stretch)
            safe = escape(stretch, quote=False)
            result.append(f"{mark.opening}{safe}</mark>" if mark and is_inside and stretch.strip() else safe)
            if mark and at >= quote.end:
                notes.append(waiting.pop(0)[1].note)
                if takes_a_note:
                    result, notes = result + notes, []
        if takes_a_note and notes:
            result, notes = result + notes, []
    notes += [mark.note for _, mark in waiting] + [mark.note for quote, mark in placed if not quote.text]
    return "".join(result + notes)


def with_quote_marked(html: str, quote: Quote, *, is_target: bool = True) -> SafeString:
    """A link to `#quote` leads to the target."""
    html = marked(html, [Mark(quote, "<mark>", "")])
    return mark_safe(html.replace("<mark>", '<mark id="quote">', 1) if is_target else html)


def _with_its_stop(quote: Quote, text: str) -> Quote:
    """Or a note would stand between a sentence and its full stop."""
    stop = STOP.match(text, quote.end) if quote.text else None
    return Quote(quote.start, quote.text + stop[0]) if stop else quote


def _pieces(html: str) -> Iterator[tuple[str, bool, bool]]:
    """Each tag or text, with whether it is the speaker's words, and whether a note may follow it."""
    inside: list[str] = []
    for index, piece in enumerate(TAG.split(html)):
        if index % 2 and (name := re.split(r"\W", piece.lstrip("</"))[0]) in NO_PLACE_FOR_A_NOTE:
            inside = inside[:-1] if piece.startswith("</") else [*inside, name]
        yield piece, not index % 2 and NOT_SPOKEN.isdisjoint(inside), not inside
