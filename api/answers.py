"""The kinds of answer: a thing, a page of a list, and an export that is polled."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any
from uuid import UUID

from django.core.cache.backends.locmem import LocMemCache
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse, HttpResponseNotModified, JsonResponse
from django.utils.http import parse_etags

from api.schemas.base import Paging
from streams.exports import FORMAT
from streams.models import Reply, Run

Export = dict[str, Any]

# While models write, a poll is answered from the state of their replies alone. So whatever else changes,
# such as a vote, may show this much later.
TRUSTED_SECONDS = 5

_tags = LocMemCache("api-etags", {"TIMEOUT": TRUSTED_SECONDS, "OPTIONS": {"MAX_ENTRIES": 5000}})


def answer(content: Export, status: int = 200) -> JsonResponse:
    return JsonResponse(content, status=status, json_dumps_params={"ensure_ascii": False})


def deleted() -> HttpResponse:
    return HttpResponse(status=204)


def page_of(
    request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], paging: Paging, show: Callable[[Any], Export]
) -> JsonResponse:
    count = rows.count() if isinstance(rows, QuerySet) else len(rows)
    return paged(request, count, paging, list(map(show, rows[paging.offset : paging.offset + paging.limit])))


def paged(request: HttpRequest, count: int, paging: Paging, items: list[Export]) -> JsonResponse:
    query, end = request.GET.copy(), paging.offset + paging.limit
    query["offset"] = str(end)
    following = request.build_absolute_uri(f"?{query.urlencode()}") if end < count else None
    return answer({"count": count, "next": following, "items": items})


def identity(request: HttpRequest, thing: Any) -> Export:
    return {"id": thing.pk, "url": request.build_absolute_uri(thing.get_absolute_url())}


def in_room(request: HttpRequest, thing: Any, room_id: UUID) -> Export:
    """How an export begins. Read the rest afterwards, so that it is final if this says it is not `busy`."""
    is_busy = Run.objects.live().filter(room=room_id).exists()
    return {"format": FORMAT, **identity(request, thing), "busy": is_busy}


def polled(
    request: HttpRequest, room_id: UUID, build: Callable[[], Export], viewer: object = ""
) -> HttpResponse:
    """304 if the caller has this export already. While nothing is written, finding that out is cheap."""
    known = [tag.removeprefix("W/") for tag in parse_etags(request.headers.get("If-None-Match", ""))]
    work = _work_in(room_id)
    state = _digest(repr([request.build_absolute_uri(), viewer, work]).encode())
    if not (work and (tag := _tags.get(state)) in known):
        response = answer(build())
        response["ETag"] = tag = f'"{_digest(response.content)}"'
        _tags.set(state, tag)
        if tag not in known:
            return response
    return HttpResponseNotModified(headers={"ETag": tag})


def _work_in(room_id: UUID) -> list[Any]:
    """Empty when nothing is running."""
    runs = Run.objects.live().filter(room=room_id).order_by("pk")
    going = list(runs.values_list("pk", "status", "spent_nanos"))
    replies = Reply.objects.filter(run__in=[pk for pk, *_ in going], status__in=Reply.LIVE).order_by("pk")
    return [*going, *replies.values_list("pk", "status", "concealed", Length("text"), Length("reasoning"))]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
