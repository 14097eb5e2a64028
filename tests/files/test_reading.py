import random
import subprocess
import sys

import docx
import openpyxl
import pytest

from common.refusals import Invalid
from files import limits, reading
from files.readers import formats
from tests.files.readers.support import drawn, read, refusal, saved, text_of
from tests.notes.files import zipped

pytestmark = pytest.mark.once

OLD_OFFICE = formats.OLD_OFFICE_START + bytes(500)


def word(text="Rent"):
    document = docx.Document()
    document.add_paragraph(text)
    return saved(document)


def sheet(rows=3):
    book = openpyxl.Workbook()
    for number in range(rows):
        book.active.append([number])
    return saved(book)


@pytest.mark.slow
def test_a_process_reports_its_progress_and_its_refusals():
    progress = []

    document = reading.read("a.pdf", drawn(["Één"], ["Two"]), lambda *step: progress.append(step))

    assert document == read("a.pdf", drawn(["Één"], ["Two"]))
    assert progress[-1] == (2, 2)
    with pytest.raises(Invalid, match="damaged"):
        reading.read("a.pdf", b"%PDF-1.4 and no more")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "value", "code"),
    [
        ("MAX_SECONDS", 0, "too_slow"),
        ("MAX_FILE_BYTES", 10, "too_large"),
        pytest.param(
            "MAX_MEMORY",
            50 * limits.MEGABYTE,
            "too_complex",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux"),
        ),
    ],
)
def test_a_process_is_held_to_its_limits(monkeypatch, limit, value, code):
    monkeypatch.setattr(limits, limit, value)

    with pytest.raises(Invalid) as caught:
        reading.read("a.csv", b"ab,cd\n" * 400_000)

    assert caught.value.code == code


@pytest.mark.slow
def test_no_readers_library_is_loaded_at_start():
    code = "import sys, django; django.setup(); import config.urls, files.reading; print(*sys.modules)"

    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout

    assert not {"bs4", "lxml", "mammoth", "pptx", "pypdfium2", "python_calamine"} & set(loaded.split())


@pytest.mark.parametrize(
    ("limit", "name", "make", "code"),
    [
        ("MAX_PAGES", "a.pdf", lambda: drawn(["a"], ["b"], ["c"]), "too_many_pages"),
        ("MAX_ROWS", "a.xlsx", sheet, "too_many_rows"),
        ("MAX_ROWS", "a.csv", lambda: "a\nb\nc", "too_many_rows"),
        ("MAX_CHARACTERS", "a.txt", lambda: "abc", "too_much_text"),
        ("MAX_ZIPPED_FILES", "a.zip", lambda: zipped(dict.fromkeys("abc", "x")), "too_many_files"),
        ("MAX_UNPACKED_BYTES", "a.zip", lambda: zipped({"a": "x"}), "too_large_unpacked"),
        ("MAX_UNPACKED_BYTES", "a.docx", word, "too_large_unpacked"),
    ],
)
def test_a_file_past_a_limit_is_refused_by_name(monkeypatch, limit, name, make, code):
    monkeypatch.setattr(limits, limit, 2)

    assert refusal(name, make()).code == code


def test_zips_in_zips_end():
    data = b"text"
    for name in ["a.txt", "a.zip", "a.zip", "a.zip"]:
        data = zipped({name: data})

    assert "inside too many" in str(refusal("a.zip", data))


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.doc", OLD_OFFICE, "Save it as .docx"),
        ("a.docx", OLD_OFFICE + "WordDocument\0".encode("utf-16-le"), "old Word file"),
        ("a.xlsx", OLD_OFFICE + "EncryptedPackage\0".encode("utf-16-le"), "password"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "password"),
        ("a.doc", b"{\\rtf1 a}", "RTF"),
        ("a.mp3", b"ID3", "transcript"),
        ("a.exe", bytes(range(256)) * 4, "not a text file"),
        ("a.txt", b"", "empty"),
        ("a.ipynb", b"{", "damaged"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_says_what_to_do(name, data, words):
    assert words in str(refusal(name, data))


@pytest.mark.parametrize("name", ["a.pdf", "a.doc", "a.zip", "download"])
def test_a_file_is_known_by_its_bytes(name):
    assert text_of(name, word()) == text_of(name, drawn(["Rent"])) == "Rent"


@pytest.mark.parametrize(
    ("name", "make"), [("a.pdf", lambda: drawn(["Rent"])), ("a.docx", word), ("a.xlsx", sheet)]
)
def test_a_damaged_file_is_read_or_refused(name, make):
    chance, whole, codes = random.Random(name), make(), set()
    for _ in range(15):
        at = chance.randrange(len(whole))
        try:
            read(name, whole[:at] + chance.choice([b"", chance.randbytes(20) + whole[at + 20 :]]))
        except Invalid as cause:
            codes.add(cause.code)

    assert {"damaged"} <= codes <= {"damaged", "scanned", "empty", "too_large_unpacked"}
