"""Turns an upload into a row for each file in it, zips opened and limits applied."""

import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from common.text import IN_ZIPPED_NAMES, decode_name
from notes import limits
from notes.importing.reading import SUFFIXES, Unreadable
from notes.importing.receiving import Upload
from notes.limits import MEGABYTE
from notes.models import ImportedFile

Result = ImportedFile.Result
ENCRYPTED, UTF8_NAME = 0x1, 0x800
DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError)
PROGRAMS_FOLDERS = {"__MACOSX", "node_modules"}
PROGRAMS_FILES = {"Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Entry:
    path: str
    size: int
    open: Callable[[], IO[bytes]]


class Unpacker:
    def __init__(self) -> None:
        self.files = self.bytes = self.listed = 0
        self.paths: set[str] = set()
        self.hidden: set[str] = set()

    def rows(self, upload: Upload) -> Iterator[ImportedFile]:
        path = clean_path(upload.name)
        if not path.lower().endswith(".zip") or _hidden_part(path):
            yield from self._row(Entry(path, upload.file.stat().st_size, lambda: upload.file.open("rb")))
            return
        try:
            with zipfile.ZipFile(upload.file) as archive:
                members = [
                    member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))
                ]
                if not members:
                    yield _refused(path, "This zip is empty.")
                for member in members:
                    if self.listed >= limits.MAX_LISTED_FILES:
                        yield _refused(
                            path, f"Only its first {limits.MAX_LISTED_FILES:,} files were looked at."
                        )
                        break
                    yield from self._row(
                        Entry(_path_of(member), member.file_size, partial(_open, archive, member))
                    )
        except DAMAGED_ZIP:
            yield _refused(path, "It is damaged, or is not a zip. Make it again.")

    def _row(self, entry: Entry) -> Iterator[ImportedFile]:
        if hidden := _hidden_part(entry.path):
            if hidden in self.hidden:
                return
            self.hidden.add(hidden)
            yield ImportedFile(path=hidden, result=Result.SKIPPED, remark="Hidden, or a program's own.")
        elif entry.path.lower().endswith(".zip"):
            yield _refused(entry.path, "A zip inside a zip is not opened. Import it by itself.")
        elif not entry.path.lower().endswith(SUFFIXES):
            remark = "Only Markdown, text and PDF files are read. Save it as one of those."
            yield ImportedFile(path=entry.path, result=Result.SKIPPED, remark=remark)
        else:
            try:
                yield ImportedFile(content=self._content(entry), path=self._unique(entry.path))
            except Unreadable as cause:
                yield _refused(entry.path, str(cause))
        self.listed += 1

    def _content(self, entry: Entry) -> bytes:
        if entry.size > limits.MAX_FILE_BYTES:
            raise Unreadable(
                f"It is larger than {limits.MAX_FILE_BYTES // MEGABYTE} MB, the limit for a file."
            )
        if self.files >= limits.MAX_FILES:
            raise Unreadable(f"One import takes {limits.MAX_FILES:,} files at most. Import this in another.")
        if self.bytes + entry.size > limits.MAX_UNPACKED_BYTES:
            raise Unreadable(
                f"One import takes {limits.MAX_UNPACKED_BYTES // MEGABYTE} MB at most, once unpacked. "
                "Import this in another."
            )
        self.files += 1
        self.bytes += entry.size
        try:
            with entry.open() as file:
                return file.read(entry.size)  # No more, even if the zip lied about the size.
        except DAMAGED_ZIP:
            raise Unreadable("It is damaged inside the zip. Make the zip again.") from None

    def _unique(self, path: str) -> str:
        """Two files of one name in one upload are two notes."""
        unique, number = path, 1
        while unique in self.paths:
            number += 1
            stem, _, suffix = path.rpartition(".")
            unique = f"{stem} ({number}).{suffix}"[-limits.MAX_PATH :]
        self.paths.add(unique)
        return unique


def clean_path(name: str) -> str:
    """Only ever a label: nothing is written to a disk under it."""
    name = "".join(letter for letter in name if unicodedata.category(letter) not in ("Cc", "Cs"))
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    return unicodedata.normalize("NFC", "/".join(parts))[-limits.MAX_PATH :] or "unnamed"  # Macs write NFD.


def _hidden_part(path: str) -> str:
    """The path up to its first hidden folder or file, if it has one."""
    parts = PurePosixPath(path).parts
    for depth, part in enumerate(parts, start=1):
        if part.startswith((".", "~$")) or part in PROGRAMS_FOLDERS | PROGRAMS_FILES:
            return "/".join(parts[:depth])
    return ""


def _path_of(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & UTF8_NAME:
        return clean_path(member.filename)
    # macOS writes UTF-8 without saying so.
    return clean_path(decode_name(member.orig_filename.encode("cp437"), IN_ZIPPED_NAMES))


def _open(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & ENCRYPTED:
        raise Unreadable("Its zip is locked with a password. Make one without.")
    # Python unpacks the other methods without a limit on what one read may produce.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("Its zip uses an unusual compression. Make one with the standard kind (Deflate).")
    return archive.open(member)


def _refused(path: str, cause: str) -> ImportedFile:
    return ImportedFile(path=path, result=Result.REFUSED, remark=cause)
