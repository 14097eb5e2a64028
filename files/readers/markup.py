"""HTML as Markdown. Word, OpenDocument, books and email all come this way."""

import re
import warnings
from collections.abc import Iterator
from textwrap import indent

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from files.readers.formatting import lowered, raised, spelt
from files.readers.tables import table

UNSEEN = {"title", "script", "style", "template", "svg", "datalist"}
BLOCKS = {
    "address",
    "aside",
    "details",
    "fieldset",
    "figure",
    "footer",
    "form",
    "header",
    "main",
    "nav",
    "summary",
}
MAX_SPAN = 100
_NOISE = re.compile(r"<\?[^<>]*>|</?font\b[^<>]*>", re.IGNORECASE)  # Old pages nest fonts without end.
_SELF_CLOSED = re.compile(r"<(?:title|script|style|iframe)\b[^<>]*/>")  # Whole in XHTML, but open in HTML.
_NOT_SHOWN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_STRUCK = re.compile(r"text-decoration[^;]{0,60}line-through")
_LIST_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def parse(html: str) -> BeautifulSoup:
    html = _SELF_CLOSED.sub("", _NOISE.sub("", html))
    with warnings.catch_warnings(action="ignore"):
        return BeautifulSoup(html, "lxml")


def pictures_in(page: BeautifulSoup) -> int:
    return len(page.find_all(["img", "svg", "canvas"]))


def markdown(page: BeautifulSoup) -> str:
    for element in page.find_all(True):
        if (
            element.name in UNSEEN
            or element.has_attr("hidden")
            or _NOT_SHOWN.search(str(element.get("style")))
        ):
            element.clear()
            element.name = "span"
        elif element.name == "strike" or (
            element.name == "span" and _STRUCK.search(str(element.get("style")))
        ):
            element.name = "s"
        elif element.name in BLOCKS:
            element.name = "div"
        elif element.name == "table" and _is_for_layout(element):
            for part in [element, *_own(element, "tr", "td", "th")]:
                part.name = "div"
    return re.sub(r"\n{3,}", "\n\n", _Converter().convert_soup(page)).strip()


def _is_for_layout(element: Tag) -> bool:
    """Emails and older pages put whole articles in a cell."""
    return element.get("role") == "presentation" or all(
        len(_own(row, "td", "th")) < 2 for row in _own(element, "tr")
    )


def _own(element: Tag, *names: str) -> list[Tag]:
    """Without those of a table inside it."""
    found = []
    for child in element.children:
        if isinstance(child, Tag) and child.name != "table":
            found += [child] * (child.name in names) + _own(child, *names)
    return found


class _Converter(MarkdownConverter):
    """Leaves out emphasis and escapes, which would come between the words of a quote."""

    def __init__(self) -> None:
        super().__init__(
            heading_style="atx",
            bullets="-",
            strip=["b", "strong", "i", "em"],
            escape_asterisks=False,
            escape_underscores=False,
        )
        self.cells: dict[int, str] = {}
        self.numbers: dict[int, int] = {}  # Each list's next.

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        address = str(el.get("href", ""))
        is_outward = address.startswith(("http://", "https://")) and address.rstrip("/") not in text
        is_words = text.strip() and "\n" not in text.strip() and "_noformat" not in parent_tags
        return text.replace(text.strip(), f"[{text.strip()}]({address})") if is_outward and is_words else text

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f" [Picture: {about}] " if (about := " ".join(str(el.get("alt", "")).split())) else ""

    def convert_input(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if el.get("type") in ("checkbox", "radio"):
            return "[x] " if el.has_attr("checked") else "[ ] "
        return "" if el.get("type") in ("hidden", "password") else f" {el.get('value', '')} "

    def convert_select(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        chosen = el.find_all("option", selected=True) or el.find_all("option", limit=1)
        return f" {', '.join(option.get_text() for option in chosen)} "

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """The library counts the items before each, which is slow in a long list."""
        if (
            el.contents
            and getattr(el.contents[0], "name", None) == "ul"
            and el.parent
            and el.parent.name == "ul"
        ):
            return f"{text.strip()}\n"  # A deeper list with no item above it.
        bullet = "- "
        if el.parent and el.parent.name == "ol":
            bullet = f"{self._number(el, el.parent)}. "
        return bullet + indent(text.strip(), " " * len(bullet)).lstrip() + "\n" if text.strip() else ""

    def _number(self, item: Tag, whole: Tag) -> str:
        step = -1 if whole.has_attr("reversed") else 1
        if id(whole) not in self.numbers:
            first = len(whole.find_all("li", recursive=False)) if step < 0 else 1
            self.numbers[id(whole)] = _whole_number(whole, "start", first)
        number = _whole_number(item, "value", self.numbers[id(whole)])
        self.numbers[id(whole)] = number + step
        return spelt(number, _LIST_FORMS.get(str(whole.get("type")), ""))

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return raised(text)

    def convert_sub(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return lowered(text)

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        self.cells[id(el)] = text
        return "" if "table" in parent_tags else f"{text} "

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        rows = list(self._rows(el))
        if "_inline" in parent_tags:  # Markdown has no table in a table.
            return f" {text} {'; '.join(', '.join(filter(None, row)) for row in rows if any(row))} "
        return f"\n\n{text.strip()}\n\n{table(rows)}\n\n"

    def _rows(self, element: Tag) -> Iterator[list[str]]:
        """A cell that spans rows is repeated in each, so that a row can be read by itself."""
        spanning: dict[int, tuple[str, int]] = {}
        for row in _own(element, "tr"):
            placed = {column: text for column, (text, _) in spanning.items()}
            spanning = {column: (text, left - 1) for column, (text, left) in spanning.items() if left > 1}
            column = 0
            for cell in _own(row, "td", "th"):
                text = self.cells.pop(id(cell), "")
                for _ in range(_span(cell, "colspan")):
                    while column in placed:
                        column += 1
                    placed[column], text = text.strip(), ""
                    if _span(cell, "rowspan") > 1:
                        spanning[column] = (placed[column], _span(cell, "rowspan") - 1)
            yield [placed.get(column, "") for column in range(max(placed, default=-1) + 1)]


def _span(cell: Tag, name: str) -> int:
    return min(max(_whole_number(cell, name, 1), 1), MAX_SPAN)


def _whole_number(element: Tag, name: str, default: int) -> int:
    stated = str(element.get(name, "")).strip()
    return int(stated[:9]) if stated.isdecimal() else default
