"""Files that a page hands out."""

import unicodedata

from django.http import HttpResponse
from django.utils.http import content_disposition_header

CSV = "text/csv; charset=utf-8"
MARKDOWN = "text/markdown; charset=utf-8"


def download_response(name: str, content_type: str, content: str = "") -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type=content_type, headers=headers)


def inert_cell(text: str) -> str:
    """A spreadsheet would run text that looks like a formula."""
    start = unicodedata.normalize("NFKC", text).lstrip(' \t\r\n"')
    return f"'{text}" if start.startswith(("=", "+", "-", "@")) else text
