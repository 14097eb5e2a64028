"""The models that the set-up form proposes."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal

from accounts.models import User
from fights.models import Fight, LedgerKeeper
from providers.catalogue import choices
from providers.catalogue.choices import Choice, ModelUnavailable, choice_for
from providers.catalogue.identity import is_same_model, maker_of, model_name
from providers.models import UsesModel
from providers.vendors import BUILTIN, HUMAN

SMALLEST_REFEREE_CONTEXT = 8000
# Models made for another job, and routers, which might pass the card to a fighter.
NO_REFEREE = re.compile(r"guard|safety|embed|ocr|audio|translate|search|-base\b|router|\bauto\b|^ft:")


def last_models(user: User) -> list[str]:
    last = Fight.objects.owned_by(user).exclude(fighters__vendor=HUMAN).order_by("-created_at").first()
    return [each.model for each in last.fighters.exclude(connection=None)] if last else []


def last_ledger_model(user: User) -> str:
    """Blank if their last fight had none, or if it can no longer be called."""
    last = Fight.objects.owned_by(user).order_by("-created_at").first()
    keeper = LedgerKeeper.objects.filter(fight=last).exclude(connection=None).first() if last else None
    model = keeper and choices.resolve_or_none(user, keeper.model)
    return str(model) if model and model.facts.price else ""


def ledger_model_among(user: User, fighting: list[str]) -> str:
    """The dearest fighter, since marking takes skill, and so that no other vendor gets the debate."""
    able = [each for each in resolved(user, fighting) if each.facts.price and each.vendor != BUILTIN]
    return str(max(able, key=dearness, default=""))


def neutral_model(user: User, fighting: list[str]) -> str:
    """`neutral_referee`, as the form writes models."""
    return str(neutral_referee(user, resolved(user, fighting)) or "")


def resolved(user: User, models: list[str]) -> list[Choice]:
    return [model for written in models if (model := choices.resolve_or_none(user, written))]


def neutral_referee(
    user: User, fighting: Sequence[Choice], suits: Callable[[Choice], bool] = bool
) -> Choice | None:
    """A model that is not fighting, on the fighters' connections, so that no other vendor gets the debate.

    It is from another maker if there is one, and as near as can be to a fighter in price.
    """
    connections = {fighter.connection_name for fighter in fighting}
    makers = {maker_of(fighter.model_id, fighter.vendor) for fighter in fighting}

    def reluctance(choice: Choice) -> tuple[bool, bool, bool, Decimal, int]:
        maker = maker_of(choice.model_id, choice.vendor)
        neighbour = next(each for each in fighting if each.connection_name == choice.connection_name)
        # A name without a version, such as deepseek-chat, may be another name for a fighter.
        may_be_alias = not any(map(str.isdigit, choice.model_id))
        price_gap = abs(dearness(choice) - dearness(neighbour))
        return bool(maker and maker in makers), not maker, may_be_alias, price_gap, choice.download_bytes

    idle = [
        choice
        for choice in choices.choices(user)
        if choice.connection_name in connections
        and _can_referee(choice)
        and suits(choice)
        and not any(is_same_model(choice.model_id, fighter.model_id) for fighter in fighting)
    ]
    return min(idle, key=reluctance, default=None)


def _can_referee(choice: Choice) -> bool:
    has_room = (choice.facts.context_length or SMALLEST_REFEREE_CONTEXT) >= SMALLEST_REFEREE_CONTEXT
    return bool(choice.facts.price) and has_room and not NO_REFEREE.search(model_name(choice.model_id))


def dearness(choice: Choice) -> Decimal:
    return choice.facts.price.output if choice.facts.price else Decimal(0)


def own_model(fight: Fight, members: Iterable[UsesModel]) -> Choice | None:
    """The first of theirs that can be called and priced, and a built-in one only if there is no other."""
    found = []
    for member in members:
        with suppress(ModelUnavailable):
            found.append(choice_for(member, fight.owner_id))
    priced = [choice for choice in found if choice.facts.price]
    return min(priced, key=lambda choice: choice.vendor == BUILTIN, default=None)
