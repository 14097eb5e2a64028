import pytest

from notes.importing.reading import read

WESTERN = "Zoë’s café costs €5 – “très cher”.\n\nÀ bientôt."


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman"]
)
def test_a_file_reads_the_same_however_it_was_saved(encoding, newline):
    content = f"---\ntitle: Été\n---\n{WESTERN}\n".replace("\n", newline).encode(encoding)

    document = read("a.md", content)

    assert (document.title, document.text) == ("Été", WESTERN)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("café", "cp1252"),
        ("Größe: 5 m², ½ Maß, 20 °C", "cp1252"),
        ("¿Qué año? ¡Atención! Informações, não.", "cp1252"),
        ("来月は京都へ行きます。ホテルは駅の近くです。", "cp932"),
        ("项目预算是三百万元，我们下周一在上海开会。", "gb18030"),
        ("Встреча назначена на понедельник, в десять часов утра.", "cp1251"),
    ],
)
def test_an_old_encoding_is_recognised_and_the_guess_is_reported(text, encoding):
    document = read("a.txt", text.encode(encoding))

    assert document.text == text
    assert document.remark.startswith("Read as")


@pytest.mark.parametrize(
    ("markdown", "title", "text"),
    [
        ("---\ntitle: Dune: a review\n---\nSand.", "Dune: a review", "Sand."),
        ("---\ntitle: No\ndate: 2024-02-30\n---\nText", "No", "Text"),
        ('---\ntitle: "a\\0b"\n---', "ab", ""),
        ("---\ntitle:\ntags: [a]\n---\nText", "file", "Text"),
        ("---\nJust prose.\n---\nMore.", "file", "---\nJust prose.\n---\nMore."),
        ("---\ntitle: Never closed", "file", "---\ntitle: Never closed"),
    ],
)
def test_front_matter_as_people_write_it(markdown, title, text):
    document = read("file.md", markdown.encode())

    assert (document.title, document.text) == (title, text)
