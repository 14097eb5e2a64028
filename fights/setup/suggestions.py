"""The models that the set-up form proposes."""

from decimal import Decimal

from accounts.models import User
from fights.models import Fight
from providers.catalogue import choices
from providers.catalogue.choices import Choice

SMALLEST_REFEREE_CONTEXT = 8000


def last_models(user: User) -> list[str]:
    last = Fight.objects.owned_by(user).order_by("-created_at").first()
    return [each.model for each in last.fighters.exclude(connection=None)] if last else []


def neutral_model(user: User, fighting: list[str]) -> str:
    """A model on a fighter's connection that is not fighting, and is nearest to that fighter in price."""
    idle = [
        choice
        for choice in choices.choices(user)
        if str(choice) not in fighting
        and choice.facts.price
        and (choice.facts.context_length or SMALLEST_REFEREE_CONTEXT) >= SMALLEST_REFEREE_CONTEXT
    ]
    for fighter in filter(None, (choices.resolve_or_none(user, written) for written in fighting)):
        if near := [choice for choice in idle if choice.connection_id == fighter.connection_id]:
            return str(min(near, key=lambda choice: abs(_dearness(choice) - _dearness(fighter))))
    return ""


def _dearness(choice: Choice) -> Decimal:
    return choice.facts.price.output if choice.facts.price else Decimal(0)
