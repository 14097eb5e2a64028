"""Refuses a model whose price is unknown, where a budget or a cap must be kept."""

from collections.abc import Iterable
from uuid import UUID

from common.refusals import Conflict, Invalid
from providers.catalogue.choices import Choice, available_choices
from providers.models import UsesModel

UNPRICED = "This model's price is unknown, so a budget could not be kept."
ENTER_IT_HERE = "Enter it here."


def require_price(model: Choice) -> None:
    """For a model that is being picked to run under a budget. Its picker asks for the price."""
    if model.facts.price is None:
        raise Invalid("unpriced", f"{model}: {UNPRICED} {ENTER_IT_HERE}")


class PricesNeeded(Conflict):
    """Whatever page shows this refusal asks for the prices of its `unpriced` models."""

    def __init__(self, unpriced: list[Choice], limit: str) -> None:
        names = " and ".join(map(str, unpriced))
        super().__init__("unpriced", f"The price of {names} is unknown, so {limit} could not be kept.")
        self.unpriced = unpriced


def unpriced_among(models: Iterable[Choice]) -> list[Choice]:
    """By name, so that their order tells nothing of a blind comparison's columns."""
    return sorted({str(model): model for model in models if model.facts.price is None}.values(), key=str)


def require_prices(rows: Iterable[UsesModel], user_id: UUID, limit: str = "a budget") -> None:
    """For models that were picked earlier. One that is gone is left to fail by itself, with its own cause."""
    if unpriced := unpriced_among(available_choices(rows, user_id)):
        raise PricesNeeded(unpriced, limit)
