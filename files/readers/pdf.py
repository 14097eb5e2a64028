"""A PDF's pages, with what was typed into its form and its margins."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from common.refusals import Invalid
from files.documents import Document, Part
from files.readers import faults, layout
from files.readers.formatting import lowered
from files.readers.layout import Box
from files.readers.sources import Source

# Shares of a page. A smaller picture is a logo, and a larger one with hardly any text is a scan.
PICTURE, SCAN = 0.03, 0.5
STAMP_CHARACTERS = 150
_WORD = re.compile(
    r"[^\s\x00\x02\ufffe]*[\x02\ufffe]|[^\s\x00\x02\ufffe]+"
)  # PDFium's marks for a last hyphen.
_LAST_DIGIT = re.compile(r"\d\D*\Z")
_GARBLED = re.compile("[\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def read(source: Source) -> Document:
    try:
        pdf = pdfium.PdfDocument(source.data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise faults.locked() from None
        raise
    with closing(pdf):
        faults.check_pages(len(pdf))
        if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise faults.unsupported("a dynamic (XFA) form", "Open it in Adobe Reader and print it to a PDF.")
        pdf.init_forms()
        texts, characters = [], 0
        troubles: dict[str, list[int]] = defaultdict(list)
        for index in source.counted(range(len(pdf))):
            text, trouble = _page(pdf, index)
            texts.append(text)
            troubles[trouble].append(index + 1)
            faults.check_characters(characters := characters + len(text))
        attached = [pdf.get_attachment(index).get_name() for index in range(pdf.count_attachments())]
    if not any(texts):
        raise Invalid(
            "scanned", f"It has no text that can be read, so it is probably scanned. {faults.RECOGNISE}"
        )
    pages = enumerate(layout.mend_hyphens(texts), start=1)
    parts = tuple(Part(f"page {number}", text) for number, text in pages)
    return Document("PDF", parts, "page", tuple(_omissions(troubles, attached)))


def _omissions(troubles: dict[str, list[int]], attached: list[str]) -> Iterator[str]:
    sentences = {
        "scan": f"No text was found on {{}}: scanned, or blank. {faults.RECOGNISE}",
        "damage": f"The text of {{}} is damaged or in a font that cannot be read. {faults.RECOGNISE}",
        "picture": f"Not read: pictures or charts on {{}}. {faults.DESCRIBE}",
    }
    for trouble, sentence in sentences.items():
        if numbers := troubles[trouble]:
            yield sentence.format(f"page{'s' * (len(numbers) > 1)} {faults.listed(numbers)}")
    if attached:
        yield f"Not read: {faults.listed(attached)}, attached to the PDF. Save each as a file of its own."


def _page(pdf: pdfium.PdfDocument, index: int) -> tuple[str, str]:
    """Its text, and what kept some of it from being read."""
    try:
        page = pdf[index]
    except pdfium.PdfiumError:
        return "", "damage"
    with closing(page):
        lines = layout.lines_of(list(_words(page.get_textpage())))
        comments = _add_annotations(pdf, page, lines)
        text = "\n\n".join([layout.text_of(lines), *comments]).strip()
        pictured, has_chart = _pictures(page)
    if len(_GARBLED.findall(text)) > 0.3 * len(text):
        return "", "damage"
    if not text or (pictured > SCAN and len(text) < STAMP_CHARACTERS):
        return text, "scan"
    return text, "picture" if has_chart or pictured > PICTURE else ""


def _words(page: pdfium.PdfTextPage) -> Iterator[Box]:
    handle, count = page.raw, page.count_chars()
    # One at a time, since the whole text's offsets are not those of the boxes.
    text = "".join([chr(min(raw.FPDFText_GetUnicode(handle, at), 0x10FFFF)) for at in range(count)])
    first, last, matrix = raw.FS_RECTF(), raw.FS_RECTF(), raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    for word in _WORD.finditer(text):
        middle = (word.start() + word.end() - 1) // 2  # Either end may be a footnote's mark.
        raw.FPDFText_GetLooseCharBox(handle, word.start(), first)
        raw.FPDFText_GetLooseCharBox(handle, word.end() - 1, last)
        raw.FPDFText_GetCharOrigin(handle, middle, x, y)
        raw.FPDFText_GetMatrix(handle, middle, matrix)
        size = abs(raw.FPDFText_GetFontSize(handle, middle)) * math.hypot(matrix.c, matrix.d)
        size = size if size > 2 else max(2, first.top - first.bottom)  # Bitmap fonts state no real size.
        # Measured along and across the writing, which may run up a margin or a page that lies on its side.
        turn = complex(matrix.a, -matrix.b) / (math.hypot(matrix.a, matrix.b) or 1)
        corners = (complex(box.left, box.bottom) for box in (first, last))
        opposite = (complex(box.right, box.top) for box in (first, last))
        along = [(corner * turn).real for corner in (*corners, *opposite)]
        baseline = (complex(x.value, y.value) * turn).imag
        letters = _with_shifted_digits(handle, word, turn).replace("\x02", "-").replace("\ufffe", "-")
        yield Box(letters, min(along), baseline - 0.2 * size, max(along), baseline + 0.8 * size)


def _with_shifted_digits(handle: Any, word: re.Match[str], turn: complex) -> str:
    """Sets a power, a subscript or a footnote's mark apart, or $500² would be $5002."""
    if not (last_digit := _LAST_DIGIT.search(word[0])):
        return word[0]
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()

    def level(at: int) -> float:
        raw.FPDFText_GetCharOrigin(handle, word.start() + at, x, y)
        return (complex(x.value, y.value) * turn).imag

    def size(at: int) -> float:
        raw.FPDFText_GetMatrix(handle, word.start() + at, matrix)
        return abs(raw.FPDFText_GetFontSize(handle, word.start() + at)) * math.hypot(matrix.c, matrix.d)

    if abs(level(0) - level(last_digit.start() or len(word[0]) - 1)) < 0.5:
        return word[0]
    usual = max(range(len(word[0])), key=size)
    above, below = level(usual) + 0.15 * size(usual), level(usual) - 0.08 * size(usual)
    smaller = 0.9 * size(usual)
    pieces: list[str] = []
    for is_raised, run in groupby(range(len(word[0])), lambda at: level(at) > above and size(at) < smaller):
        piece = "".join(
            lowered(word[0][at]) if level(at) < below and size(at) < smaller else word[0][at] for at in run
        )
        if is_raised and _LAST_DIGIT.search(piece):
            piece = f"^{piece}" if pieces else f"{piece} "
        pieces.append(piece)
    return "".join(pieces)


