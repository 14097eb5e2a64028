"""How much an account may store. `home/storage.py` says which rows count."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.cache import cache
from django.db import models
from django.db.models import Func, QuerySet, Sum, Value
from django.db.models.functions import Cast, Coalesce
from django.template.defaultfilters import filesizeformat
from django.urls import reverse

from accounts.models import User
from common.refusals import Invalid

ROW_BYTES = 200  # For its numbers, ids and indexes.
RECOUNT_SECONDS = 60
SIZED = (models.TextField, models.CharField, models.JSONField, models.BinaryField)


class Full(Invalid):
    """An `Invalid`, so that a form comes back with all that was typed in it."""

    status = 409


@dataclass(frozen=True)
class Share:
    """What one kind of thing takes up, and the page where it can be deleted."""

    name: str
    to_delete: str  # Empty if its owner cannot.
    url: str
    size: int


_counters: list[Callable[[UUID], Iterable[Share]]] = []
register = _counters.append


def shares_of(user_id: UUID) -> list[Share]:
    """The largest first."""
    return sorted((share for count in _counters for share in count(user_id)), key=lambda share: -share.size)


def check_quota(user_id: UUID, *saved: models.Model) -> None:
    """Call it in the transaction that has just saved these rows, which the refusal then rolls back."""
    if not settings.STORAGE_BYTES:
        return
    # One user's writes take turns. The weaker lock does not hold up rows that only point at the user.
    list(User.objects.select_for_update(no_key=True).filter(pk=user_id).values("pk"))
    # Counting reads every row, so between counts there is a running total. Only a count refuses.
    key = f"stored:{user_id}"
    used, counted_at = cache.get(key, (0, 0))
    used += sum(map(size_of_row, saved))
    if used > settings.STORAGE_BYTES or time.time() > counted_at + RECOUNT_SECONDS:
        shares = shares_of(user_id)
        used, counted_at = sum(share.size for share in shares), time.time()
        if used > settings.STORAGE_BYTES:
            raise _full(shares, used)
    cache.set(key, (used, counted_at), RECOUNT_SECONDS)


def size_of_row(row: models.Model) -> int:
    values = (vars(row).get(field.attname) or b"" for field in _sized_fields(type(row)))
    return ROW_BYTES + sum(len(each if isinstance(each, bytes) else str(each).encode()) for each in values)


def size_of_rows(rows: QuerySet[Any]) -> int:
    size: Any = Value(ROW_BYTES, models.BigIntegerField())
    for field in _sized_fields(rows.model):
        content = Cast(field.name, models.TextField()) if isinstance(field, models.JSONField) else field.name
        length = _Length if isinstance(field, models.BinaryField) else _TextLength
        size += Coalesce(length(content), 0, output_field=models.BigIntegerField())
    return rows.aggregate(size=Sum(size, default=0))["size"]


class _Length(Func):
    function = "LENGTH"
    output_field = models.BigIntegerField()


class _TextLength(_Length):
    """In bytes."""

    function = "OCTET_LENGTH"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="LENGTH(CAST(%(expressions)s AS BLOB))")


def _sized_fields(model: type[models.Model]) -> list[Any]:
    return [field for field in model._meta.concrete_fields if isinstance(field, SIZED)]


def _full(shares: list[Share], used: int) -> Full:
    largest = " or ".join([share.to_delete for share in shares if share.size and share.to_delete][:2])
    return Full(
        "storage_full",
        f"This would take your account {filesizeformat(used - settings.STORAGE_BYTES)} over its storage "
        f"quota of {filesizeformat(settings.STORAGE_BYTES)}, so it was not saved. "
        f"To make room, delete some {largest}.",
        link=f"{reverse('settings')}#storage",
        link_text="See what you store",
    )
