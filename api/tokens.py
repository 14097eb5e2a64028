"""Making a token, recognising it, and counting its use."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import Case, F, Q, Sum, When
from django.utils import timezone

from accounts.models import User
from api import refusals
from api.models import MAX_NAME, Token
from common.locks import locked
from common.refusals import Conflict, RateLimited
from common.specs import Checks
from streams.models import PAID

PREFIX = "spr_"
SECRET_BYTES = 32
MAX_TOKENS = 50
MAX_DAYS = 3650


@dataclass(frozen=True)
class TokenSpec:
    name: str
    scope: str = Token.Scope.READ
    days: int | None = None

    def __post_init__(self) -> None:
        with Checks() as checks:
            checks.text("name", self.name, MAX_NAME, required=True)
            if self.scope not in Token.Scope.values:
                checks.fail("scope", "unknown_choice", "The scope is “read” or “run”.")
            checks.number("days", self.days, 1, MAX_DAYS)


def create(owner: User, spec: TokenSpec) -> str:
    """Returns its secret, which is not stored."""
    secret = PREFIX + secrets.token_hex(SECRET_BYTES)
    with locked(owner, "account"):
        if owner.tokens.count() >= MAX_TOKENS:
            message = f"You have {MAX_TOKENS} tokens, which is the most. Revoke one first."
            raise Conflict("too_many_tokens", message)
        expires_at = timezone.now() + timedelta(days=spec.days) if spec.days else None
        owner.tokens.create(name=spec.name, scope=spec.scope, digest=_digest(secret), expires_at=expires_at)
    return secret


def admit(authorization: str, *, changes: bool) -> Token:
    """The token in an Authorization header, if it still holds and its scope allows the request."""
    scheme, _, secret = authorization.strip().partition(" ")
    tokens = Token.objects.select_related("owner").filter(owner__is_active=True)
    token = tokens.filter(digest=_digest(secret.strip())).first() if scheme.lower() == "bearer" else None
    if token is None or token.has_expired:
        raise refusals.no_token()
    if changes and token.scope != Token.Scope.RUN:
        raise refusals.read_only()
    return token


def count_request(token: Token) -> None:
    """The count is in the token's row, so that every web process shares it at the cost of one statement."""
    now, limit = timezone.now(), settings.API_REQUESTS_PER_MINUTE
    minute = now.replace(second=0, microsecond=0)
    row, this_minute = Token.objects.filter(pk=token.pk), Q(last_used_at__gte=minute)
    if not limit:
        if token.last_used_at is None or token.last_used_at < minute:
            row.update(last_used_at=now)
    elif not row.exclude(this_minute & Q(requests__gte=limit)).update(
        requests=Case(When(this_minute, then=F("requests") + 1), default=1), last_used_at=now
    ):
        wait = 60 - now.second
        message = f"A token may make {limit} requests a minute. Try again in {wait} s."
        raise RateLimited("too_many_requests", message, retry_after=wait)


def spent_by(owner: User) -> dict[UUID | None, int]:
    """In nano-dollars, for each of the owner's tokens that has started anything."""
    charges = owner.charges.filter(token_id__isnull=False).values_list("token_id")
    return dict(charges.annotate(nanos=Sum(PAID, default=0)).order_by())


def _digest(secret: str) -> str:
    """A secret of 256 random bits needs no salt and no slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
