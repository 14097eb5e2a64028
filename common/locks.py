from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ObjectDoesNotExist
from django.db import models, transaction

from common.refusals import Conflict


@contextmanager
def locked(row: models.Model, noun: str = "", *, no_key: bool = True) -> Iterator[None]:
    """A transaction in which the row is locked and has been read again.

    With `no_key`, others can still add rows that point at it.
    """
    with transaction.atomic():
        try:
            row.refresh_from_db(from_queryset=row._meta.base_manager.select_for_update(no_key=no_key))
        except ObjectDoesNotExist:
            subject = f"This {noun}" if noun else "This"
            raise Conflict("deleted", f"{subject} has been deleted.") from None
        yield
