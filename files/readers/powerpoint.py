import io
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from pptx.package import Package
from pptx.shapes.group import GroupShape

from files.documents import Document, Part
from files.readers import faults, packages
from files.readers.formatting import shifted, struck
from files.readers.sources import Source
from files.readers.tables import table

LISTS = {"BODY", "OBJECT"}  # Placeholders whose paragraphs have bullets.


def read(source: Source) -> Document:
    # Unlike `pptx.Presentation`, this opens shows and templates too.
    deck: Any = Package.open(io.BytesIO(source.data)).main_document_part
    slides = list(deck.presentation.slides)
    faults.check_pages(len(slides), "slide")
    parts = tuple(
        Part(f"slide {number}", "\n\n".join(filter(None, _slide(slide))))
        for number, slide in enumerate(source.counted(slides), start=1)
    )
    return Document(
        "presentation", parts, "slide", packages.unread_in(packages.opened(source.data), "chart", "diagram")
    )


def _slide(slide: Any) -> Iterator[str]:
    if slide.element.get("show") in ("0", "false"):
        yield "(This slide is hidden in the show.)"
    title = slide.shapes.title
    if title is not None and title.has_text_frame and title.text.strip():
        yield "# " + " ".join(" ".join(map(_line, title.text_frame.paragraphs)).split())
    yield from _shapes(shape for shape in slide.shapes if shape != title)
    # The library passes over a shape that holds a formula.
    for choice in slide.element.iterfind(".//{*}AlternateContent/{*}Choice"):
        yield _texts(choice)
    for link in slide.part.rels.values():
        if link.reltype.endswith("/diagramData"):
            yield _texts(packages.xml(link.target_part.blob))
        elif link.reltype.endswith("/hyperlink"):
            yield f"Link: {link.target_ref}"
        elif link.reltype.endswith("/comments"):
            for comment in packages.xml(link.target_part.blob):
                yield f"Comment: {comment.findtext('{*}text') or _texts(comment)}"
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    if notes is not None and notes.text.strip():
        yield "Speaker notes: " + "\n".join(map(_line, notes.paragraphs))


def _shapes(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif shape.has_text_frame:
            yield "\n".join(_paragraphs(shape))
        elif getattr(shape, "has_table", False):
            yield table(list(map(_cell, row.cells)) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            yield _chart(shape.chart.part.blob)
        elif about := packages.attribute(shape.element.find(".//{*}cNvPr"), "descr"):
            yield f"[Picture: {' '.join(about.split())}]"


def _paragraphs(shape: Any) -> Iterator[str]:
    is_list = shape.is_placeholder and shape.placeholder_format.type.name in LISTS
    for paragraph in shape.text_frame.paragraphs:
        if text := _line(paragraph).strip():
            yield f"{'  ' * paragraph.level}- {text}" if is_list or paragraph.level else text


def _cell(cell: Any) -> str:
    return "" if cell.is_spanned else " ".join(map(_line, cell.text_frame.paragraphs))


def _line(paragraph: Any) -> str:
    pieces = []
    for (position, is_struck), runs in groupby(paragraph._p.content_children, _look):
        text = "".join(run.text for run in runs).replace("\v", "\n")
        text = shifted(text, position)
        pieces.append(struck(text) if is_struck else text)
    return "".join(pieces)


def _look(run: packages.Element) -> tuple[str, bool]:
    style = run.find("{*}rPr")
    rise, strike = packages.attribute(style, "baseline"), packages.attribute(style, "strike")
    position = {"": "", "0": "", "-": "subscript"}.get(rise[:1], "superscript")
    return position, strike in ("sngStrike", "dblStrike")


def _chart(content: bytes) -> str:
    """Its title and the figures that it keeps, whatever its type."""
    chart = packages.xml(content)
    columns = []
    for series in chart.iter("{*}ser"):
        for names in (("cat", "xVal"), ("val", "yVal")):
            points = (point for name in names for point in series.iterfind(f"{{*}}{name}//{{*}}pt"))
            column = {int(point.get("idx")): point.findtext("{*}v") or "" for point in points}
            column[-1] = series.findtext("{*}tx//{*}v", "") if "val" in names else ""
            if column not in columns:
                columns.append(column)
    rows = sorted({row for column in columns for row in column})
    return f"Chart: {_texts(chart)}\n\n{table([column.get(row, '') for column in columns] for row in rows)}"


def _texts(element: packages.Element) -> str:
    lines = ("".join(text.text or "" for text in each.iter("{*}t")) for each in element.iter("{*}p"))
    return "\n".join(filter(None, lines))
