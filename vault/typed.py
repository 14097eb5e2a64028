"""Keeps what a form posted while its user goes to unlock the vault. A form with a key uses `kept` instead."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from common import submissions
from vault.errors import VaultLocked

SESSION_KEY = "typed_before_unlock"


def keeps_typing(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a view that shows its own form, and starts it from `typed_before_unlock`."""

    @wraps(view)
    def keeping(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except VaultLocked:
            fields = {
                name: values[0] if len(values) == 1 else values
                for name, values in request.POST.lists()
                if name not in ("csrfmiddlewaretoken", submissions.FIELD)
            }
            request.session[SESSION_KEY] = {"page": request.path, "fields": fields}
            raise VaultLocked(request.path) from None

    return keeping


def typed_before_unlock(request: HttpRequest) -> dict[str, Any]:
    """Given once, as a form's initial values."""
    if request.session.get(SESSION_KEY, {}).get("page") != request.path:
        return {}
    if request.method == "GET" and "HX-Request" not in request.headers:
        messages.info(request, "Nothing has been done yet. What you typed is kept: send it again to go on.")
    return request.session.pop(SESSION_KEY)["fields"]
