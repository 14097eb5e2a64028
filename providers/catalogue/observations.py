"""Keeps what calls have shown of a model and of its connection.

Each function takes the connection as it stood for the call, and does nothing if it has changed since.
A model's id is as the connection spells it.
"""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from providers.allowances import Allowance
from providers.models import Connection


@transaction.atomic
def observe(connection: Connection, model_id: str, **seen: Any) -> None:
    if _unchanged(connection):
        connection.observations.update_or_create(model_id=model_id, defaults=seen)


def remember_allowance(connection: Connection, model_id: str, allowance: Allowance) -> None:
    until = timezone.now() + allowance.lifetime
    observe(connection, model_id, bound=allowance.bound, allowed_tokens=allowance.tokens, bound_until=until)


def forget_allowance(connection: Connection, model_id: str) -> None:
    observe(connection, model_id, bound_until=None)


@transaction.atomic
def mark(connection: Connection, call_error: str) -> None:
    """With no error, the mark is taken off."""
    _unchanged(connection).update(call_error=call_error)


def _unchanged(connection: Connection) -> QuerySet[Connection]:
    """Its row, locked, or nothing."""
    row = Connection.objects.filter(pk=connection.id)
    now = row.select_for_update(no_key=True).first()
    return row if now and now.account == connection.account else row.none()
