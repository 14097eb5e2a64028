"""Reads an upload's body.

Django's own parser drops the folders from a file's name, which makes `Work/Plan.md` and `Home/Plan.md` one
file; it refuses more than 100 files; and it keeps every one open, which a folder of notes would exhaust.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from django.core.files import File
from django.http import HttpRequest, QueryDict
from multipart import MultipartError, MultipartSegment, ParserLimitReached, PushMultipartParser

from common.refusals import Invalid
from common.text import IN_UPLOADED_NAMES, decode_name
from notes.limits import MAX_LISTED_FILES

MAX_FIELD_BYTES = 1000


@dataclass(frozen=True)
class Upload:
    name: str
    file: Path

    def chunks(self) -> Iterator[bytes]:
        with self.file.open("rb") as content:
            yield from File(content).chunks()


@contextmanager
def received(request: HttpRequest) -> Iterator[list[Upload]]:
    """The files sent as `files`. Afterwards request.POST has the other fields, for the CSRF check."""
    boundary = (request.content_params or {}).get("boundary")
    if request.content_type != "multipart/form-data" or not boundary:
        yield []
        return
    with TemporaryDirectory(prefix="sparring-upload-") as folder:
        try:
            uploads, request.POST = _parse(request, boundary, Path(folder))  # type: ignore[assignment]
        except ParserLimitReached:
            raise Invalid(
                "too_many_files",
                f"An upload may have {MAX_LISTED_FILES:,} files at most. "
                "Nothing was imported. Send it in parts.",
            ) from None
        except (MultipartError, ValueError):
            raise Invalid(
                "damaged_upload", "The upload arrived damaged, and nothing was imported. Send it again."
            ) from None
        yield uploads


def _parse(request: HttpRequest, boundary: str, folder: Path) -> tuple[list[Upload], QueryDict]:
    uploads: list[Upload] = []
    fields = QueryDict(mutable=True)
    # Latin-1 takes any bytes, so that a name in another encoding does not fail the whole upload.
    parser = PushMultipartParser(boundary, max_segment_count=MAX_LISTED_FILES, header_charset="latin-1")
    sink: BinaryIO = io.BytesIO()
    try:
        for event in parser.parse_blocking(request.read):
            if isinstance(event, MultipartSegment):
                field, sink = event.name or "", io.BytesIO()
                if field == "files" and event.filename:
                    name = decode_name(event.filename.encode("latin-1"), IN_UPLOADED_NAMES)
                    uploads.append(Upload(name, folder / str(len(uploads))))
                    sink = uploads[-1].file.open("wb")
            elif event:
                if not isinstance(sink, io.BytesIO) or sink.tell() < MAX_FIELD_BYTES:
                    sink.write(event)
            else:
                if isinstance(sink, io.BytesIO):
                    fields[field] = sink.getvalue()[:MAX_FIELD_BYTES].decode(errors="replace")
                sink.close()
    finally:
        sink.close()
    return uploads, fields
