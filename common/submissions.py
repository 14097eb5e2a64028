"""Makes a form act once, however often it is sent.

A submission is a repeat if it has the key, the address and the content of the last one that its browser had
carried out. So Back, a change and Save is a new one, and so is Pause after Pause and Resume.
"""

import hashlib
import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from common import once
from common.database import note_full_disk

logger = logging.getLogger(__name__)

FIELD = "once"
KEPT_SECONDS = 3600

Files = Iterable[tuple[str, Iterable[bytes]]]  # Each one's name and content.


@dataclass
class _Answer:
    status: int
    headers: dict[str, str]
    cookies: list[str]  # A browser that sends again has dropped the first answer, and the session in it.
    text: str
    browsers: list[str]  # The CSRF cookie before and after, since signing in changes it.

    def response(self) -> HttpResponse:
        response = HttpResponse(self.text, status=self.status, headers=self.headers)
        for cookie in self.cookies:
            response.cookies.load(cookie)
        return response


def earlier_answer(request: HttpRequest, files: Files | None = None) -> HttpResponse | None:
    """The answer to the submission that this one repeats. A view that reads its own body passes its files."""
    if request.method != "POST" or not request.POST.get(FIELD):
        return None
    key = fingerprint(request, files)
    try:
        result = once.claim(key)
    except DatabaseError as error:
        if note_full_disk(error):
            return None  # Stop must work even then.
        raise
    if result is None:
        request.META["claimed_key"] = key
        return None
    answer = _Answer(**json.loads(result))
    # This comes before the CSRF check. Another site must not get its own session into a visitor's browser.
    return answer.response() if _browser(request) in answer.browsers else None


def mark_as_done(request: HttpRequest) -> None:
    """For a submission that has made something, although it leads to a detour or to a whole page."""
    request.META["is_done"] = True


def settle(request: HttpRequest, response: HttpResponseBase) -> None:
    if not (key := request.META.get("claimed_key")):
        return
    try:
        if isinstance(response, HttpResponse) and _has_acted(request, response):
            renewed = response.cookies.get(settings.CSRF_COOKIE_NAME)
            browsers = [_browser(request), renewed.value if renewed else _browser(request)]
            cookies = [cookie.OutputString() for cookie in response.cookies.values()]
            answer = _Answer(response.status_code, dict(response.headers), cookies, response.text, browsers)
            once.record(key, json.dumps(vars(answer)).encode(), seconds=KEPT_SECONDS, series=browsers[-1])
        else:
            once.release(key)
    except DatabaseError:
        logger.warning("A form's answer could not be stored")


def _has_acted(request: HttpRequest, response: HttpResponse) -> bool:
    if "is_done" in request.META:
        return True
    if location := response.get("Location") or response.get("HX-Redirect"):
        # With `next`, it is a detour: to sign in, or to unlock the vault.
        return "next" not in parse_qs(urlsplit(location).query)
    # A whole page after a POST is a form that is not finished, or one of the admin's with its errors.
    return response.status_code == 204 or (response.status_code == 200 and "HX-Request" in request.headers)


def _browser(request: HttpRequest) -> str:
    return request.COOKIES.get(settings.CSRF_COOKIE_NAME, "")


def fingerprint(request: HttpRequest, files: Files | None = None) -> str:
    """Of its address and all that it holds."""
    fields = sorted(request.POST.lists())
    key = hashlib.sha256(
        json.dumps([request.get_full_path(), "HX-Request" in request.headers, fields]).encode()
    )
    for name, chunks in _uploads(request) if files is None else files:
        content = hashlib.sha256()
        for chunk in chunks:
            content.update(chunk)
        key.update(json.dumps([name, content.hexdigest()]).encode())
    return key.hexdigest()


def _uploads(request: HttpRequest) -> Files:
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            yield f"{field}/{upload.name}", upload.chunks()
            upload.seek(0)
