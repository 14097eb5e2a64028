"""The models to offer a user first."""

from accounts.models import User
from providers.builtin import offer
from providers.catalogue.choices import Choice, available_choices, choices
from providers.catalogue.sources import offered
from providers.models import UsesModel
from providers.vendors import BUILTIN

RECENT_MODELS, RECENT_CALLS = 6, 100
MODEST_OUTPUT_PRICE = 5  # Dollars for a million tokens.


def recent_choices(user: User) -> list[Choice]:
    """The latest first, listed or not."""
    distinct: dict[tuple[object, str], UsesModel] = {}
    for call in user.charges.latest_named()[:RECENT_CALLS]:
        distinct.setdefault((call.connection_id, call.model_id), call)
    return available_choices(list(distinct.values())[:RECENT_MODELS], user.pk)


def suggested_pair(user: User) -> list[str]:
    """Two models for someone who has not picked any yet. Fewer if there are none."""
    if offer.is_offered() and not user.connections.exists() and not offered().exists():
        return [f"{BUILTIN}/{model.id}" for model in offer.suggested_pair()]
    ranked = [*recent_choices(user), *sorted(choices(user), key=_drawbacks)]
    return (list(dict.fromkeys(map(str, ranked)))[:2] * 2)[:2]


def _drawbacks(choice: Choice) -> tuple[bool, bool, bool]:
    """A fight needs a known price, and a first one should not be an expensive one."""
    price = choice.facts.price
    return price is None, choice.vendor == BUILTIN, bool(price and price.output > MODEST_OUTPUT_PRICE)
