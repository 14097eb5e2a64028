"""How the vendors of one model compare, over all the calls that a user has made to it."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Avg, Count, F, Q, Sum

from accounts.models import User
from providers.catalogue.identity import model_name
from providers.errors import Failure
from streams.models import Reply
from streams.reasons import Fault


@dataclass(frozen=True)
class Route:
    """One way to reach a model."""

    written: str
    calls: int
    failures: int
    first_token_ms: float | None
    tokens_per_second: float | None


def rival_routes(user: User) -> list[tuple[str, list[Route]]]:
    """Each model that was reached in more than one way, with the fastest way first."""
    done = Q(status=Reply.Status.DONE)
    failed = Q(status=Reply.Status.FAILED, error_kind__in=[*Failure, Fault.EMPTY])
    timed = done & Q(output_tokens__gt=0, duration_ms__gt=F("first_token_ms"))
    rows = (
        Reply.objects.called()
        .filter(done | failed, run__owner=user, concealed=False)
        .values_list("connection_name", "model_id")
        .annotate(
            Count("pk"),
            failures=Count("pk", filter=failed),
            wait=Avg("first_token_ms", filter=done),
            tokens=Sum("output_tokens", filter=timed),
            writing_ms=Sum(F("duration_ms") - F("first_token_ms"), filter=timed),
        )
    )
    routes = defaultdict(list)
    for connection, model_id, calls, failures, wait, tokens, writing_ms in rows:
        speed = 1000 * tokens / writing_ms if tokens else None
        routes[model_name(model_id)].append(Route(f"{connection}/{model_id}", calls, failures, wait, speed))
    return [
        (model, sorted(found, key=lambda route: (-(route.tokens_per_second or 0), route.written)))
        for model, found in sorted(routes.items())
        if len(found) > 1
    ]
