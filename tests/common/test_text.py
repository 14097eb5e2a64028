import pytest

from common.text import IN_UPLOADED_NAMES, IN_ZIPPED_NAMES, decode, decode_name


@pytest.mark.parametrize("encodings", [IN_UPLOADED_NAMES, IN_ZIPPED_NAMES])
@pytest.mark.parametrize("name", ["é.md", "Ø.txt", "猫.md", "a+b-c.md", "GIF89a é.md", "Work/Größe 😀.md"])
def test_a_name_in_utf8_is_never_misread(name, encodings):
    assert decode_name(name.encode(), encodings) == name


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Größe.md", "cp850"), ("Résumé été.md", "cp850"), ("Заметки.md", "cp866"), ("会議メモ.md", "cp932")],
)
def test_a_name_in_a_zip_made_on_windows(name, encoding):
    assert decode_name(name.encode(encoding), IN_ZIPPED_NAMES) == name


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_be_at_the_end_of_a_long_file(encoding):
    text = "Plain words. " * 20_000 + "The café’s shut."

    assert decode(text.encode(encoding)).text == text


def test_utf8_with_a_stray_byte_is_not_passed_off_as_certain():
    decoded = decode("Déjà vu, “très” naïve. ".encode() + b"caf\xe9")

    assert (decoded.text, decoded.guess) == ("Déjà vu, “très” naïve. caf\ufffd", "utf-8")
