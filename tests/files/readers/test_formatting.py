"""Formatting that changes what a text says, in each format that has it."""

import io

import docx
import openpyxl
import pptx
import pytest
import xlsxwriter
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from tests.files.readers.support import saved, text_of

pytestmark = pytest.mark.once


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>2.5</sup>", "10^2.5"),
        ("$500<sup>1,2</sup>", "$500^1,2"),
        ("10<sup>–3</sup>", "10^–3"),
        ("10<sup>6 </sup>cells", "10^6 cells"),
        ("2<sup>n</sup>", "2^n"),
        ("2<sup>n+1</sup>", "2^(n+1)"),
        ("101<sub>2</sub> and log<sub>2</sub>8", "101₂ and log₂8"),
        ("4<sup>th</sup>", "4th"),
        ("1969<sup>[1]</sup>", "1969[1]"),
        ("<strike>$9</strike> $7", "~~$9~~ $7"),
        ('<span style="text-decoration: line-through">$9</span> $7', "~~$9~~ $7"),
        ('<ol><li>a<li value="7">b<li>c</ol>', "1. a\n7. b\n8. c"),
        ('<ol type="a" start="2"><li>x<li>y</ol>', "b. x\nc. y"),
        ("<ol reversed><li>x<li>y</ol>", "2. x\n1. y"),
    ],
)
def test_in_a_web_page(html, text):
    assert text_of("page.html", html) == text


def flat(body):
    names = ["office", "style", "text", "table"]
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    looks = {
        "up": 'text-position="super 58%"',
        "down": 'text-position="sub 58%"',
        "level": 'text-position="0% 100%"',
        "out": 'text-line-through-style="solid"',
    }
    styles = "".join(
        f'<style:style style:name="{name}"><style:text-properties style:{look}/></style:style>'
        for name, look in looks.items()
    )
    styles += '<text:list-style style:name="L"><text:list-level-style-number/></text:list-style>'
    return (
        f"<office:document {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body>{body}</office:body></office:document>"
    )


@pytest.mark.parametrize(
    "around",
    [
        "<office:text>{}</office:text>",
        "<office:spreadsheet><table:table><table:table-row><table:table-cell>{}"
        "</table:table-cell></table:table-row></table:table></office:spreadsheet>",
    ],
)
def test_in_opendocument(around):
    spans = [("level", "10"), ("up", "6"), ("level", " at "), ("out", "$9"), ("level", " $7")]
    spans += [("level", " 101"), ("down", "2")]
    line = "".join(f'<text:span text:style-name="{style}">{text}</text:span>' for style, text in spans)

    assert "10^6 at ~~$9~~ $7 101₂" in text_of("offer.fodt", flat(around.format(f"<text:p>{line}</text:p>")))


def test_an_opendocument_list_keeps_its_numbers_after_an_interruption():
    lists = [
        ('xml:id="terms"', ""),
        ('text:continue-numbering="true"', ""),
        ("", 'text:start-value="9"'),
        ('text:continue-list="terms"', ""),
        ("", ""),
    ]
    body = "<text:p>Aside</text:p>".join(
        f'<text:list text:style-name="L" {whole}><text:list-item {item}><text:p>Clause</text:p>'
        "</text:list-item></text:list>"
        for whole, item in lists
    )

    text = text_of("terms.fodt", flat(f"<office:text>{body}</office:text>"))

    assert [line[0] for line in text.splitlines() if "Clause" in line] == list("12931")


def test_in_a_workbook():
    book = openpyxl.Workbook()
    book.active.append([CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6")), 12.5, 12.5])
    book.active["B1"].number_format, book.active["C1"].number_format = '0.0"%"', "0.0\\%"

    assert "| 10^6 | 12.5% | 12.5% |" in text_of("doses.xlsx", saved(book))


def test_in_a_workbook_that_shares_its_texts():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Dose")
        sheet.write_rich_string("B1", "10", book.add_format({"font_script": 1}), "6")
        sheet.write_rich_string("C1", "101", book.add_format({"font_script": 2}), "2")

    assert "| Dose | 10^6 | 101₂ |" in text_of("doses.xlsx", buffer.getvalue())


def test_a_subscript_in_word_and_powerpoint():
    document, show = docx.Document(), pptx.Presentation()
    for paragraph in (document.add_paragraph("101"), document.sections[0].header.add_paragraph("Mode 77")):
        paragraph.add_run("8").font.subscript = True
    line = show.slides.add_slide(show.slide_layouts[0]).shapes.title.text_frame.paragraphs[0]
    line.text = "101"
    run = line.add_run()
    run.text = "2"
    run.font._element.set("baseline", "-25000")

    assert text_of("a.docx", saved(document)).split()[-2:] == ["77₈", "101₈"]
    assert "101₂" in text_of("a.pptx", saved(show))


def test_hidden_rows_and_columns_of_an_opendocument_sheet_say_so():
    columns = '<table:table-column table:number-columns-repeated="2"/>'
    columns += '<table:table-column table:visibility="collapse" table:number-columns-repeated="16000"/>'
    rows = "".join(
        f'<table:table-row table:visibility="{visibility}">'
        + "".join(f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in cells.split())
        + "</table:table-row>"
        for visibility, cells in [
            ("visible", "Tea 9 Margin"),
            ("collapse", "Cake 4 1"),
            ("filter", "Pie 5 2"),
        ]
    )
    sheet = f"<office:spreadsheet><table:table>{columns}{rows}</table:table></office:spreadsheet>"

    found = text_of("a.fods", flat(sheet))

    assert "| Tea | 9 | (hidden column) Margin |" in found
    assert found.endswith("| (hidden row) Cake | 4 | 1 |\n| (hidden row) Pie | 5 | 2 |")
