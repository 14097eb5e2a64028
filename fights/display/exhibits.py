"""A fight's exhibits and checked quotes, for one viewer.

Anyone but the owner gets an exhibit's number, the words that a speaker quoted and their page number. Not its
name, which can tell as much as its text.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from fights import orders
from fights.debate.readers import lack_of_room, readers_of
from fights.exhibits.attaching import exhibits_of
from fights.exhibits.checks import CheckedQuote, Checker
from fights.ledger.margin import Mark, marked
from fights.models import Attempt, Exhibit, Fight, Fighter
from fights.record.queries import speeches
from judging.quotes import Quote
from providers.catalogue.choices import Choice
from providers.vendors import BUILTIN, CUSTOM
from streams.viewers import Viewer


@dataclass
class Counts:
    found: int = 0
    not_found: int = 0

    def __str__(self) -> str:
        return f"{self.found} found, {self.not_found} not found"

    def export(self) -> dict[str, int]:
        return vars(self)


@dataclass(frozen=True)
class ShownExhibit:
    number: int
    is_whole: bool
    quotes: list[CheckedQuote]  # Those found in it, each once.
    row: Exhibit | None  # Only for the owner.

    @property
    def title(self) -> str:
        return f"Exhibit {self.number}" + (f": {self.row.name}" if self.row else "")

    @property
    def extent(self) -> str:
        return "" if self.is_whole else "Too long for the smallest model, so all get the same passages of it."

    def export(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "name": self.row.name if self.row else self.title,
            "whole": self.is_whole,
        }


class ShownExhibits:
    caveat = "A quote that is found proves that those words were written, not that they are true."

    def __init__(self, fight: Fight, viewer: Viewer) -> None:
        self.fight, self.viewer = fight, viewer
        self._checker = Checker(fight, exhibits_of(fight))
        self._quotes: dict[int, list[CheckedQuote]] = {}

    def __len__(self) -> int:
        return len(self._checker.finder.exhibits)

    @property
    def are_withheld(self) -> bool:
        return bool(self) and not self.viewer.is_owner

    @cached_property
    def listed(self) -> list[ShownExhibit]:
        places = {each.text: each for _, each in self._spoken if each.place}
        # Read again, since a draft's passages are chosen as it is priced.
        return [
            ShownExhibit(
                row.number,
                not row.excerpt,
                [each for each in places.values() if each.place and each.place.exhibit == row.number],
                row if self.viewer.is_owner else None,
            )
            for row in (exhibits_of(self.fight) if self else [])
        ]

    @property
    def are_whole(self) -> bool:
        return all(each.is_whole for each in self.listed)

    @cached_property
    def counts(self) -> dict[int, Counts]:
        """By seat."""
        counts: dict[int, Counts] = defaultdict(Counts)
        for seat, quote in self._spoken:
            counts[seat].found += quote.found
            counts[seat].not_found += not quote.found
        return counts

    @property
    def counts_by_fighter(self) -> list[tuple[Fighter, Counts]]:
        return [(each, self.counts[each.seat]) for each in self.fight.fighters.all()]

    def quotes_in(self, attempt: Attempt) -> list[CheckedQuote]:
        return [] if attempt.reply.is_live else self._seen(attempt.pk, attempt.quotes)

    def marked(self, attempt: Attempt, body: SafeString) -> SafeString:
        """No Markdown gives these elements, so a speaker cannot write a mark of its own."""
        marks = [
            Mark(
                Quote(each.start, each.as_written),
                f'<mark class="cited {"found" if each.found else "not-found"}">',
                render_to_string(
                    "fights/exhibits/parts.html#check",
                    {"quote": each, "link": each.place and each.place.link(self.fight.pk)},
                ).strip(),
            )
            for each in self.quotes_in(attempt)
        ]
        return mark_safe(marked(body, marks)) if marks else body

    @cached_property
    def _spoken(self) -> list[tuple[int, CheckedQuote]]:
        if not self:
            return []
        said = speeches().filter(turn__fight=self.fight).order_by("turn__round", "turn__fighter__seat")
        rows = said.values_list("turn__fighter__seat", "pk", "quotes")
        return [(seat, each) for seat, pk, stored in rows for each in self._seen(pk, stored)]

    def _seen(self, attempt_id: int, stored: Any) -> list[CheckedQuote]:
        if attempt_id not in self._quotes:
            quotes = self._checker.quotes_in(attempt_id, stored)
            self._quotes[attempt_id] = [each.seen_by(self.viewer) for each in quotes]
        return self._quotes[attempt_id]


def quote_export(quote: CheckedQuote) -> dict[str, Any]:
    return {
        "exhibit": quote.exhibit,
        "text": quote.text,
        "found": quote.found,
        "found_in": quote.place and quote.place.exhibit,
        "page": (quote.place and quote.place.page) or None,
    }


@dataclass(frozen=True)
class Receivers:
    """Where a draft's exhibits will go."""

    vendors: list[str]
    overhearing: list[str]  # These get only the speeches.
    smallest: Choice | None
    problem: str


def receivers_of(draft: Fight) -> Receivers | None:
    if not draft.exhibits.exists():
        return None
    readers = readers_of(draft)
    others = [each for each in orders.ordered_with(draft) if not each.reads_exhibits and each.can_be_priced()]
    vendors = list(dict.fromkeys(_receiver(each.model) for each in readers))
    overhearing = dict.fromkeys(_receiver(model) for each in others for model in each.choices())
    smallest = min(readers, key=lambda each: each.allowance).model if readers else None
    return Receivers(
        vendors, [each for each in overhearing if each not in vendors], smallest, lack_of_room(draft)
    )


def _receiver(model: Choice) -> str:
    connection = model.connection
    if connection.vendor == BUILTIN:
        return "the built-in model on this site"
    if connection.is_pooled:
        return "this site's provider" if connection.vendor == CUSTOM else connection.vendor_details.name
    host = urlsplit(connection.base_url).hostname
    name = connection.name if connection.vendor == CUSTOM else connection.vendor_details.name
    return f"{name} ({host})" if host else name
