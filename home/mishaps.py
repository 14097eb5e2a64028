"""Answers for failures that are no fault in the code: an outage, a full disk, or a race with a deletion."""

import logging
import sys
import traceback
from typing import Any
from uuid import UUID

from django.apps import apps
from django.core.exceptions import BadRequest, PermissionDenied, SuspiciousOperation
from django.db.models import UUIDField
from django.http import Http404, HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults
from django_htmx.http import reswap, retarget

from accounts.models import User
from common import open_files
from common.database import is_outage, lost_a_race, note_full_disk
from common.refusals import Conflict, Refusal
from home.middleware import RefusalMiddleware

logger = logging.getLogger(__name__)

DELIBERATE = (Refusal, Http404, PermissionDenied, BadRequest, SuspiciousOperation, MultiPartParserError)
RETRY_AFTER_SECONDS = 10


class MishapMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, DELIBERATE):
            return None
        try:
            return _unavailable(request, exception) or _after_a_race(request, exception)
        except Refusal as refusal:
            return RefusalMiddleware(self.get_response).process_exception(request, refusal)


def server_error(request: HttpRequest) -> HttpResponse:
    """Sees what fails in a middleware, which `process_exception` does not."""
    error = sys.exception()
    return (error and _unavailable(request, error)) or defaults.server_error(request)


def _unavailable(request: HttpRequest, error: BaseException) -> HttpResponse | None:
    cause = {"is_full": note_full_disk(error), "is_busy": open_files.are_running_out()}
    if not (any(cause.values()) or is_outage(error)):
        return None
    logger.error("%s %r failed: %s", request.method, request.path, error)
    is_htmx = "HX-Request" in request.headers
    # Without the request, whose user would be read from the database.
    page = render_to_string("503.html#notice" if is_htmx else "503.html", cause)
    response = HttpResponse(page, status=503, headers={"Retry-After": RETRY_AFTER_SECONDS})
    return reswap(retarget(response, "#notices"), "innerHTML") if is_htmx else response


def _after_a_race(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """A view reads in several queries, and a deletion between two of them can break it in any way."""
    if request.user.is_authenticated and not User.objects.filter(pk=request.user.pk).exists():
        request.session.flush()
        return redirect("account_login")
    match: Any = request.resolver_match
    if request.method in ("GET", "HEAD"):
        # The second look finds what is there now. A fault of ours fails again.
        logger.warning("%r is read again after %s", request.path, _named(error))
        response = match.func(request, *match.args, **match.kwargs)
        return response.render() if hasattr(response, "render") else response
    if lost_a_race(error) or any(map(_is_gone, match.kwargs.values())):
        logger.warning("%s %r lost a race: %s", request.method, request.path, _named(error))
        raise Conflict("deleted", "What this was meant for has just been deleted or changed. Look again.")
    return None


def _named(error: Exception) -> str:
    """With its place, so that a fault which is taken for a race can still be found."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {place.filename}:{place.lineno}"


def _is_gone(part_of_address: object) -> bool:
    if not isinstance(part_of_address, UUID):
        return False
    tables = [model._base_manager for model in apps.get_models() if isinstance(model._meta.pk, UUIDField)]
    return not any(table.filter(pk=part_of_address).exists() for table in tables)
