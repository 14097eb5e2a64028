"""Reading JSON in which any level may be missing, null or of another type."""

from decimal import Decimal, InvalidOperation
from typing import Any


def dig(value: Any, *paths: str) -> Any:
    """What stands at the first of these dotted paths that holds anything. A number indexes a list."""
    for path in paths:
        found = value
        for step in path.split("."):
            if isinstance(found, list) and step.isdecimal():
                found = found[int(step)] if int(step) < len(found) else None
            else:
                found = found.get(step) if isinstance(found, dict) else None
        if found is not None:
            return found
    return None


def number(value: Any) -> Decimal | None:
    try:
        found = Decimal(str(value))
    except InvalidOperation:
        return None
    # Arithmetic on a number such as 1e999999999 would overflow.
    return found if found.is_finite() and (not found or abs(found.adjusted()) < 30) else None


def count(value: Any, *paths: str) -> int:
    return max(int(number(dig(value, *paths)) or 0), 0)


def listed(value: Any, *paths: str) -> list[Any]:
    found = dig(value, *paths)
    return found if isinstance(found, list) else []
