"""The models that a user last called. The app that records calls stands above this one, and registers."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet

from accounts.models import User
from providers.models import UsesModel

MAX_MODELS = 6
CALLS_LOOKED_AT = 100

_sources: list[Callable[[User], QuerySet[Any]]] = []


def register(latest_calls: Callable[[User], QuerySet[Any]]) -> None:
    _sources.append(latest_calls)


def models_used(user: User) -> list[UsesModel]:
    """One row for each, the latest first."""
    distinct: dict[tuple[object, str], UsesModel] = {}
    for latest_calls in _sources:
        for row in latest_calls(user)[:CALLS_LOOKED_AT]:
            distinct.setdefault((row.connection_id, row.model_id), row)
    return list(distinct.values())[:MAX_MODELS]
