"""Files that a page hands out."""

import asyncio
import tempfile
import unicodedata
import zipfile
from collections.abc import AsyncIterator, Callable, Iterable

from asgiref.sync import sync_to_async
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from common.database import release_connection

CSV = "text/csv; charset=utf-8"
ROWS_AT_ONCE = 4  # Read for a download. A row can hold megabytes.
IN_MEMORY_BYTES = 4 * 2**20
MARKDOWN = "text/markdown; charset=utf-8"


def download_response(name: str, content_type: str, content: str = "") -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type=content_type, headers=headers)


class DiskResponse(FileResponse):
    """Django would read the whole of a file into memory before serving it over ASGI."""

    async def __aiter__(self) -> AsyncIterator[bytes]:
        await sync_to_async(release_connection)()  # A download can take hours.
        blocks = iter(self)
        while block := await asyncio.to_thread(next, blocks, b""):
            yield block


def zip_response(name: str, fill: Callable[[zipfile.ZipFile], None]) -> DiskResponse:
    """Built on disk, and served from there."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        fill(archive)
    file.seek(0)
    return DiskResponse(file, as_attachment=True, filename=name)


def pieces_response(pieces: Iterable[str], content_type: str, name: str = "") -> HttpResponseBase:
    """A text of any length. With a name, it is a download."""
    file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (the response closes it)
    for piece in pieces:
        file.write(piece.encode())
    size = file.tell()
    file.seek(0)
    headers = {"Content-Disposition": content_disposition_header(True, name)} if name else {}
    if size > IN_MEMORY_BYTES:
        return DiskResponse(file, content_type=content_type, headers=headers)
    with file:
        return HttpResponse(file.read(), content_type=content_type, headers=headers)


def inert_cell(text: str) -> str:
    """A spreadsheet would run text that looks like a formula."""
    start = unicodedata.normalize("NFKC", text).lstrip(' \t\r\n"')
    return f"'{text}" if start.startswith(("=", "+", "-", "@")) else text
