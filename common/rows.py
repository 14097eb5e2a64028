from typing import Any, TypeVar

from django.db.models import Model

Row = TypeVar("Row", bound=Model)


def copy(row: Row, **changes: Any) -> Row:
    """Not saved, and with an id of its own."""
    kept = [field for field in row._meta.concrete_fields if not (field.primary_key or field.name in changes)]
    return type(row)(**{field.attname: getattr(row, field.attname) for field in kept}, **changes)
