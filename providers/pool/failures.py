"""The offered models, and what their users may learn when one fails."""

import logging

from django.utils import timezone

from providers.errors import PLAIN_WORDS, Failure
from providers.models import Connection, PooledConnection

logger = logging.getLogger(__name__)

BUSY = "This pooled model is busy. Try again in a moment, or pick another model."
OUT_OF_ORDER = (
    "This pooled model is out of order, which the site's staff can see. Pick another model for now."
)
FOR_USERS: dict[str, str] = {
    Failure.BAD_REQUEST: PLAIN_WORDS[Failure.BAD_REQUEST],
    Failure.TOO_LONG: PLAIN_WORDS[Failure.TOO_LONG],
    Failure.CUT_OFF: PLAIN_WORDS[Failure.CUT_OFF],
    Failure.RATE_LIMITED: BUSY,
    Failure.OVERLOADED: BUSY,
    Failure.TIMED_OUT: BUSY,
}
# The provider's words for these may quote the user's prompt, which is not for staff to read.
ABOUT_THE_PROMPT = [Failure.BAD_REQUEST, Failure.TOO_LONG]


def divert_failure(connection: Connection, kind: Failure, error: str) -> str:
    """Keep the provider's words for the operator, and return those that the user gets instead."""
    if kind in ABOUT_THE_PROMPT:
        error = PLAIN_WORDS[kind]
    logger.warning("The pooled connection %s failed: %s", connection.name, error)
    PooledConnection.objects.filter(pk=connection.id).update(
        last_failure=error, last_failed_at=timezone.now()
    )
    return FOR_USERS.get(kind, OUT_OF_ORDER)
