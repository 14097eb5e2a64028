"""How large a request's body may be, and reading a form without a multiple of its size in memory."""

import re
import sys
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import unquote_to_bytes

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.core.handlers.asgi import ASGIRequest
from django.http import QueryDict
from django.urls import Resolver404, resolve
from django.utils.datastructures import MultiValueDict

MEGABYTE = 2**20
VISITOR_BYTES = MEGABYTE
FORM_BYTES = 4 * MEGABYTE  # Fits the largest fight, at twelve bytes a character.
LONG_FORM_BYTES = settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0
# A form that is refused comes back with its text escaped, which can take twenty times this.
TEXT_IN_MEMORY_BYTES = 12 * MEGABYTE

View = TypeVar("View", bound=Callable[..., Any])
_SLICE = re.compile(rb".{1,65536}[^%]*", re.DOTALL)  # Never ends inside an escape.


def takes_uploads(view: View) -> View:
    """Lets a signed-in user send this view files, or a text as long as a book."""
    view.takes_uploads = True  # type: ignore[attr-defined]
    return view


def visitors_limit() -> int:
    return min(VISITOR_BYTES, settings.MAX_REQUEST_BYTES)


def users_limit(path: str, content_type: str) -> int:
    try:
        is_declared = hasattr(resolve(path).func, "takes_uploads")
    except Resolver404:
        is_declared = False
    if is_declared and content_type.lower().startswith("multipart/form-data"):
        return settings.MAX_REQUEST_BYTES
    return min(LONG_FORM_BYTES if is_declared else FORM_BYTES, settings.MAX_REQUEST_BYTES)


class FrugalRequest(ASGIRequest):
    """Python 3.11 takes eighty times a text's size to undo its percent signs, so this does it in slices."""

    def _load_post_and_files(self) -> None:
        if self.method == "POST" and self.content_type == "application/x-www-form-urlencoded":
            self._post, self._files = _fields(self.body), MultiValueDict[str, Any]()
        else:
            super()._load_post_and_files()
        texts = (text for name, values in self._post.lists() for text in [name, *values])
        if sum(map(sys.getsizeof, texts)) > TEXT_IN_MEMORY_BYTES:
            raise RequestDataTooBig("The form holds more text than any field takes.")


def _fields(body: bytes) -> QueryDict:
    if body.count(b"&") >= (settings.DATA_UPLOAD_MAX_NUMBER_FIELDS or sys.maxsize):
        raise TooManyFieldsSent("The form has too many fields.")
    fields = QueryDict(mutable=True)
    for pair in filter(None, body.split(b"&")):
        name, _, value = pair.partition(b"=")
        fields.appendlist(_unquoted(name), _unquoted(value))
    fields._mutable = False
    return fields


def _unquoted(quoted: bytes) -> str:
    slices = (unquote_to_bytes(found[0].replace(b"+", b" ")) for found in _SLICE.finditer(quoted))
    return b"".join(slices).decode(errors="replace")
