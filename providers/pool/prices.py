"""Sets what users pay for an offered model beside what the site pays for it."""

from decimal import ROUND_UP, Decimal

from providers.catalogue.sources import known_facts, pooled_facts
from providers.facts import Price, rate_in_words
from providers.models import OfferedModel, PooledConnection
from providers.models.pool import MAX_PRICE

STEP = Decimal("0.000001")  # The finest that an offer's price can be.


def fill_in(connection: PooledConnection) -> None:
    """An offer with no price gets the one that the site pays, if that is known."""
    for model in connection.offered_models.filter(input_price=None):
        cost = _cost_of(model)
        if cost and max(cost.input, cost.output) <= MAX_PRICE:
            model.input_price = cost.input.quantize(STEP, ROUND_UP)
            model.output_price = cost.output.quantize(STEP, ROUND_UP)
            model.save(update_fields=["input_price", "output_price"])


def warning_for(model: OfferedModel) -> str:
    price, cost = model.price, _cost_of(model)
    if price is None:
        return f"The price of {model} is not known. Users get it once you have entered one."
    if pooled_facts(model).site_price is None:
        return (
            f"What the site pays for {model} is not known, so the daily cap could not count it. "
            "Users get it once you have entered its site price, which may be 0."
        )
    if cost is None:
        return (
            f"What the site pays for {model} is not known, so the daily cap counts {_in_words(price)}. "
            "If the site pays more, enter that as its site price."
        )
    if price.input < cost.input or price.output < cost.output:
        return (
            f"Users pay {_in_words(price)} for {model}, but it costs the site {_in_words(cost)}. "
            "The site bears the difference, and the daily cap counts the full cost."
        )
    return ""


def known_price_in_words(model: OfferedModel) -> str:
    known = known_facts(model)
    return f"{_in_words(known.price)} ({known.price_source})" if known.price else "None is known."


def _cost_of(model: OfferedModel) -> Price | None:
    return model.site_price or known_facts(model).price


def _in_words(price: Price) -> str:
    return f"{rate_in_words(price.input)} in and {rate_in_words(price.output)} out"
