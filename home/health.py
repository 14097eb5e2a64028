from concurrent import futures

import redis
from django.conf import settings
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from common.database import disk_is_full, run_and_release
from streams.engine import sweeper

PATIENCE_SECONDS = 1.5

# Threads of their own, because a server that is down or frozen keeps whoever asks it waiting.
_database_threads = futures.ThreadPoolExecutor(max_workers=2, thread_name_prefix="health-database")
_redis_threads = futures.ThreadPoolExecutor(max_workers=2, thread_name_prefix="health-redis")


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    checks = {"database": False, "disk": not disk_is_full(), "worker": False, "runs": False}
    questions = [_database_threads.submit(run_and_release, _ask_database)]
    if settings.SERVICE:
        checks["redis"] = False
        questions.append(_redis_threads.submit(_ask_redis))
    answered, unanswered = futures.wait(questions, PATIENCE_SECONDS)
    for question in unanswered:
        question.cancel()
    for question in answered:
        if not isinstance(question.exception(), Error | redis.RedisError):
            checks |= question.result()
    healthy = all(checks.values())
    return JsonResponse({"ok": healthy, **checks}, status=200 if healthy else 503)


def _ask_database() -> dict[str, bool]:
    return {"database": True, "worker": sweeper.a_worker_is_alive(), "runs": not sweeper.a_run_is_stranded()}


def _ask_redis() -> dict[str, bool]:
    with redis.Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2) as client:
        return {"redis": bool(client.ping())}
