import docx
import pytest
from docx.oxml import parse_xml

from files.readers.formatting import spelt
from tests.files.readers.support import picture, read, saved, text_of

pytestmark = pytest.mark.once

SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


def elements(xml):
    return list(parse_xml(f"<w:body {SPACES}>{xml}</w:body>"))


def holding(*paragraphs):
    document = docx.Document()
    for xml in paragraphs:
        document.add_paragraph()._p.extend(elements(xml))
    return document


def run(text, settings=""):
    return f'<w:r>{settings}<w:t xml:space="preserve">{text}</w:t></w:r>'


def test_headings_lists_tables_margins_and_comments_are_kept_and_pictures_named():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.add_heading("Lease", 1)
    paragraph = document.add_paragraph("Rent_a is ")
    amount = paragraph.add_run("900 * 2")
    amount.bold = True
    document.add_comment(amount, "Too high", author="Robin")
    document.add_paragraph("No pets", "List Bullet")
    grid = document.add_table(3, 2)
    for cell, text in zip(grid._cells, ["Room", "Item", "Hall", "Lamp", "", "a|b"], strict=True):
        cell.text = text
    grid.cell(1, 0).merge(grid.cell(2, 0))
    document.add_picture(picture())

    found = read("a.docx", saved(document))

    assert found.parts[0].text.split("\n\n") == [
        "Page header: Draft",
        "# Lease",
        "Rent_a is 900 * 2",
        "[comment] Robin: Too high",
        "- No pets",
        "| Room | Item |\n| --- | --- |\n| Hall | Lamp |\n| Hall | a\\|b |",
    ]
    assert "1 picture" in found.omissions[0]


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (f"<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins>{run('new')}</w:ins>", "new"),
        (f"<w:moveFrom>{run('gone')}</w:moveFrom>{run('here')}", "here"),
        (run("hidden", "<w:rPr><w:vanish/></w:rPr>") + run("shown"), "shown"),
        (f'<w:fldSimple w:instr="DATE">{run("1 May")}</w:fldSimple>', "1 May"),
        (run("10") + run("3", '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'), "10^3"),
        (f"{run('reim')}<w:r><w:softHyphen/></w:r>{run('burse oﬃce')}", "reimburse office"),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>3</m:t></m:r></m:num><m:den><m:r><m:t>4</m:t></m:r></m:den>"
            "</m:f></m:oMath>",
            "(3)/(4)",
        ),
    ],
)
def test_a_paragraph_reads_as_it_is_shown(xml, text):
    assert text_of("a.docx", saved(holding(xml))) == text


def test_the_deeper_bullet_styles_stay_below_their_item():
    document = docx.Document()
    for text, depth in [("Drinks", ""), ("Tea", " 2"), ("Green", " 3"), ("Milk", " 2"), ("Food", "")]:
        document.add_paragraph(text, f"List Bullet{depth}")

    assert text_of("a.docx", saved(document)) == "- Drinks\n  - Tea\n    - Green\n  - Milk\n- Food"
    document.paragraphs[0].style = "Normal"
    assert text_of("a.docx", saved(document)) == "Drinks\n\n- Tea\n  - Green\n- Milk\n- Food"


def test_clauses_keep_their_numbers_across_other_paragraphs():
    def clause(depth, text):
        return f'<w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="90"/></w:numPr></w:pPr>{run(text)}'

    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (form, text) in enumerate(
            [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
        )
    )
    document = holding(
        clause(0, "A"), clause(1, "B"), run("Aside"), clause(0, "C"), clause(1, "D"), clause(2, "E")
    )
    document.part.numbering_part.element.extend(
        elements(
            f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>'
            '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'
        )
    )

    assert text_of("a.docx", saved(document)).split("\n\n") == [
        "1. A",
        "1.1 B",
        "Aside",
        "2. C",
        "2.1 D",
        "(a) E",
    ]
    assert [spelt(49, "upperRoman"), spelt(28, "lowerLetter")] == ["XLIX", "bb"]


def test_pages_are_those_that_word_recorded_and_are_never_guessed():
    recorded, typed = "<w:r><w:lastRenderedPageBreak/></w:r>", '<w:r><w:br w:type="page"/></w:r>'
    by_word = holding(run("One") + typed, recorded + run("Two"), recorded + run("Three"))
    unknown = holding(run("word " * 2000) + typed, run("Later"))

    assert [(part.place, part.text) for part in read("a.docx", saved(by_word)).parts] == [
        ("page 1", "One"),
        ("page 2", "Two"),
        ("page 3", "Three"),
    ]
    assert [part.place for part in read("a.docx", saved(unknown)).parts] == [""]


def test_a_header_keeps_its_powers_and_fixed_hyphens():
    document = holding(run("Body"))
    power = run("10") + run("6", '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>')
    span = run(" for 5") + "<w:r><w:noBreakHyphen/></w:r>" + run("10 days")
    document.sections[0].header.paragraphs[0]._p.extend(elements(power + span))

    assert "10^6 for 5-10 days" in text_of("doses.docx", saved(document))