def _add_annotations(pdf: pdfium.PdfDocument, page: pdfium.PdfPage, lines: list[layout.Line]) -> list[str]:
    """Fills in the form's values, and gives the comments."""
    comments, form, edges = [], pdf.formenv, raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(note)
        is_shown = not raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if is_shown and kind == raw.FPDF_ANNOT_WIDGET:
            if value := _value(form, note) if form else _string(raw.FPDFAnnot_GetStringValue, note, b"V"):
                raw.FPDFAnnot_GetRect(note, edges)
                bottom, top = sorted([edges.bottom, edges.top])
                names = (_string(raw.FPDFAnnot_GetStringValue, note, key) for key in (b"TU", b"T"))
                name = next(filter(None, names), "Field")
                layout.fill_in(lines, Box(value, edges.left, bottom, edges.right, top), name)
        elif is_shown and kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            comments.append(_string(raw.FPDFAnnot_GetStringValue, note, b"Contents"))
        raw.FPDFPage_CloseAnnot(note)
    return [f"Comment: {comment}" for comment in comments if comment]


def _value(form: Any, field: Any) -> str:
    if raw.FPDFAnnot_GetFormFieldType(form, field) in (
        raw.FPDF_FORMFIELD_CHECKBOX,
        raw.FPDF_FORMFIELD_RADIOBUTTON,
    ):
        return "[x]" if raw.FPDFAnnot_IsChecked(form, field) else "[ ]"
    options = range(raw.FPDFAnnot_GetOptionCount(form, field))
    chosen = [option for option in options if raw.FPDFAnnot_IsOptionSelected(form, field, option)]
    labels = [_string(raw.FPDFAnnot_GetOptionLabel, form, field, option) for option in chosen]
    return ", ".join(labels) or _string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())


def _pictures(page: pdfium.PdfPage) -> tuple[float, bool]:
    """The share of the page that pictures cover, and whether it has the curves or bars of a chart."""
    area = max(1, math.prod(page.get_size()))
    pictured, has_curve = 0.0, False
    bars: dict[int, set[int]] = defaultdict(set)
    for shape in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        left, bottom, right, top = shape.get_bounds()
        share = (right - left) * (top - bottom) / area
        if shape.type == raw.FPDF_PAGEOBJ_IMAGE:
            pictured += share
        elif min(right - left, top - bottom) > 4:
            has_curve |= share > PICTURE / 3 and raw.FPDFPath_CountSegments(shape) > 20
            bars[round(bottom)].add(round(top))
    return pictured, has_curve or any(len(tops) > 2 for tops in bars.values())
