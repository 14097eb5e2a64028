from decimal import Decimal

import pytest

from common.refusals import Invalid
from fights.setup import drafts
from fights.setup.specs import FighterSpec, FightSpec
from providers.catalogue.choices import Choice, resolve
from providers.facts import FREE, ModelFacts
from providers.models import Connection

MODEL = Choice(Connection(name="local"), ModelFacts("alpha", price=FREE))
UNPRICED = Choice(Connection(name="local"), ModelFacts("mystery"))
PLAIN = FighterSpec(MODEL)


def test_a_fight_is_drafted_without_a_form(user, local):
    model = resolve(user, "local/alpha")

    fight = drafts.create_draft(
        user, FightSpec("Tabs?", [FighterSpec(model, position="Against"), FighterSpec(model)])
    )

    assert (fight.mode, fight.max_rounds, fight.run.budget_nanos) == ("duel", 6, 5 * 10**9)
    assert [(each.name, each.position) for each in fight.fighters.all()] == [
        ("Red", "Against"),
        ("Blue", ""),
    ]


@pytest.mark.parametrize(
    ("fields", "faults"),
    [
        ({"topic": " "}, [("topic", "required")]),
        ({"topic": "a\0"}, [("topic", "null_characters_not_allowed")]),
        ({"mode": "brawl"}, [("mode", "unknown_choice")]),
        ({"mode": "tournament"}, [("mode", "fighter_count")]),
        ({"fighters": [PLAIN]}, [("fighters", "fighter_count")]),
        ({"fighters": [PLAIN] * 13}, [("fighters", "fighter_count")]),
        ({"fighters": [PLAIN] * 12, "mode": "tournament", "max_rounds": 26}, [("max_rounds", "max_value")]),
        ({"fighters": [PLAIN, FighterSpec(MODEL, name="DRAW")]}, [("fighters.1.name", "name_taken")]),
        ({"fighters": [FighterSpec(UNPRICED), PLAIN]}, [("fighters.0.model", "unpriced")]),
        ({"mode": "refereed", "referee_model": UNPRICED}, [("referee_model", "unpriced")]),
        (
            {"max_rounds": 0, "budget_usd": Decimal(51)},
            [("max_rounds", "min_value"), ("budget_usd", "max_value")],
        ),
    ],
)
def test_each_fault_has_a_field_and_a_code(fields, faults):
    with pytest.raises(Invalid) as refused:
        FightSpec(**{"topic": "Tabs?", "fighters": [PLAIN, PLAIN]} | fields)

    assert [(each.field, each.code) for each in [refused.value, *refused.value.others]] == faults
