from decimal import Decimal
from uuid import uuid4

import pytest

from fights.setup.suggestions import neutral_referee
from providers.catalogue import choices
from providers.catalogue.choices import Choice
from providers.facts import ModelFacts, Price
from providers.models import Connection


def listed(written, dollars):
    name, _, model_id = written.partition("/")
    price = Price(Decimal(dollars), Decimal(dollars))
    return Choice(Connection(name=name, vendor=name, owner_id=uuid4()), ModelFacts(model_id, price=price))


PRICES = {
    "anthropic/claude-sonnet-4-5": 15,
    "anthropic/claude-sonnet-4-5-20250929": 15,
    "anthropic/claude-haiku-4-5": 5,
    "anthropic/claude-opus-4-1": 75,
    "openrouter/anthropic/claude-sonnet-4.5": 15,
    "openrouter/anthropic/claude-sonnet-4.6": 15,
    "openrouter/meta-llama/llama-guard-4-12b": 15,
    "openrouter/openai/gpt-5": 10,
    "openrouter/google/gemini-2.5-flash": 2,
    "groq/llama-3.3-70b-versatile": 1,
}


@pytest.mark.parametrize(
    ("fighting", "referee"),
    [
        (["anthropic/claude-sonnet-4-5"], "anthropic/claude-haiku-4-5"),
        (["openrouter/anthropic/claude-sonnet-4.5"], "openrouter/openai/gpt-5"),
        (["anthropic/claude-sonnet-4-5", "openrouter/openai/gpt-5"], "openrouter/google/gemini-2.5-flash"),
        (["groq/llama-3.3-70b-versatile"], "None"),
    ],
)
def test_the_referee_is_another_model_and_if_possible_another_makers(monkeypatch, fighting, referee):
    monkeypatch.setattr(choices, "choices", lambda user: [listed(*each) for each in PRICES.items()])

    assert str(neutral_referee(None, [listed(each, PRICES[each]) for each in fighting])) == referee
