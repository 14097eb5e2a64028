import csv
import io
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from odf import opendocument, table, text
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment

from files.readers import formats
from files.readers.sources import Source
from files.readers.tables import table as markdown_table
from tests.files.readers.support import read, saved, text_of

pytestmark = pytest.mark.once


def test_a_cell_keeps_its_meaning():
    cells = [
        (date(2026, 5, 19), None, "2026-05-19"),
        (datetime.fromisoformat("2026-05-19 14:30"), None, "2026-05-19 14:30:00"),
        (time(9, 5), None, "09:05:00"),
        (timedelta(hours=30), None, "30:00:00"),
        (0.07, "0%", "7%"),
        (0.125, "0.0%", "12.5%"),
        (1234.5, '"$"#,##0.00', "$1234.5"),
        (12, "#,##0.00\\ [$€-407]", "12 €"),
        (2134, "00000", "02134"),
        (0.1 + 0.2, None, "0.3"),
        (123456789012, None, "123456789012"),
        (True, None, "TRUE"),
        ("#DIV/0!", None, "#DIV/0!"),
        ("=A5*2", None, "=A5*2"),
    ]
    book = openpyxl.Workbook()
    for row, (value, form, _) in enumerate(cells, start=3):
        cell = book.active.cell(row, 28, value)
        cell.number_format = form or cell.number_format

    document = read("a.xlsx", saved(book))

    lines = [line.strip("| ") for line in document.parts[0].text.splitlines()[2:] if "---" not in line]
    assert lines == [shown for _, _, shown in cells]
    assert "Formulas with no saved result (1)" in document.omissions[0]


def test_a_result_that_was_never_worked_out_is_not_given_as_zero():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [2, "=A1*2"])
        sheet.write_formula(0, 2, "=A1*3", value=6)
        sheet.insert_textbox(3, 0, "Provisional")

    found = text_of("a.xlsx", buffer.getvalue())

    assert "| 2 | =A1*2 | 6 |" in found
    assert "Text box: Provisional" in found


def test_every_sheet_is_read_with_its_merged_cells_and_comments():
    book = openpyxl.Workbook()
    costs = book.active
    costs.title = "Costs"
    for row in [["Room", "Price"], ["Hall", 5], [None, 7]]:
        costs.append(row)
    costs.merge_cells("A2:A3")
    costs["B2"].comment = Comment("Check", "Robin")
    chart = BarChart()
    chart.add_data(Reference(costs, 2, 1, 2, 3))
    costs.add_chart(chart)
    book.create_sheet("Empty")
    old = book.create_sheet("Old")
    old["A1"], old.sheet_state = "Last year", "hidden"

    document = read("a.xlsx", saved(book))

    assert [part.place for part in document.parts] == ["sheet Costs", "sheet Empty", "sheet Old"]
    assert document.parts[0].text.endswith("| Hall | 5 |\n| Hall | 7 |\n\nComment on B2: Check")
    assert document.parts[2].text.startswith("# Old (hidden)\n\n| Last year |")
    assert "1 chart" in document.omissions[0]


def test_an_old_workbook_is_read_and_so_is_what_sites_call_one():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Old")
    sheet.write(0, 0, "Due")
    sheet.write(0, 1, date(2026, 5, 19), xlwt.easyxf(num_format_str="DD/MM/YY"))

    for data in [saved(book), "Due\t2026-05-19", "<table><tr><td>Due<td>2026-05-19</table>"]:
        assert "| Due | 2026-05-19 |" in text_of("a.xls", data)


