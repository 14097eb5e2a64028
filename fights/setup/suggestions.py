"""The models that the set-up form proposes."""

from decimal import Decimal

from accounts.models import User
from fights.models import Fight
from providers.catalogue.choices import Choice

SMALLEST_REFEREE_CONTEXT = 8000


def last_models(user: User) -> list[str]:
    last = Fight.objects.owned_by(user).order_by("-created_at").first()
    return [each.model for each in last.fighters.exclude(connection=None)] if last else []


def _dearness(choice: Choice) -> Decimal:
    return choice.facts.price.output if choice.facts.price else Decimal(0)
