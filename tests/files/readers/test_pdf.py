import io
import random

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Text
from reportlab.lib.utils import ImageReader
from reportlab.platypus import SimpleDocTemplate, Table

from files.readers import layout
from tests.files.readers.support import drawn, picture, read, refusal, text_of

pytestmark = pytest.mark.once

LEFT = [
    "The tenant pays the rent on",
    "the first day of each month and",
    "keeps the garden in good order",
    "all year.",
]
RIGHT = ["The landlord mends the roof and", "the boiler within one week of", "being told about any fault."]


def rewritten(data, change):
    writer, buffer = PdfWriter(io.BytesIO(data)), io.BytesIO()
    change(writer)
    writer.write(buffer)
    return buffer.getvalue()


def test_each_page_is_a_part_and_a_larger_line_is_a_heading():
    def first(canvas):
        canvas.drawString(50, 750, "The rent is nine hundred a month, paid in advance.")
        canvas.setFontSize(20)
        canvas.drawString(50, 700, "Repairs")

    document = read("a.pdf", drawn(first, ["Second."]))

    assert [(part.place, part.text) for part in document.parts] == [
        ("page 1", "The rent is nine hundred a month, paid in advance.\n\n## Repairs"),
        ("page 2", "Second."),
    ]
    assert document.omissions == ()


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        (["Ask for a reim-", "bursement today."], "a reimbursement today"),
        (["ASK FOR A REIM-", "BURSEMENT"], "REIMBURSEMENT"),
        (["It is well-", "known."], "well-known"),
        (["A tax-free sum. It is tax-", "free."], "is tax-free"),
        (["A state-of-the-", "art mill."], "state-of-the-art"),
        (["Ask Smith-", "Jones."], "Smith-Jones"),
        (["Pages 10-", "20."], "10-20"),
        (["Both pre-", "and post-war."], "pre- and post-war"),
    ],
)
def test_a_hyphen_at_a_lines_end_goes_unless_it_belongs_to_the_word(lines, found):
    assert found in text_of("a.pdf", drawn(lines))


@pytest.mark.parametrize("by_rows", [False, True])
@pytest.mark.parametrize("turn", [0, 90])
def test_two_columns_are_read_in_order_however_they_were_drawn(by_rows, turn):
    lines = [(row, x, line) for x, side in [(50, LEFT), (300, RIGHT)] for row, line in enumerate(side)]

    def page(canvas):
        canvas.translate(550 * bool(turn), 0)
        canvas.rotate(turn)
        for row, x, line in sorted(lines) if by_rows else lines:
            canvas.drawString(x, 500 - 14 * row, line)

    assert text_of("a.pdf", drawn(page)).split() == " ".join(LEFT + RIGHT).split()


def test_a_table_stays_a_table():
    buffer = io.BytesIO()
    rows = [["Item", "Count", "Price"], ["Green tea", "", "4.50"], ["Cake", "2", "12.00"]]
    SimpleDocTemplate(buffer).build([Table(rows)])

    assert text_of("a.pdf", buffer.getvalue()).splitlines() == [
        "| Item | Count | Price |",
        "| --- | --- | --- |",
        "| Green tea |  | 4.50 |",
        "| Cake | 2 | 12.00 |",
    ]


def test_a_forms_values_stand_beside_their_labels():
    def page(canvas):
        form = canvas.acroForm
        for y, label in [(700, "Tenant:"), (650, "Term: ________")]:
            canvas.drawString(50, y, label)
        canvas.drawString(80, 600, "Pets allowed")
        canvas.drawString(50, 550, "Deposit:")
        form.textfield(name="f1", value="Robin Example", x=120, y=695, height=20)
        form.choice(name="f2", value="y1", options=[("One year", "y1")], x=90, y=645, height=20)
        form.checkbox(name="f3", checked=True, x=50, y=595)
        form.textfield(name="f4", x=120, y=545, height=20)
        form.textfield(name="f5", tooltip="Witness", value="Sam", x=50, y=400, height=20)

    words = " ".join(text_of("a.pdf", drawn(page)).split())

    assert words == "Tenant: Robin Example Term: One year [x] Pets allowed Deposit: Witness: Sam"


