"""Turns the models that a request names into choices, and puts each refusal down to its field."""

from collections.abc import Sequence

from accounts.models import User
from providers.catalogue.choices import Choice, ModelUnavailable, resolve


def pick(user: User, field: str, written: str) -> Choice:
    try:
        return resolve(user, written)
    except ModelUnavailable as refusal:
        refusal.field = field
        raise


def pick_if_named(user: User, field: str, written: str | None) -> Choice | None:
    return pick(user, field, written) if written else None


def pick_each(user: User, field: str, written: Sequence[str]) -> list[Choice]:
    return [pick(user, f"{field}.{index}", each) for index, each in enumerate(written)]
