"""Makes a POST with an Idempotency-Key act once, however often it is sent."""

import json
import zlib
from contextlib import suppress
from functools import wraps
from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import Http404, HttpResponse

from accounts.storage import Full, check_quota
from api.access import ApiRequest, Route
from api.refusals import error_response
from common import once, submissions
from common.database import DATABASE_AWAY
from common.models import UsedKey
from common.refusals import Conflict, Invalid, Refusal

HEADER = "Idempotency-Key"
MAX_KEY = 255
KEPT_SECONDS = 24 * 3600
MAY_HAVE_ACTED = "The first request with this key failed, and may have acted. Look before you send a new one."
NOT_KEPT = "The first request with this key was carried out. Its answer was not kept: your storage is full."


def acts_once(route: Route) -> Route:
    @wraps(route)
    def answer(request: ApiRequest, **arguments: Any) -> HttpResponse:
        given = request.headers.get(HEADER, "")
        if request.method != "POST" or not given:
            return route(request, **arguments)
        if len(given) > MAX_KEY:
            raise Invalid("max_length", f"A key holds at most {MAX_KEY} characters.", field=HEADER)
        key, content = json.dumps(["api", str(request.user.pk), given]), _content(request)
        if (earlier := once.claim(key)) is not None:
            return _again(content, *json.loads(zlib.decompress(earlier)))
        try:
            response = route(request, **arguments)
        except (Refusal, Http404):
            once.release(key)
            raise
        except Exception:
            unknown = error_response(Conflict("outcome_unknown", MAY_HAVE_ACTED))
            with suppress(*DATABASE_AWAY):
                _record(key, content, unknown, request.user.pk)
            raise
        # If the database is away, the key stays claimed for some minutes, and the caller gets its answer.
        with suppress(*DATABASE_AWAY):
            _record_within_quota(key, content, response, request.user.pk)
        return response

    return answer


def _record_within_quota(key: str, content: str, response: HttpResponse, owner_id: UUID) -> None:
    try:
        with transaction.atomic():
            check_quota(owner_id, _record(key, content, response, owner_id))
    except Full:
        _record(key, content, error_response(Conflict("answer_not_kept", NOT_KEPT)), owner_id)


def _record(key: str, content: str, response: HttpResponse, owner_id: UUID) -> UsedKey:
    result = zlib.compress(json.dumps([content, response.status_code, response.text]).encode())
    return once.record(key, result, seconds=KEPT_SECONDS, owner_id=owner_id)


def _content(request: ApiRequest) -> str:
    is_upload = request.content_type == "multipart/form-data"
    return submissions.fingerprint(request, None if is_upload else [("", [request.body])])


def _again(content: str, first_content: str, status: int, text: str) -> HttpResponse:
    if content != first_content:
        raise Conflict("key_reused", f"This {HEADER} came with another request before. Nothing was done.")
    return HttpResponse(text, "application/json", status, headers={"Idempotent-Replayed": "true"})
