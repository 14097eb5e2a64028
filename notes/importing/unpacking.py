"""Turns an upload into a row for each file in it, zips opened and limits applied."""

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from common.refusals import Invalid
from files.limits import MAX_PATH, MEGABYTE
from files.readers import faults, formats, zips
from files.reading import is_quick
from notes import limits
from notes.importing.receiving import Upload
from notes.models import ImportedFile

Result = ImportedFile.Result
# They are text, but not for reading.
DRAWINGS = dict.fromkeys([".svg", ".canvas", ".excalidraw"], ("a drawing", "Export it as PDF."))
SKIPPED = formats.UNREADABLE | DRAWINGS


@dataclass(frozen=True)
class Entry:
    path: str
    size: int
    read: Callable[[], bytes]


class Unpacker:
    def __init__(self) -> None:
        self.files = self.bytes = self.listed = 0
        self.is_quick = True
        self.paths: set[str] = set()
        self.hidden: set[str] = set()

    def rows(self, upload: Upload) -> Iterator[ImportedFile]:
        path = zips.clean_path(upload.name)
        if not path.lower().endswith(".zip") or zips.hidden_part(path):
            yield from self._row(Entry(path, upload.file.stat().st_size, upload.file.read_bytes))
            return
        try:
            with zipfile.ZipFile(upload.file) as archive:
                for member in zips.files_in(archive):
                    if self.listed >= limits.MAX_LISTED_FILES:
                        yield _refused(
                            path, f"Only its first {limits.MAX_LISTED_FILES:,} files were looked at."
                        )
                        break
                    unpack = partial(zips.unpack, archive, member)
                    yield from self._row(Entry(zips.path_of(member), member.file_size, unpack))
        except Invalid as cause:
            yield _refused(path, str(cause))
        except zips.DAMAGED_ZIP:
            yield _refused(path, str(faults.damaged("zip")))

    def _row(self, entry: Entry) -> Iterator[ImportedFile]:
        if hidden := zips.hidden_part(entry.path):
            if hidden in self.hidden:
                return
            self.hidden.add(hidden)
            yield ImportedFile(path=hidden, result=Result.SKIPPED, remark="Hidden, or a program's own.")
        elif entry.path.lower().endswith(".zip"):
            yield _refused(entry.path, "A zip inside a zip is not opened. Import it by itself.")
        elif why := SKIPPED.get(PurePosixPath(entry.path).suffix.lower()):
            yield ImportedFile(path=entry.path, result=Result.SKIPPED, remark=str(faults.unsupported(*why)))
        else:
            try:
                yield ImportedFile(content=self._content(entry), path=self._unique(entry.path))
            except Invalid as cause:
                yield _refused(entry.path, str(cause))
        self.listed += 1

    def _content(self, entry: Entry) -> bytes:
        faults.check_size(entry.size)
        if self.files >= limits.MAX_FILES:
            message = f"One import takes {limits.MAX_FILES:,} files at most. Import this in another."
            raise Invalid("too_many_files", message)
        if self.bytes + entry.size > limits.MAX_UNPACKED_BYTES:
            raise Invalid(
                "too_large_unpacked",
                f"One import takes {limits.MAX_UNPACKED_BYTES // MEGABYTE} MB at most, once unpacked. "
                "Import this in another.",
            )
        self.files += 1
        self.bytes += entry.size
        content = entry.read()
        self.is_quick &= is_quick(entry.path, content)
        return content

    def _unique(self, path: str) -> str:
        """Two files of one name in one upload are two notes."""
        unique, number = path, 1
        while unique in self.paths:
            number += 1
            suffix = PurePosixPath(path).suffix
            unique = f"{path.removesuffix(suffix)} ({number}){suffix}"[-MAX_PATH:]
        self.paths.add(unique)
        return unique


def _refused(path: str, cause: str) -> ImportedFile:
    return ImportedFile(path=path, result=Result.REFUSED, remark=cause)
