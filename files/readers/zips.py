"""The one way into a zip that a user has made."""

import unicodedata
import zipfile
import zlib
from pathlib import PurePosixPath

from common.refusals import Invalid
from common.text import IN_ZIPPED_NAMES, decode_name
from files import limits
from files.readers import faults

ENCRYPTED, UTF8_NAME = 0x1, 0x800
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError)
PROGRAMS_FOLDERS = {"__MACOSX", "__pycache__", "node_modules"}
PROGRAMS_FILES = {"Thumbs.db", "desktop.ini"}


def files_in(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    if not members:
        raise Invalid("empty", "This zip is empty.")
    return members


def path_of(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & UTF8_NAME:
        return clean_path(member.filename)
    # macOS writes UTF-8 without saying so.
    return clean_path(decode_name(member.orig_filename.encode("cp437"), IN_ZIPPED_NAMES))


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    faults.check_size(member.file_size)
    if member.flag_bits & ENCRYPTED:
        raise Invalid("locked", "Its zip is locked with a password. Make one without.")
    # Python unpacks the other methods without a limit on what one read may produce.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        message = "Its zip uses an unusual compression. Make one with the standard kind (Deflate)."
        raise Invalid("unsupported", message)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)  # No more, even if the zip lied about the size.
    except DAMAGED_ZIP:
        raise Invalid("damaged", "It is damaged inside the zip. Make the zip again.") from None


def clean_path(name: str) -> str:
    """Only ever a label: nothing is written to a disk under it."""
    name = "".join(letter for letter in name if unicodedata.category(letter) not in ("Cc", "Cs"))
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    return unicodedata.normalize("NFC", "/".join(parts))[-limits.MAX_PATH :] or "unnamed"  # Macs write NFD.


def hidden_part(path: str) -> str:
    """The path up to its first hidden folder or file, if it has one."""
    parts = PurePosixPath(path).parts
    for depth, part in enumerate(parts, start=1):
        if part.startswith((".", "~$")) or part in PROGRAMS_FOLDERS | PROGRAMS_FILES:
            return "/".join(parts[:depth])
    return ""
