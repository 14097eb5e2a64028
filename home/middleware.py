from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import is_valid_path, reverse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRedirect, reswap, retarget

from common import submissions
from common.refusals import RateLimited, Refusal
from vault.errors import VaultLocked


class OneUseMiddleware:
    """Gives a form that is sent again the answer that it got the first time."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        submissions.settle(request, response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        if getattr(view, "csrf_exempt", False):
            return None  # It reads its own body, and asks for itself.
        try:
            return submissions.earlier_answer(request)
        except Refusal as refusal:
            return _refuse(request, refusal)


class RefusalMiddleware(MiddlewareMixin):
    """Answers the refusals that any view may raise."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, VaultLocked):
            back = request.get_full_path() if request.method == "GET" else _page_of(request)
            if exception.made_something:
                submissions.mark_as_done(request)
            return redirect(reverse("vault:unlock", query={"next": exception.back or back}))
        return _refuse(request, exception) if isinstance(exception, Refusal) else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # htmx would follow a redirect itself, and put the sign-in or unlock page inside this one.
        if "HX-Request" in request.headers and response.status_code == 302:
            return HttpResponseClientRedirect(response["Location"])
        return response


def _refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    context = {"refusal": refusal, "back": _page_of(request)}
    if "HX-Request" in request.headers:
        notice = render(request, "refusal.html#notice", context, status=refusal.status)
        response = reswap(retarget(notice, "#notices"), "innerHTML")
    else:
        response = render(request, "refusal.html", context, status=refusal.status)
    if isinstance(refusal, RateLimited):
        response["Retry-After"] = refusal.retry_after
    return response


def _page_of(request: HttpRequest) -> str:
    """The page that led to this request: the one that the browser names, or else the nearest above it."""
    with suppress(ValueError):
        referer = urlsplit(request.headers.get("Referer", ""))
        if referer.netloc == request.get_host() and referer.path not in ("", "/", request.path):
            return "/" + referer.path.lstrip("/\\")
    above = (f"{parent}/" for parent in PurePosixPath(request.path).parents)
    return next(filter(is_valid_path, above), "/")
