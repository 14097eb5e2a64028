"""What Word, PowerPoint, Excel, OpenDocument and EPUB files share: each is a zip of XML."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any
from zipfile import ZipFile

from lxml import etree

from files.documents import Document, Part
from files.readers import faults

Element = Any
PAGE_BREAK = "\ufdd0"  # Unicode keeps it for a program's own use.
FULL_PAGE = 5000  # Characters.
SAFELY = {"resolve_entities": False, "no_network": True, "huge_tree": True, "remove_comments": True}
_UNREAD = {
    "picture": r"\w+/media/[^/]+\.(?!mp[34]|m4[av]|wav|mov|wmv|svg)\w+|Pictures/.+",
    "recording": r"\w+/media/[^/]+\.(mp[34]|m4[av]|wav|mov|wmv)|Media/.+",
    "chart": r"\w+/charts/chart\w*\.xml",
    "diagram": r"\w+/diagrams/data\d*\.xml",
    "embedded_object": r"\w+/embeddings/.+|Object[^/]*/content\.xml|word/afchunk.*",
}


def opened(data: bytes) -> ZipFile:
    return ZipFile(io.BytesIO(data))


def xml(content: bytes) -> Element:
    return etree.fromstring(content, etree.XMLParser(**SAFELY))


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element, name: str, default: str = "") -> str:
    """In whichever namespace: strict and ordinary Office files have different ones."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), default)


def members(package: ZipFile, pattern: str) -> list[str]:
    return [name for name in package.namelist() if re.fullmatch(pattern, name)]


def unread_in(package: ZipFile, *is_read: str) -> tuple[str, ...]:
    counts = {thing: len(members(package, pattern)) for thing, pattern in _UNREAD.items()}
    counts["embedded_object"] = max(0, counts["embedded_object"] - counts["chart"])  # A chart's own workbook.
    return tuple(faults.unread(**{thing: count for thing, count in counts.items() if thing not in is_read}))


def paged(kind: str, text: str, omissions: tuple[str, ...], *, is_laid_out: bool) -> Document:
    """Cuts a text at its page breaks, unless its program left no record of where pages run over."""
    pages = "\n".join(_outside_rows(text.split("\n"))).split(PAGE_BREAK)
    if len(pages) == 1 or not (is_laid_out or max(map(len, pages)) < FULL_PAGE):
        return Document(kind, (Part("", "".join(pages)),), omissions=omissions)
    faults.check_pages(len(pages))
    parts = tuple(Part(f"page {number}", page) for number, page in enumerate(pages, start=1))
    return Document(kind, parts, "page", omissions)


def _outside_rows(lines: Iterable[str]) -> Iterator[str]:
    """A break goes before a table's row or a heading. Each cell of a row records the same one."""
    for line in lines:
        if PAGE_BREAK in line and (line.startswith(("|", "#")) or re.match(rf"[\s\d.-]*{PAGE_BREAK}", line)):
            breaks = max(cell.count(PAGE_BREAK) for cell in line.split("|"))
            line = PAGE_BREAK * breaks + line.replace(PAGE_BREAK, "")
        yield line