def test_an_opendocument_sheet_is_not_as_large_as_its_empty_cells():
    def cell(shown="", **facts):
        made = table.TableCell(**facts)
        made.addElement(text.P(text=shown))
        return made

    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Costs")
    full, blank = table.TableRow(), table.TableRow(numberrowsrepeated=1_000_000)
    full.addElement(cell("05/19/26", valuetype="date", datevalue="2026-05-19"))
    full.addElement(cell("7%", valuetype="percentage", value=0.07, numbercolumnsrepeated=2))
    blank.addElement(cell(numbercolumnsrepeated=16_000))
    sheet.addElement(full)
    sheet.addElement(blank)
    book.spreadsheet.addElement(sheet)

    (part,) = read("a.ods", saved(book)).parts

    assert (part.place, part.text) == (
        "sheet Costs",
        "# Costs\n\n| 2026-05-19 | 7% | 7% |\n| --- | --- | --- |",
    )


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ("Item;Price\nTea;1,50\nCake;2,75", "| Tea | 1,50 |"),
        ("sep=;\nItem, kind;Price\nTea, green;1", "| Tea, green | 1 |"),
        ("Prices, 2026\n\nItem\tPrice\nTea\t1\nCake\t2", "| Tea | 1 |"),
        ('Item,Price\n"Tea,1\nCake,2', "| Cake | 2 |"),
        ('Item,Note\nTea,"two\nlines, ""quoted"""', '| Tea | two lines, "quoted" |'),
        ("Item,Price\nTea,1,extra\nCake", "| Tea | 1 | extra |"),
        ("Name\nSmith, Robin\nSam\nKim\nLee", "| Smith, Robin |"),
        ("1,Up,Comedy|Drama\n2,Heat,Crime|Drama", "| 2 | Heat | Crime\\|Drama |"),
        ("Smith, Robin|1,50\nLee, Kim|2,75", "| Lee, Kim | 2,75 |"),
        ('Said\tBy\n"No," he said\tRobin\n"Yes\tKim', '| "No," he said | Robin |\n| "Yes | Kim |'),
        ('Said\tBy\n"Open\tRobin\nand shut"\tKim', '| "Open | Robin |\n| and shut" | Kim |'),
        ('Item,Note\n"Tea, green","Hot" or not', '| Tea, green | "Hot" or not |'),
    ],
)
def test_csv_as_people_save_it(content, row):
    assert row in text_of("a.csv", content)


@st.composite
def tables(draw):
    cell = st.lists(st.sampled_from(["tea", "1,5", "007", "é", *" ,;|\"'\n"]), max_size=4).map("".join)
    width = draw(st.integers(2, 5))
    rows = draw(st.lists(st.lists(cell, min_size=width, max_size=width), max_size=6))
    return [[f"head {n}" for n in range(width)], *rows]


@given(tables(), st.sampled_from(",;\t|"))
def test_any_table_that_python_writes_comes_back(rows, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)

    assert text_of("a.csv", buffer.getvalue()) == markdown_table(rows)


def test_progress_moves_within_one_long_sheet():
    book, steps = openpyxl.Workbook(), []
    for _ in range(2000):
        book.active.append([1, "=1+1"])

    formats.read(Source("a.xlsx", saved(book), lambda done, total: steps.append(done / total)))

    assert steps == [0, 0.5, 1]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('"R$" #,##0.00', "R$1200"),
        ('#,##0 "zł"', "1200 zł"),
        (r"#,##0.00\ \k\r", "1200 kr"),
        ('"$"#,##0.00_);("$"#,##0.00)', "$1200"),  # Built in, so the file has only its number.
        (openpyxl.styles.numbers.BUILTIN_FORMATS[44], "$1200"),
        ("[$฿-41E]#,##0", "1200 ฿"),
        ("HK$#,##0", "HK$1200"),
        ('General "€"', "1200 €"),
        ('0.0 "kg"', "1200 kg"),
        ("[$€-407] #,##0", "1200 €"),
        ('"$"#,##0.0,"K"', "$1200"),
        ('0.0,,"M"', "1200"),
        ('0"."0000"万"', "1200"),
        (r"0\-000", "1200"),
    ],
)
def test_a_number_keeps_the_unit_of_its_format_but_not_its_scale(code, expected):
    book = openpyxl.Workbook()
    book.active.cell(1, 1, 1200).number_format = code

    assert f"| {expected} |" in text_of("a.xlsx", saved(book))


def test_what_is_struck_out_hidden_or_linked_in_a_sheet_says_so():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Tea", 9], book.add_format({"font_strikeout": True}))
        sheet.write_row(1, 0, ["Cake", 1234567890123456])
        sheet.set_row(1, options={"hidden": True})
        sheet.write_column(0, 2, ["Margin"])
        sheet.set_column(2, 16_000, options={"hidden": True})
        sheet.write_url(2, 0, "https://example.com/a//b", string="Menu")

    found = text_of("a.xlsx", buffer.getvalue())

    assert "| ~~Tea~~ | ~~9~~ | (hidden column) Margin |" in found
    assert "| (hidden row) Cake | 1234567890123456 |" in found
    assert found.endswith("| Menu |  |  |\n\nLink on A3: https://example.com/a//b")
