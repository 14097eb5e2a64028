"""What the views of every app share."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import url_has_allowed_host_and_scheme


def render_form(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """Show a form. After a POST that can only mean that the input was invalid."""
    return render(request, template, context, status=400 if request.method == "POST" else 200)


def posted(request: HttpRequest) -> Any:
    """The data to bind a form to. Unlike `request.POST or None`, an empty POST binds."""
    return request.POST if request.method == "POST" else None


def next_url(request: HttpRequest, default: str) -> str:
    url = request.POST.get("next") or request.GET.get("next", "")
    return url if url.startswith("/") and url_has_allowed_host_and_scheme(url, None) else default


def site_address(request: HttpRequest) -> str:
    """With no slash at its end."""
    return request.build_absolute_uri("/").removesuffix("/")


def whole_number(typed: Any, most: int) -> int | None:
    try:
        return max(0, min(int(typed), most))
    except (TypeError, ValueError):
        return None
