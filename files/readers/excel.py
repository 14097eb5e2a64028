"""Calamine reads the values of every kind of workbook."""

import io
import json
from datetime import datetime, timedelta
from functools import partial
from zipfile import ZipFile

import python_calamine as calamine

from common.text import typed_text
from files.documents import Document, Part
from files.readers import faults, packages
from files.readers.excel_details import Details, Workbook
from files.readers.formats import ZIP_START
from files.readers.formatting import struck
from files.readers.sources import Source
from files.readers.tables import mark_hidden, table


def read(source: Source) -> Document:
    book, sheets, workbook = _opened(source)
    package = workbook.package if workbook else _package(source)
    parts, rows, formulas = [], 0, 0
    for done, about in enumerate(sheets):
        sheet = book.get_sheet_by_name(about.name)
        faults.check_rows(rows := rows + sheet.height)
        on_row = partial(_report, source, done, len(sheets), sheet.height)
        details = workbook.details(about.name, on_row) if workbook else Details()
        formulas += details.formulas
        hidden = "" if about.visible == calamine.SheetVisibleEnum.Visible else " (hidden)"
        blocks = [f"# {about.name}{hidden}", table(_rows(sheet, details)), *details.remarks]
        parts.append(Part(f"sheet {about.name}", "\n\n".join(filter(None, blocks))))
        on_row(sheet.height)
    omissions = list(packages.unread_in(package) if package else ())
    return Document("spreadsheet", tuple(parts), "sheet", (*omissions, *_without_results(formulas)))


def read_cells(source: Source) -> Document:
    book, sheets, workbook = _opened(source)
    parts, formulas, characters = [], 0, 0
    for about in sheets:
        sheet = book.get_sheet_by_name(about.name)
        faults.check_rows(sheet.height)
        details = workbook.details(about.name, lambda row: None) if workbook else Details()
        formulas += details.formulas
        rows = _rows(sheet, Details(details.cells))
        faults.check_characters(characters := characters + sum(len(cell) for row in rows for cell in row))
        if any(map(any, rows)):
            cells = [list(map(typed_text, row)) if any(row) else [] for row in rows]
            parts.append(Part(typed_text(about.name), json.dumps(cells)))
    return Document("spreadsheet", tuple(parts), "sheet", _without_results(formulas))


def _opened(
    source: Source,
) -> tuple[calamine.CalamineWorkbook, list[calamine.SheetMetadata], Workbook | None]:
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.data))
    except calamine.PasswordError:
        raise faults.locked() from None
    package = _package(source)
    workbook = Workbook(package) if package and "xl/workbook.xml" in package.namelist() else None
    return (
        book,
        [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet],
        workbook,
    )


def _package(source: Source) -> ZipFile | None:
    return packages.opened(source.data) if source.data.startswith(ZIP_START) else None


def _without_results(formulas: int) -> tuple[str, ...]:
    said = (
        f"Formulas with no saved result ({formulas:,}) are given as they were typed. "
        "Open the file and save it again to work them out."
    )
    return (said,) if formulas else ()


def _report(source: Source, sheets_done: int, sheets: int, rows: int, rows_done: int) -> None:
    """In hundredths, since one sheet may be all of the work."""
    source.on_progress(int(100 * (sheets_done + min(1, (rows_done + 1) / (rows + 1))) / sheets), 100)


def _rows(sheet: calamine.CalamineSheet, details: Details) -> list[list[str]]:
    rows = [list(map(shown, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (row, column), text in details.cells.items():
        rows.extend([] for _ in range(row + 1 - len(rows)))
        rows[row].extend([""] * (column + 1 - len(rows[row])))
        rows[row][column] = text
    for row, column in details.struck:
        if row < len(rows) and column < len(rows[row]) and rows[row][column].strip():
            rows[row][column] = struck(rows[row][column].strip())
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for cells in rows[top + 1 : bottom + 1]:  # So that each row can be read by itself.
            if left < min(len(cells), len(rows[top])):
                cells[left] = rows[top][left]
    mark_hidden(rows, details.hidden_rows, details.hidden_columns)
    return rows


def shown(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float() if value.is_integer() and abs(value) <= 2**53:  # An id, which must keep every digit.
            return str(int(value))
        case float():
            return f"{value:.15g}"  # As many digits as Excel keeps.
        case datetime():
            return (value + timedelta(milliseconds=500)).isoformat(" ", "seconds")
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)
