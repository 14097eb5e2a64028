"""The one way to find a quote in an exhibit: `Finder(exhibits).find(number, words)` gives its `Place`."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from uuid import UUID

from django.urls import reverse

from fights.models import Exhibit
from judging.quotes import Quote, Source
from streams.viewers import Viewer

AROUND = 160  # Characters either side.
NOTHING = "\N{ZERO WIDTH SPACE}"  # The quote check passes over it, and every place stays where it was.
EDGE_LINES, LONGEST_RUNNING_LINE = 2, 120

# Readers of files write Markdown, and a quote may have it or not.
_MARKUP = re.compile(
    r"""(?<!\d)\*{2,3} | \*{2,3}(?!\d) | (?<![\w*])[*_]{1,2}(?=[^\s*_]) | (?<=[^\s*_])[*_]{1,2}(?![\w*])
    | ^[ ]{0,8}(?:\#{1,6}|[*•]|>(?![ ]?\W?\d))(?=[ ]) | \\(?=[|*_\[\]\#])
    | \[(?=[^\[\]\n]{1,200}\]\([^\s()]{1,500}\)) | \]\([^\s()]{1,500}\)""",
    re.VERBOSE | re.MULTILINE,
)
_ADDED_BY_THE_QUOTER = re.compile(
    r"\s?\[(?:sic|emphasis \w+|(?:page|slide) \d+)\]|\[([^\W\d])\]", re.IGNORECASE
)
_NUMBERED = re.compile(r"(?:page|slide|chapter) \d+")
_LINE = re.compile(r"\S.*")
_TABLE_RULE = re.compile(r"(?:\| :?-{3,}:? )+\| \| ?")
FIGURE = re.compile(r"\d[\d,.]*\d")


@dataclass(frozen=True)
class Place:
    """Plain values, so that it can be stored as JSON. Show a reader only `seen_by(viewer)`."""

    exhibit: int
    page: str  # Such as "page 3" or "slide 2". It names nothing, so anyone may see it.
    name: str = ""  # The file's own word for the place, such as "sheet Salaries".
    start: int = 0  # In `ExhibitText.text`.
    end: int = 0
    before: str = ""
    words: str = ""  # The exhibit's own, with any that the quoter left out.
    after: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, [f"Exhibit {self.exhibit}", self.name or self.page]))

    def seen_by(self, viewer: Viewer) -> "Place":
        return self if viewer.is_owner else Place(self.exhibit, self.page)

    def link(self, fight_id: UUID) -> str:
        """For the owner, to the words in the exhibit. Others get an anchor in the list of exhibits."""
        if not self.end:
            return f"#exhibit-{self.exhibit}"
        exhibit = reverse("fights:exhibit", args=[fight_id, self.exhibit])
        return f"{exhibit}?from={self.start}&to={self.end}#quote"


class ExhibitText:
    def __init__(self, exhibit: Exhibit) -> None:
        self.exhibit, self.parts = exhibit, exhibit.file.content.parts()
        self.text = "\n".join(part.text for part in self.parts)
        self.starts = [0, *accumulate(len(part.text) + 1 for part in self.parts)]

    def find(self, quoted: str) -> Place | None:
        readings = dict.fromkeys(map(unmarked, [quoted, _ADDED_BY_THE_QUOTER.sub(r"\1", quoted)]))
        found = (source.find(each) for source in self._sources() for each in readings)
        return next((self._place(quote) for quote in found if quote), None)

    def _sources(self) -> Iterator[Source]:
        yield self._as_it_is
        if self._across_pages:
            yield self._across_pages

    @cached_property
    def _as_it_is(self) -> Source:
        return Source(unmarked(self.text))

    @cached_property
    def _across_pages(self) -> Source | None:
        """Without page numbers and running heads, which stand in the middle of a sentence."""
        if self.exhibit.file.content.unit != "page":
            return None
        edges = [_edge_lines(part.text) for part in self.parts]
        pages_with = Counter(shape for lines in edges for shape in {_shape(each[0]) for each in lines})
        pages = [part.text for part in self.parts]
        for index, lines in enumerate(edges):
            for line in lines:
                if line[0].strip().isdigit() or pages_with[_shape(line[0])] >= max(2, len(pages) / 4):
                    page = pages[index]
                    pages[index] = page[: line.start()] + NOTHING * len(line[0]) + page[line.end() :]
        text = "\n".join(pages)
        return None if text == self.text else Source(unmarked(text))

    def _place(self, quote: Quote) -> Place:
        first, last = (bisect_right(self.starts, at) - 1 for at in (quote.start, quote.end - 1))
        name, page = self.parts[first].place, self._page(first)
        if last != first and page:
            unit, _, number = page.partition(" ")
            page = f"{unit}s {number}–{self._page(last).partition(' ')[2]}"
        start, end = max(quote.start - AROUND, 0), quote.end + AROUND
        around, edges = _blanked(self.text[start:end]), [0, quote.start - start, quote.end - start, None]
        before, words, after = (_one_line(around[one:other]) for one, other in pairwise(edges))
        before, after = (_TABLE_RULE.sub("", each) for each in (before, after))
        return Place(
            self.exhibit.number,
            page,
            "" if _NUMBERED.fullmatch(name) else name,
            quote.start,
            quote.end,
            re.sub(r"^\w{0,20}[\s,.;:]*", "…", before, count=1) if start else before.lstrip(),
            words,
            re.sub(r"\s*\w{0,20}$", "…", after, count=1) if end < len(self.text) else after.rstrip(),
        )

    def _page(self, index: int) -> str:
        place, unit = self.parts[index].place, self.exhibit.file.content.unit
        return place if _NUMBERED.fullmatch(place) else unit and f"{unit} {index + 1}"


class Finder:
    """Keep it for the next quote: an exhibit is read when it is first needed, and only once."""

    def __init__(self, exhibits: Sequence[Exhibit]) -> None:
        self.exhibits = {each.number: each for each in exhibits}
        self._texts: dict[int, ExhibitText] = {}

    def find(self, number: int, quoted: str) -> Place | None:
        return self._text(number).find(quoted) if number in self.exhibits else None

    def find_anywhere(self, quoted: str, first: Sequence[int] = ()) -> Place | None:
        places = (self.find(number, quoted) for number in dict.fromkeys([*first, *self.exhibits]))
        return next(filter(None, places), None)

    def figures(self) -> set[str]:
        return {each for number in self.exhibits for each in FIGURE.findall(self._text(number).text)}

    def _text(self, number: int) -> ExhibitText:
        if number not in self._texts:
            self._texts[number] = ExhibitText(self.exhibits[number])
        return self._texts[number]


def unmarked(text: str) -> str:
    """As long as the text, without its Markdown. A table's cells are parted as lines are."""
    return _blanked(text).replace("|", "\t")


def _blanked(text: str) -> str:
    return _MARKUP.sub(lambda found: NOTHING * len(found[0]), text)


def _edge_lines(page: str) -> list[re.Match[str]]:
    lines = list(_LINE.finditer(page))
    return [each for each in lines[:EDGE_LINES] + lines[-EDGE_LINES:] if len(each[0]) <= LONGEST_RUNNING_LINE]


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", line.strip())


def _one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text.replace(NOTHING, ""))
