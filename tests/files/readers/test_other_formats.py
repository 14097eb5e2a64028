import json
from email.message import EmailMessage

import pptx
import pytest
from odf import draw, office, opendocument, presentation, text
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.files.readers.support import drawn, picture, read, refusal, saved, text_of
from tests.notes.files import zipped
from tests.support.needs import reference_data

pytestmark = pytest.mark.once


def places(document):
    return {part.place: part.text for part in document.parts}


def test_real_files_read_as_their_readers_see_them():
    folder = reference_data("files/documents")
    for about in json.loads((folder / "index.json").read_text()):
        if about["must"]:
            found = text_of(about["file"], (folder / about["file"]).read_bytes())
            assert [words for words in about["must"] if words not in found] == []
            assert [words for words in about["must_not"] if words in found] == []


def test_slides_keep_their_groups_charts_and_notes():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Plan", "Ship"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    figures = CategoryChartData()
    figures.categories = ["May", "June"]
    figures.add_series("Sales", [3, 4])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, figures)
    slide.notes_slide.notes_text_frame.text = "Smile"
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(picture(), 0, 0)

    document = read("a.pptx", saved(deck))

    first = places(document)["slide 1"]
    assert first.startswith("# Plan\n\n- Ship\n\nGrouped\n\nChart:")
    assert first.endswith("|  | Sales |\n| --- | --- |\n| May | 3 |\n| June | 4 |\n\nSpeaker notes: Smile")
    assert document.omissions[0].startswith("Not read: 1 picture.")


def nested(outer, *inner):
    if inner:
        outer.addElement(nested(*inner))
    return outer


def test_an_opendocument_text_keeps_its_notes_on_their_page():
    document = opendocument.OpenDocumentText()
    paragraph = text.P(text="Rent <is> due")
    note = nested(text.Note(noteclass="footnote"), text.NoteCitation(text="1"))
    paragraph.addElement(nested(note, text.NoteBody(), text.P(text="Monthly")))
    paragraph.addElement(nested(office.Annotation(), text.P(text="Check")))
    item = nested(text.List(), text.ListItem(), text.P(text="No pets"))
    for block in [text.H(outlinelevel=2, text="Lease"), paragraph, text.SoftPageBreak(), item]:
        document.text.addElement(block)

    assert places(read("a.odt", saved(document))) == {
        "page 1": "## Lease\n\nRent <is> due[note 1]\n\n[note 1] Monthly\n\n[comment] Check",
        "page 2": "- No pets",
    }


def test_opendocument_slides_keep_their_notes():
    deck, page = opendocument.OpenDocumentPresentation(), draw.Page(masterpagename="a")
    page.addElement(nested(draw.Frame(), draw.TextBox(), text.P(text="Ship")))
    page.addElement(nested(presentation.Notes(), draw.Frame(), draw.TextBox(), text.P(text="Smile")))
    deck.presentation.addElement(page)

    assert places(read("a.odp", saved(deck))) == {"slide 1": "Ship\n\nSpeaker notes:\n\nSmile"}


@pytest.mark.parametrize(
    ("html", "found"),
    [
        ("<p>a<script>x</script><span hidden>x</span><b style='display: none'>x</b><!--x--></p>", "a"),
        ("<title>Tea</title><header>a</header><footer>b</footer>", "# Tea\n\na\n\nb"),
        ("<?xml version='1.0'?><html><head><title/></head><body>a</body></html>", "a"),
        ("<ol start=4><li>a<ul><li>b</ul><li>c</ol>", "4. a\n   - b\n5. c"),
        ("<table><tr><td><h1>a</h1><p>b</table>", "# a\n\nb"),
        (
            "<table><tr><th colspan=2>a<th>b<tr><td>1<td>2<td>3</table>",
            "| a |  | b |\n| --- | --- | --- |\n| 1 | 2 | 3 |",
        ),
        ("Size<select><option>S<option selected>M</select>", "Size M"),
        ("<font>" * 250 + "deep", "deep"),
        ("<p><font>a" * 1000 + "<p>end", "a\n\n" * 1000 + "end"),
    ],
    ids=range(9),
)
def test_a_web_page_reads_as_it_is_shown(html, found):
    assert text_of("a.html", html) == found


def test_a_book_is_read_in_the_order_of_its_spine_unless_it_is_locked():
    book = {
        "META-INF/container.xml": '<container><rootfile full-path="b/i.opf"/></container>',
        "b/i.opf": '<package><item id="a" href="a%20a.html"/><item id="z" href="z.html"/>'
        '<itemref idref="z"/><itemref idref="a"/></package>',
        "b/a a.html": "<p>End</p>",
        "b/z.html": "<h1>Start</h1>",
    }
    rights = {"META-INF/encryption.xml": '<encryption><CipherReference URI="b/z.html"/></encryption>'}

    assert list(places(read("a.epub", zipped(book))).items()) == [
        ("chapter “Start”", "# Start"),
        ("section 2", "End"),
    ]
    assert refusal("a.epub", zipped(book | rights)).code == "locked"


