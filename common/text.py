import io
import re
import unicodedata
from dataclasses import dataclass

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
EAST_ASIAN = ["cp932", "euc_jp", "gb18030", "big5", "cp949"]
# Only what people's programs write. With more to choose from, short texts are misread.
IN_FILES = [*UNICODE, *EAST_ASIAN, "cp1250", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "mac_roman"]
IN_UPLOADED_NAMES = ["utf-8", *EAST_ASIAN, "cp1251", "cp1252"]
IN_ZIPPED_NAMES = ["utf-8", *EAST_ASIAN, "cp850", "cp866"]  # Windows writes its DOS code page there.
PIECE = 2**16  # Characters.
_WIDE = re.compile("[\U00010000-\U0010ffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class NotText(Exception):
    pass


@dataclass(frozen=True)
class Decoded:
    text: str
    guess: str  # The encoding's name, where the file did not settle it.


def decode(content: bytes, *, compact: bool = False) -> Decoded:
    """A text file's bytes as text, however it was saved. It goes a piece at a time, to save memory.

    One emoji doubles the memory of a whole text. `compact` leaves each in two halves, which `storable` joins.
    """
    encoding = _encoding_of(content, IN_FILES)
    if encoding is None:
        raise NotText
    file, pieces = io.TextIOWrapper(io.BytesIO(content), encoding, "replace", newline="\n"), []
    while piece := file.read(PIECE) + file.readline(PIECE):
        piece = unicodedata.normalize("NFC", typed_text(piece.replace("\ufeff", "").replace("\r\r\n", "\n")))
        pieces.append(_WIDE.sub(_halves, piece) if compact else piece)
    text = "".join(pieces).rstrip("\x1a")
    is_sure = text.isascii() or (encoding.lower().startswith("utf") and "\ufffd" not in text)
    return Decoded(text, "" if is_sure else encoding)


def _halves(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def decode_name(name: bytes, encodings: list[str]) -> str:
    """A file's name, which old programs write in their system's encoding."""
    return name.decode(_encoding_of(name, encodings) or "utf-8", "replace")


def _encoding_of(content: bytes, encodings: list[str]) -> str | None:
    import chardet  # Only here, so that an idle site does not load it.

    return chardet.detect(content, max_bytes=len(content) + 1, include_encodings=encodings)["encoding"]


def storable(text: str) -> str:
    """Databases take neither NUL nor half a surrogate pair."""
    if not text.isascii() and _SURROGATE.search(text):  # Only then, since it takes four times the memory.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "")


def typed_text(text: str) -> str:
    """What a person typed or saved, storable and with one kind of line end."""
    return storable(text.replace("\r\n", "\n").replace("\r", "\n"))
