from collections.abc import Callable

import redis
from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from streams.engine import sweeper


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    checks = {"database": _passes(_ask_database), "worker": _passes(sweeper.a_worker_is_alive)}
    if settings.SERVICE:
        checks["redis"] = _passes(_ask_redis)
    healthy = all(checks.values())
    return JsonResponse({"ok": healthy, **checks}, status=200 if healthy else 503)


def _passes(check: Callable[[], bool]) -> bool:
    try:
        return check()
    except (Error, redis.RedisError):
        return False


def _ask_database() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
        return cursor.fetchone() == (1,)


def _ask_redis() -> bool:
    with redis.Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2) as client:
        return bool(client.ping())