def test_an_email_comes_with_its_attachments():
    earlier, message = EmailMessage(), EmailMessage()
    earlier.set_content("Grüße", charset="latin-1")
    message["Subject"] = "Café"
    message.set_content("View this in a browser")
    message.add_alternative("<p>See the lease</p>", subtype="html")
    message.add_attachment(drawn(["Rent is 900."]), "application", "pdf", filename="lease.pdf")
    message.add_attachment(picture().read(), "image", "png", filename="hall.png")
    message.add_attachment(earlier)

    document = read("a.eml", message.as_bytes())

    assert places(document) == {
        "message": "Subject: Café\n\nSee the lease",
        "lease.pdf, page 1": "Rent is 900.",
        "forwarded.eml": "Grüße",
    }
    assert document.omissions[0].startswith("hall.png was not read. It is a picture")


def test_a_notebook_keeps_its_outputs_but_not_their_pixels():
    outputs = [
        {"output_type": "stream", "text": ["4", "2\n"]},
        {"output_type": "display_data", "data": {"image/png": "iVBORw0KGgo"}},
        {
            "output_type": "error",
            "ename": "KeyError",
            "evalue": "a",
            "traceback": ["\x1b[31mKeyError\x1b[0m: a"],
        },
    ]
    cells = [{"cell_type": "code", "source": ["run()"], "outputs": outputs}]

    document = read("a.ipynb", json.dumps({"cells": cells}))

    assert places(document) == {
        "cell 1": "```\nrun()\n```\n\nOutput:\n\n```\n42\n```\n\nOutput:\n\n```\nKeyError: a\n```"
    }
    assert "1 picture" in document.omissions[0]


def test_code_is_left_as_it_is_and_json_can_be_searched():
    code, value = "\tif a:\n\t\tb\xa0= '\\u00e9'\n", {"a": 'Café 😀 "\\u00e9"\x01'}

    assert text_of("a.py", code) == text_of("Makefile", code) == code
    assert text_of("a.json", json.dumps(value)) == json.dumps(value, ensure_ascii=False)


def test_a_zip_names_what_it_leaves_out():
    files = {
        "a/b.py": "print()",
        "a/c.pdf": drawn(["Rent"]),
        "a/.env": "KEY=1",
        "a/d.docx": "broken",
        "__MACOSX/x": "",
    }

    document = read("a.zip", zipped(files))

    assert places(document) == {"a/b.py": "print()", "a/c.pdf, page 1": "Rent"}
    assert document.omissions == (
        "a/d.docx was not read. It is damaged, or is not a real Word document. Open it and save it again.",
        "Left out as hidden, or a program's own: a/.env.",
    )


def test_a_slide_keeps_powers_and_what_is_struck_out():
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text_frame.paragraphs[0]
    looks = {"10": {}, "6": {"baseline": "30000"}, " at ": {}, "$9 ": {"strike": "sngStrike"}, "$7": {}}
    for words, look in looks.items():
        run = paragraph.add_run()
        run.text = words
        run.font._element.attrib.update(look)

    assert text_of("a.pptx", saved(deck)) == "- 10^6 at ~~$9~~ $7"


def test_an_email_that_says_latin_1_keeps_its_euro_sign():
    head = b"Content-Type: text/plain; charset=iso-8859-1\n\n"

    assert text_of("a.eml", head + "It’s €5".encode("cp1252")) == "It’s €5"


@pytest.mark.parametrize("saved_as", ["iso-8859-2", "utf-8", "utf-16"])
def test_a_page_is_read_in_the_encoding_it_declares_unless_it_was_saved_again_as_unicode(saved_as):
    document = read("a.html", '<meta charset="iso-8859-2"><p>Świeżość usługi</p>'.encode(saved_as))

    assert (document.parts[0].text, document.omissions) == ("Świeżość usługi", ())


def test_a_slide_keeps_the_addresses_of_its_links():
    deck = pptx.Presentation()
    run = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text_frame.paragraphs[0].add_run()
    run.text, run.hyperlink.address = "Prices", "https://example.com/prices"

    assert text_of("a.pptx", saved(deck)).endswith("- Prices\n\nLink: https://example.com/prices")


def test_a_flowed_email_joins_its_quoted_lines():
    body = "> Can you \r\n> come?\r\n> \r\n> Soon.\r\nYes, I \r\ncan.\r\n-- \r\nRobin"

    found = text_of("a.eml", f"Subject: Tea\r\nContent-Type: text/plain; format=flowed\r\n\r\n{body}")

    assert [line.strip() for line in found.splitlines()[2:]] == [
        *("> Can you come?", ">", "> Soon."),
        *("Yes, I can.", "--", "Robin"),
    ]
