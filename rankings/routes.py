"""How the vendors of one model compare, over the latest requests that a user has made."""

from collections import defaultdict
from dataclasses import dataclass

from accounts.models import User
from rankings.entrants import Entrants
from streams.models import Request
from streams.speed import Speed

LATEST_REQUESTS = 5000


@dataclass(frozen=True)
class Route:
    """One way to reach a model."""

    written: str
    speed: Speed


def rival_routes(user: User) -> list[tuple[str, list[Route]]]:
    """Each model that was reached in more than one way, with the best way first."""
    entrants, made = Entrants(user), defaultdict(list)
    for request in Request.objects.named().filter(user=user).order_by("-sent_at")[:LATEST_REQUESTS]:
        made[entrants.of(request)].append(request)
    routes = defaultdict(list)
    for entrant, requests in made.items():
        routes[entrant.model].append(Route(entrant.route, Speed.of(requests)))
    return [(model, _in_order(found)) for model, found in sorted(routes.items()) if len(found) > 1]


def _in_order(routes: list[Route]) -> list[Route]:
    """By the time that an answer of the same length takes. One that often fails is last, however quick."""
    shortest = min((route.speed.output_tokens or 0 for route in routes if route.speed.answers), default=0)

    def place(route: Route) -> tuple[bool, bool, float, str]:
        speed = route.speed
        surplus = (speed.output_tokens or 0) - shortest
        surplus_ms = 1000 * surplus / speed.tokens_per_second if speed.tokens_per_second else 0
        ms = max((speed.duration_ms or 0) - surplus_ms, speed.first_token_ms or 0)
        return not speed.answers, speed.is_unreliable, ms, route.written

    return sorted(routes, key=place)
