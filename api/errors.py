"""Turns whatever a route raises into a refusal."""

import logging
from typing import Any

from django.core.exceptions import BadRequest, RequestDataTooBig, SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse
from django.http.multipartparser import MultiPartParserError
from ninja.errors import AuthenticationError, HttpError, ValidationError

from api.refusals import MAX_FAULTS, Failed, error_response, no_token, not_found, unavailable
from common.database import is_outage, lost_a_race, note_full_disk
from common.refusals import Conflict, Invalid, Refusal

logger = logging.getLogger(__name__)

NOT_AN_OBJECT = "Send one JSON object, in UTF-8."
FAULTS = {
    "missing": ("required", "This field is required."),
    "extra_forbidden": ("unknown_field", "There is no such field. Check its spelling."),
}


def answer_exception(request: HttpRequest, error: Any) -> JsonResponse:
    refusal = _as_refusal(error)
    if refusal is None:
        logger.error("%s %r failed", request.method, request.path, exc_info=error)
        refusal = Failed(500, "server_error", "Sparring had an internal error.")
    elif refusal.status == 503:
        logger.error("%s %r failed: %s", request.method, request.path, error)
    return error_response(refusal)


def _as_refusal(error: Exception) -> Refusal | None:
    match error:
        case Refusal():
            return error
        case Http404():
            return not_found()
        case AuthenticationError():
            return no_token()
        case ValidationError():
            first, *others = map(_invalid, error.errors[: MAX_FAULTS + 1])
            first.others = others
            return first
        case RequestDataTooBig():
            return Failed(413, "too_large", "This request holds more text than any field takes.")
        case HttpError():
            return Invalid("malformed", f"The body could not be read. {NOT_AN_OBJECT}")
        case BadRequest() | MultiPartParserError() | SuspiciousOperation():
            return Invalid("malformed", "The request could not be read.")
    if note_full_disk(error) or is_outage(error):
        return unavailable()
    if lost_a_race(error):
        return Conflict("deleted", "What this was meant for has just been deleted or changed. Look again.")
    return None


def _invalid(fault: dict[str, Any]) -> Invalid:
    source, *path = fault["loc"]
    if source == "body":
        path = path[1:]  # The name of the route's argument.
        if not path:
            return Invalid("malformed", NOT_AN_OBJECT)
    code, message = FAULTS.get(fault["type"], ("invalid", f"{fault['msg']}."))
    return Invalid(code, message, field=".".join(map(str, path)))
