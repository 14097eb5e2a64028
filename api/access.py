"""Who may call a route. The API looks at the Authorization header alone, and never at a cookie."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db import DatabaseError
from django.http import HttpResponse
from ninja.security import HttpBearer

from accounts.http import UserRequest
from api import tokens
from api.models import Token
from common.database import note_full_disk
from streams.money import attribution
from vault import unlock_lease

Route = Callable[..., HttpResponse]


class ApiRequest(UserRequest):
    """Its `user` is the token's owner, so the pages' own lookups serve the API too."""

    auth: Token


class BearerToken(HttpBearer):
    def authenticate(self, request: Any, secret: str) -> Token:
        token = tokens.admit(request.headers["Authorization"], changes=request.method != "GET")
        request.user = token.owner
        try:
            # Stop must work however many requests came before it, and on a full disk too.
            if not request.path.endswith("/stop"):
                tokens.count_request(token)
        except DatabaseError as error:
            if not note_full_disk(error):
                raise
        return token


def acts_as_its_token(route: Route) -> Route:
    @wraps(route)
    def answer(request: ApiRequest, **arguments: Any) -> HttpResponse:
        with attribution.to_token(request.auth.pk), unlock_lease.without_renewal():
            return route(request, **arguments)

    return answer
