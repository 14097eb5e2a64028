"""OpenDocument texts, sheets, slides and drawings."""

import io
from collections.abc import Iterator
from typing import IO

from lxml import etree

from files.documents import Document, Part
from files.readers import faults, packages
from files.readers.formats import ZIP_START
from files.readers.opendocument_html import SIGNS, Looks, Writer, markdown
from files.readers.packages import PAGE_BREAK, Element, attribute, name_of
from files.readers.sources import Source
from files.readers.tables import mark_hidden, table


def read(source: Source) -> Document:
    content: IO[bytes] = io.BytesIO(source.data)  # A "flat" file is one piece of XML.
    styles, omissions = packages.xml(b"<none/>"), tuple[str, ...]()
    if source.data.startswith(ZIP_START):
        package = packages.opened(source.data)
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise faults.locked()
        content, omissions = package.open("content.xml"), packages.unread_in(package)
        if "styles.xml" in package.namelist():
            styles = packages.xml(package.read("styles.xml"))
    root, sheets = _parse(content)
    if sheets:
        return Document("spreadsheet", tuple(sheets), "sheet", omissions)
    body, writer = root.find("{*}body")[0], Writer(styles, root)
    if name_of(body) == "text":
        html = writer.margins() + writer.whole(body)
        is_laid_out = body.find(".//{*}soft-page-break") is not None
        return packages.paged("document", markdown(html), omissions, is_laid_out=is_laid_out)
    kind, unit = ("presentation", "slide") if name_of(body) == "presentation" else ("drawing", "page")
    pages = body.findall("{*}page")
    faults.check_pages(len(pages), unit)
    texts = (markdown(writer.whole(page)).replace(PAGE_BREAK, "") for page in source.counted(pages))
    return Document(
        kind, tuple(Part(f"{unit} {n}", text) for n, text in enumerate(texts, 1)), unit, omissions
    )


def _parse(content: IO[bytes]) -> tuple[Element, list[Part]]:
    """A sheet's rows are taken as they come, since the whole tree of a long one would fill the memory."""
    sheets, count = [], 0
    rows: list[list[str]] = []
    looks = None
    events = etree.iterparse(content, tag=["{*}table-row", "{*}table"], **packages.SAFELY)
    for _, element in events:
        if next(element.iterancestors("{*}spreadsheet"), None) is None:
            continue
        looks = looks or Looks(element.getroottree().getroot())  # The styles come before the first row.
        if name_of(element) == "table":
            name = attribute(element, "name")
            mark_hidden(rows, (), _hidden_columns(element))
            sheets.append(Part(f"sheet {name}", f"# {name}\n\n{table(rows)}"))
            rows = []
        elif cells := _cells(element, looks):
            repeats = int(attribute(element, "number-rows-repeated", "1"))
            faults.check_rows(count := count + repeats)
            if _is_hidden(element):
                mark_hidden([cells], [0], ())
            rows += [cells] * repeats
        element.clear()
    return events.root, sheets


def _is_hidden(element: Element) -> bool:
    return attribute(element, "visibility") in ("collapse", "filter")


def _hidden_columns(sheet: Element) -> Iterator[range]:
    end = 0
    for column in sheet.iter("{*}table-column"):
        start, end = end, end + int(attribute(column, "number-columns-repeated", "1"))
        if _is_hidden(column):
            yield range(start, end)


def _cells(row: Element, looks: Looks) -> list[str]:
    cells: list[str] = []
    column = 0
    for cell in row:
        facts = {key.rpartition("}")[2]: value for key, value in cell.items()}
        repeats = min(int(facts.get("number-columns-repeated", 1)), 16_384)
        text = facts.get("date-value", "").removesuffix("T00:00:00").replace("T", " ")
        text = text or " ".join(_plain(each, looks) for each in cell if name_of(each) == "p")
        text = text or facts.get("value") or facts.get("string-value") or facts.get("formula", "")
        text = looks.applied(cell, text)
        for comment in cell.iterchildren("{*}annotation"):
            text += f" (Comment: {' '.join(_plain(each, looks) for each in comment.iter('{*}p'))})"
        if text:
            cells += [""] * (column - len(cells)) + [text] * repeats
        column += repeats
    return cells


def _plain(element: Element, looks: Looks) -> str:
    inner = (" " * (name_of(each) in SIGNS) + _plain(each, looks) + (each.tail or "") for each in element)
    return looks.applied(element, (element.text or "") + "".join(inner))
