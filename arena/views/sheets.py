from typing import Any

from django.http import HttpResponse

from accounts.http import UserRequest
from common.http import render_form


def render_sheet(request: UserRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """A form that opens over the chat, or else has a page of its own."""
    return render_form(request, f"{template}#sheet" if request.htmx else template, context)