def test_comments_are_read_and_attachments_named():
    def change(writer):
        writer.add_annotation(0, Text(rect=(50, 50, 80, 80), text="Too high"))
        writer.add_attachment("invoice.xml", b"<a/>")

    document = read("a.pdf", rewritten(drawn(["Rent is 900."]), change))

    assert document.parts[0].text == "Rent is 900.\n\nComment: Too high"
    assert "invoice.xml" in document.omissions[0]


def scan(canvas):
    canvas.drawImage(ImageReader(picture()), 0, 0, 595, 840)


def test_scanned_pages_and_charts_are_named():
    def stamped(canvas):
        scan(canvas)
        canvas.drawString(50, 20, "Scanned on Monday")

    def chart(canvas):
        canvas.drawString(50, 700, "Sales")
        for bar in range(1, 5):
            canvas.rect(50 * bar, 400, 30, 40 * bar, fill=1)

    scans, charts = read("a.pdf", drawn(["Text"], scan, stamped, chart)).omissions

    assert "pages 2 and 3" in scans
    assert "OCR" in scans
    assert "charts on page 4" in charts
    assert refusal("a.pdf", drawn(scan)).code == "scanned"


def test_only_a_password_for_opening_locks_it():
    def locked(password):
        return rewritten(
            drawn(["Text"]), lambda writer: writer.encrypt(password, "owner", algorithm="AES-256")
        )

    assert refusal("a.pdf", locked("sesame")).code == "locked"
    assert text_of("a.pdf", locked("")) == "Text"


@pytest.mark.parametrize("seed", range(5))
def test_no_arrangement_of_words_loses_or_doubles_one(seed):
    chance = random.Random(seed)
    for _ in range(60):
        words, x, y = [], 50, 800
        for number in range(chance.randint(0, 120)):
            if chance.random() < 0.15:
                x, y = chance.choice([50, 50, 60, 300]), y - chance.choice([12, 12, 12, 40, -100])
            x = chance.choices([x, max(x, 300)], [9, 1])[0]
            words.append(layout.Box(f"word{number}", x, y, x + 25, y + chance.choice([10, 10, 10, 16])))
            x += 28
        expected = sorted(word.text for word in words)

        text = layout.text_of(layout.lines_of(words))

        assert sorted(word for word in text.split() if word.startswith("word")) == expected


@pytest.mark.parametrize(
    ("end", "start", "first", "second"),
    [
        ("Ask for a reim-", "bursement, and wait.", "Ask for a reimbursement,", "and wait."),
        ("It is well-", "known here.", "It is well-known", "here."),
        ("Bring these-", "Tea and cake.", "Bring these-", "Tea and cake."),
        ("It ends here", "and goes on.", "It ends here", "and goes on."),
    ],
)
def test_a_word_broken_across_pages_is_joined_past_the_footer_and_header(end, start, first, second):
    def page(number, line):
        def draw(canvas):
            canvas.drawString(50, 810, f"staff handbook {number}")
            canvas.drawString(50, 400, line)
            canvas.setFontSize(8)
            canvas.drawString(290, 30, str(number))

        return draw

    parts = read("a.pdf", drawn(page(1, end), page(2, start))).parts

    assert [part.text.split() for part in parts] == [
        f"staff handbook 1 {first} 1".split(),
        f"staff handbook 2 {second} 2".split(),
    ]


@pytest.mark.parametrize(
    ("before", "small", "rise", "after", "expected"),
    [
        ("The fee is $500", "2", 4, " a month.", "The fee is $500^2 a month."),
        ("About 10", "-12", 4, ", or less.", "About 10^-12, or less."),
        ("", "1", 4, "500 people came.", "1 500 people came."),
        ("On the 21", "st", 4, " of May.", "On the 21st of May."),
        ("Less CO", "2", -2, " is made.", "Less CO₂ is made."),
        ("Write 101", "2", -2, " in decimal.", "Write 101₂ in decimal."),
    ],
)
def test_a_raised_digit_does_not_become_part_of_a_number(before, small, rise, after, expected):
    def page(canvas):
        line = canvas.beginText(50, 700)
        for text, size, height in [(before, 12, 0), (small, 7, rise), (after, 12, 0)]:
            line.setFont("Helvetica", size)
            line.setRise(height)
            line.textOut(text)
        canvas.drawText(line)

    assert text_of("a.pdf", drawn(page)) == expected
