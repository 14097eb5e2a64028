"""Chooses a file's reader: by its first bytes, since names lie, and then by its name."""

import io
import re
import unicodedata
import zipfile
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple

from common.refusals import Invalid
from common.text import typed_text
from files.documents import Document, Part
from files.readers import faults
from files.readers.sources import Source


class Format(NamedTuple):
    kind: str
    reader: str  # A module of this package, which is loaded when a file needs it.
    suffixes: str


TEXT = Format("text file", "text", "")
PDF = Format("PDF", "pdf", ".pdf")
WORD = Format("Word document", "word", ".docx .docm .dotx .dotm")
SLIDES = Format("presentation", "powerpoint", ".pptx .pptm .ppsx .potx")
EXCEL = Format("spreadsheet", "excel", ".xlsx .xlsm .xlsb .xltx .xltm")
OPEN = Format(
    "OpenDocument file", "opendocument", ".odt .ott .ods .ots .odp .otp .odg .fodt .fods .fodp .fodg"
)
CSV = Format("table", "delimited", ".csv .tsv .xls")  # Banks call such a text .xls.
HTML = Format("web page", "webpage", ".html .htm .xhtml")
EPUB = Format("book", "epub", ".epub")
EMAIL = Format("email", "mail", ".eml .mht .mhtml")
NOTEBOOK = Format("notebook", "notebook", ".ipynb")
ZIP = Format("zip", "archive", ".zip")

BY_SUFFIX = {
    suffix: each
    for each in [PDF, WORD, SLIDES, EXCEL, OPEN, CSV, HTML, EPUB, EMAIL, NOTEBOOK, ZIP]
    for suffix in each.suffixes.split()
}
BY_MEMBER = {
    "word/document.xml": WORD,
    "ppt/presentation.xml": SLIDES,
    "xl/workbook.xml": EXCEL,
    "META-INF/container.xml": EPUB,
    "META-INF/manifest.xml": OPEN,
}
PDF_START, ZIP_START, OLD_OFFICE_START = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

MAX_OMISSIONS = 100
_REMEDIES = {
    ".doc .dot": ("an old Word file", "Save it as .docx or PDF."),
    ".ppt .pps": ("an old PowerPoint file", "Save it as .pptx or PDF."),
    ".msg": ("an Outlook message", "Save it as .eml or PDF."),
    ".rtf": ("rich text (RTF)", "Save it as .docx or PDF."),
    ".pages .numbers": ("an Apple iWork file", "Export it as PDF, Word, Excel or PowerPoint."),
    ".mobi .azw .azw3": ("a Kindle book", "Convert it to EPUB or PDF."),
    ".7z .rar .tar .gz .tgz .bz2 .xz": ("an archive other than a zip", "Unpack it, or make a zip."),
    ".mp3 .m4a .wav .ogg .flac .mp4 .mov .mkv .webm .avi": ("sound or video", "Use a transcript."),
    ".png .jpg .jpeg .gif .webp .heic .heif .avif": ("a picture", "Describe it, or attach it to a chat."),
    ".tif .tiff .bmp .ico": ("a picture", "Save it as PNG or JPEG, and attach that to a chat."),
}
UNREADABLE = {suffix: why for suffixes, why in _REMEDIES.items() for suffix in suffixes.split()}
_MARKUP = re.compile(rb"\W{0,10}<(!doctype html|html|table|meta)\b", re.IGNORECASE)
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def read(source: Source) -> Document:
    if not source.data:
        raise Invalid("empty", "It is empty.")
    found = BY_SUFFIX.get(source.suffix, ZIP)
    try:
        found = _format_of(source)
        if source.as_cells:
            found = EXCEL
            return import_module("files.readers.excel").read_cells(source)
        document: Document = import_module(f"files.readers.{found.reader}").read(source)
    except (Invalid, ImportError):
        raise
    except MemoryError:
        raise faults.crashed() from None
    except Exception as error:  # Each library has its own, and a damaged file can cause any.
        raise faults.damaged(found.kind) from error
    faults.check_characters(sum(len(part.text) for part in document.parts))
    tidy = typed_text if found in (TEXT, ZIP) else _searchable
    parts = tuple(Part(typed_text(part.place), tidy(part.text)) for part in document.parts)
    omissions = [typed_text(sentence) for sentence in document.omissions]
    if not any(part.text.strip() for part in parts):
        raise Invalid("empty", " ".join(["It has no text.", *omissions[: faults.NAMED_AT_MOST]]))
    if len(omissions) > MAX_OMISSIONS:
        omissions[MAX_OMISSIONS:] = [f"There are {len(omissions) - MAX_OMISSIONS:,} more such remarks."]
    return replace(document, parts=parts, omissions=tuple(omissions))


def is_plain(source: Source) -> bool:
    """Whether it is read as it is, or else refused at a glance."""
    is_packed = source.data.startswith((PDF_START, ZIP_START, OLD_OFFICE_START))
    return source.suffix not in BY_SUFFIX and not is_packed and not _is_saved_page(source)


def _format_of(source: Source) -> Format:
    data, named = source.data, BY_SUFFIX.get(source.suffix)
    if data.startswith(PDF_START):
        return PDF
    if data.startswith(OLD_OFFICE_START):
        return _old_office(source)
    if data.startswith(b"{\\rtf"):
        raise faults.unsupported(*UNREADABLE[".rtf"])
    if data.startswith(ZIP_START) and (packed := _packed(source)):
        return packed
    if _is_saved_page(source):
        return HTML
    if source.suffix in UNREADABLE:
        raise faults.unsupported(*UNREADABLE[source.suffix])
    return named or (ZIP if data.startswith(ZIP_START) else TEXT)


def _is_saved_page(source: Source) -> bool:
    """Many sites' "Export to Excel" gives HTML."""
    return source.suffix in (".xls", ".doc", "") and bool(_MARKUP.match(source.data))


def _packed(source: Source) -> Format | None:
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        members = {member.filename: member.file_size for member in archive.infolist()}
    if "Index/Document.iwa" in members:
        raise faults.unsupported(*UNREADABLE[".pages"])
    found = next((each for name, each in BY_MEMBER.items() if name in members), None)
    if found or source.suffix != ".zip":  # A zip's own reader does not count what it leaves out.
        faults.check_unpacked(sum(members.values()))
    return found


def _old_office(source: Source) -> Format:
    def has(stream: str) -> bool:
        return f"{stream}\0".encode("utf-16-le") in source.data

    if has("EncryptedPackage"):
        raise faults.locked()
    streams = {".msg": "__properties_version1.0", ".ppt": "PowerPoint Document", ".doc": "WordDocument"}
    suffix = next((suffix for suffix, stream in streams.items() if has(stream)), source.suffix)
    if source.suffix != ".xls" and suffix in UNREADABLE:
        raise faults.unsupported(*UNREADABLE[suffix])
    if source.suffix == ".xls" or has("Workbook"):
        return EXCEL
    raise faults.unsupported("in an old Office format", "Save it as .docx, .xlsx, .pptx or PDF.")


def _searchable(text: str) -> str:
    """Without the ligatures, soft hyphens and fixed spaces of typesetting, which nobody types in a search."""
    text = _LIGATURE.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), typed_text(text))
    text = text.replace("\xad", "").replace("\xa0", " ").replace("\u2011", "-")
    return unicodedata.normalize("NFC", text).strip()
