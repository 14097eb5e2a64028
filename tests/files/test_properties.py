"""What holds for any input, in the parsers that are our own."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.refusals import Invalid
from files import comments, sections
from files.documents import Document, Part
from files.passages import passages_of
from files.readers import delimited, excel_details, markup, packages, zips
from files.readers.sources import Source
from files.readers.text import fenced
from files.terms import terms_of, weighted_terms, words_of
from notes import frontmatter, links
from notes.importing import reading
from tests.files.readers.support import drawn, text_of

pytestmark = pytest.mark.once


def made_of(*pieces, most=30):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


MARKDOWN = made_of(
    *["word", "茶", "1.", "# ", "- ", "> ", "|", "|---|", "%%", "`", "```", "~~~", "\n\n", "---\n"],
    *["title: ", "[[", "]]", "](", "{{", "}}", "&a ", "*a", "!!", "%00", "\\0", *" \n\t%\\\"'[]{}():,#"],
)
TAGS = [
    "p",
    "div",
    "table",
    "tr",
    "td",
    "td colspan=2",
    "td rowspan=3",
    "ul",
    "ol start=9",
    "li",
    "sup",
    "pre",
]


@given(MARKDOWN, st.integers(4, 40))
def test_a_text_is_cut_into_short_pieces_that_join_up_again(text, longest):
    pieces = list(sections.pieces(text, longest))

    assert "".join(pieces) == text
    assert all(0 < len(piece) <= longest for piece in pieces)


@given(st.lists(MARKDOWN, max_size=3), st.integers(1, 60))
def test_the_passages_of_a_part_are_its_text(texts, times):
    parts = tuple(Part(f"page {number}", text * times) for number, text in enumerate(texts))

    passages = list(passages_of(Document("PDF", parts)))

    for index, part in enumerate(parts):
        assert "".join(each.text for each in passages if each.part == index) == part.text


@given(st.text() | made_of("The", "running", "锅炉", "的", "は", "서울에", "ß", "İ", "ก", "12", " ", "_"))
def test_whatever_a_prompt_is_searched_by_has_no_space(text):
    sought = [*weighted_terms(text), *(term for word in words_of(text) for term in word.terms)]

    assert all(term.split() == [term] for term in [*sought, *terms_of(text)])


@given(MARKDOWN)
def test_a_documents_percent_signs_never_hide_its_text(text):
    escaped = comments.escaped(text)

    assert comments.without(escaped) == escaped
    assert escaped.replace("\\", "") == text.replace("\\", "")


@given(made_of("word", "1", " ", "\n", "# ", "- ", "> ", "|", "%%hidden%%", "%%\nhidden\n\n%%"))
def test_a_comment_outside_code_is_left_out_and_nothing_else_is(text):
    shown = comments.without(text)

    assert "hidden" not in shown
    assert shown.count("word") == text.count("word")


@given(MARKDOWN)
def test_no_code_can_close_its_fence(code):
    if block := fenced(code):
        fence, *inside, closing = block.split("\n")

        assert closing == fence
        assert fence not in "\n".join(inside)


@given(MARKDOWN, MARKDOWN)
def test_an_imported_note_loses_no_word_and_has_printable_names(head, body):
    written = f"---\n{head}\n---\n{body}"

    note = reading.read("Plan.md", written.encode())

    assert (note.front_matter + note.text).count("word") == written.count("word")
    found = frontmatter.properties(note.front_matter)
    names = [note.title, *found, *frontmatter.aliases(found)]
    assert "".join(names).isprintable()
    assert "\0" not in links.targets_in(note.text)


@given(made_of("word", "1,5", '""', "sep=", *' ,;|\t"\n'))
def test_no_word_of_a_csv_is_lost_however_it_is_quoted(text):
    [part] = delimited.read(Source("a.csv", f"Head\n{text}".encode())).parts

    assert part.text.count("word") == text.count("word")


@given(made_of("General", "[$€-407]", "[Red]", "kg", "R$", "yy", *'0#,.%;"\\_* {}[]$()-', most=8))
def test_no_excel_format_changes_a_numbers_digits(code):
    assert "1234.5" in (excel_details._form(code) or "{}").format(1234.5)


@given(made_of("word ", "<br>", *(f"<{tag}>" for tag in TAGS), *(f"</{tag.split()[0]}>" for tag in TAGS)))
def test_no_word_of_a_web_page_is_lost_however_its_tags_are_nested(html):
    for number in range(html.count("word")):
        html = html.replace("word", f"w{number}x", 1)

    text = markup.markdown(markup.parse(html))

    assert set(re.findall(r"w\d+x", text)) == set(re.findall(r"w\d+x", html))


@given(made_of("word", "|", "# ", "1. ", "\n", packages.PAGE_BREAK))
def test_cutting_a_document_into_pages_loses_nothing(text):
    document = packages.paged("Word document", text, (), is_laid_out=True)

    assert "".join(part.text for part in document.parts) == text.replace(packages.PAGE_BREAK, "")


@given(
    st.text(st.characters(categories=["L", "N", "P"]), min_size=1) | made_of("\\", "u00e9", "é", '"', "😀")
)
def test_json_means_the_same_once_its_escapes_are_spelt_out(text):
    assert json.loads(text_of("a.json", json.dumps([text]))) == [text]


@given(
    st.lists(
        st.tuples(st.integers(0, 12), st.integers(0, 8), st.sampled_from([7, 11, 24])),
        min_size=1,
        max_size=30,
        unique_by=lambda spot: spot[:2],
    )
)
def test_no_word_of_a_pdf_is_lost_or_doubled_wherever_it_is_drawn(spots):
    def page(canvas):
        for number, (column, row, size) in enumerate(spots):
            canvas.setFont("Helvetica", size)
            canvas.drawString(20 + 42 * column, 600 - 16 * row, f"w{number}x")

    words = re.findall(r"w\d+x", text_of("a.pdf", drawn(page)))

    assert sorted(words) == sorted(f"w{number}x" for number in range(len(spots)))


@given(made_of("a", "é", "..", "C:", *"./\\\0\n\ud800 "))
def test_a_path_from_a_zip_is_printable_and_leads_nowhere_else(name):
    path = zips.clean_path(name)

    assert path.isprintable()
    assert not {"", ".", ".."} & set(path.split("/"))


@given(st.sampled_from([".eml", ".ipynb", ".html", ".csv", ".fodt", ".pdf", ".docx", ".zip"]), st.binary())
def test_any_bytes_are_read_or_refused_with_a_reason(suffix, data):
    try:
        text = text_of(f"a{suffix}", data)
    except Invalid as refusal:
        text = str(refusal)

    assert text.encode().strip()
    assert "\0" not in text
