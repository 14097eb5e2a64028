from itertools import pairwise

import pytest

from fights.debate.estimate import estimate
from fights.debate.prompts import fighter_prompt
from fights.models import Fight, Fighter
from fights.record.speeches import OWNER, Speech
from providers.facts import ModelFacts
from tests.fights.support import MODELS, card, said_in, stage
from tests.support.provider import refuses

pytestmark = pytest.mark.usefixtures("local")


def phases(export):
    """Each fighter's, by their first letters."""
    names = [each["name"] for each in export["fighters"]]
    done = [turn for turn in export["turns"] if turn["status"] == "done"]
    return ["".join(turn["phase"][0] for turn in done if turn["fighter"] == name) for name in names]


def orders_to(provider, model):
    return [request.body["messages"][-1]["content"] for request in provider.requests_to(model)]


@pytest.mark.parametrize(
    ("mode", "count", "rounds", "expected"),
    [
        ("duel", 2, 6, ["orc", "orc"]),
        ("duel", 2, 3, ["oc", "o"]),
        ("refereed", 2, 5, ["orc", "oc"]),
        ("free-for-all", 3, 3, ["orc"] * 3),
        ("free-for-all", 3, 1, ["o"] * 3),
        ("relay", 3, 7, ["orc", "oc", "oc"]),
        ("hot-seat", 3, 5, ["orc", "oc", "oc"]),
        ("tournament", 3, 5, ["orc", "orcoc", "oc"]),
    ],
)
def test_each_fighter_is_told_the_phase_that_the_export_gives(owner, provider, mode, count, rounds, expected):
    speak = provider.default
    provider.default = lambda request: card(5, 5) if request.body["model"] == "delta" else speak(request)

    export = stage(owner, *MODELS[:count], mode=mode, max_rounds=rounds, referee_model="local/delta").run()

    assert phases(export) == expected
    cues = {"o": "This is your opening", "r": "This is a rebuttal", "c": "This is your closing"}
    for model, letters in zip(["alpha", "beta", "gamma"], expected, strict=False):
        orders = orders_to(provider, model)
        assert all(cues[letter] in each for letter, each in zip(letters, orders, strict=True))
        assert "concede" in orders[-1]
        assert "change your mind" in orders[-1]
        assert ("change your mind" in orders[0]) == (len(letters) == 1)


@pytest.mark.parametrize(("rounds", "expected"), [(2, "orc"), (4, "ocrc")])
def test_more_rounds_leave_what_was_asked_before_and_close_again(owner, provider, rounds, expected):
    fight = stage(owner, max_rounds=rounds)
    fight.run()

    export = fight.run("more", rounds=4)

    assert phases(export) == [expected] * 2
    sent = [request.body["messages"] for request in provider.requests_to("alpha")]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(sent))
    assert "extended" in orders_to(provider, "alpha")[-2]


def test_the_closings_move_when_a_relay_loses_a_fighter(owner, provider):
    provider.script("beta", refuses(401))
    fight = stage(owner, *MODELS, mode="relay", max_rounds=6)
    fight.run()

    assert phases(fight.run("fighters/1/drop")) == ["orc", "", "orc"]


@pytest.mark.parametrize(
    ("fields", "words", "tokens"),
    [({"length": "brief"}, 150, 768), ({}, 300, 1024), ({"length": "long"}, 600, 2048)],
)
def test_the_length_sets_the_words_and_the_token_limit(owner, provider, fields, words, tokens):
    stage(owner, MODELS[0], {"model": MODELS[1], "max_tokens": 200}, max_rounds=2, **fields).run()

    free, limited = provider.requests
    assert (f"about {words} words" in said_in(free), free.body["max_tokens"]) == (True, tokens)
    assert ("about 100 words" in said_in(limited), limited.body["max_tokens"]) == (True, 200)


def test_a_longer_fight_is_estimated_to_cost_more(owner):
    drafts = [
        stage(owner, "local/paid", "local/paid", length=length, budget_usd=50).row
        for length in ["brief", "normal", "long"]
    ]

    for shorter, longer in pairwise(estimate(draft, 2).forecast for draft in drafts):
        assert shorter.likely_nanos < longer.likely_nanos
        assert shorter.worst_nanos < longer.worst_nanos


def test_editing_copying_and_a_rematch_keep_the_length(owner):
    fight = stage(owner, length="long")

    assert not owner.get("/fights/new/").context["form"].uses_options
    for address in ["edit", "copy"]:
        form = owner.get(f"{fight.url}{address}/").context["form"]
        assert (form["length"].value(), form.uses_options) == ("long", True)
    assert owner.get(fight.post("rematch")["Location"] + "export.json").json()["length"] == "long"


@pytest.mark.parametrize("vendor", ["custom", "built-in"])
def test_the_owner_is_owed_an_honest_answer_and_built_in_models_get_simple_orders(vendor):
    fight = Fight(topic="Tea?", mode="duel", length="long")
    pair = [
        Fighter(fight=fight, seat=seat, name=name, position=name, vendor=vendor)
        for seat, name in enumerate(["Tea", "Coffee"])
    ]
    said = [Speech(1, 0, "Calm."), Speech(2, 1, "Quick."), Speech(3, OWNER, "Is it dearer?")]

    prompt, _ = fighter_prompt(fight, pair, pair[0], said, ModelFacts("m"), is_last=True)

    orders = prompt.messages[-1].text
    assert "honestly" in orders
    is_simple = vendor == "built-in"
    assert ("concede" in orders, "150 words" in prompt.system) == (not is_simple, is_simple)


@pytest.mark.parametrize(
    ("vendor", "position", "said", "first_words"),
    [
        ("built-in", "Tea is best.", [], "Tea is best."),
        ("built-in", "Tea is best.", [Speech(1, OWNER, "Is it dearer?")], ""),
        ("built-in", "For", [], ""),
        ("custom", "Tea is best.", [], ""),
    ],
)
def test_a_built_in_model_begins_with_its_side_unless_it_owes_an_answer(vendor, position, said, first_words):
    fight = Fight(topic="Tea?", mode="duel")
    speaker = Fighter(fight=fight, seat=0, position=position, vendor=vendor)

    assert fighter_prompt(fight, [speaker], speaker, said, ModelFacts("m"))[0].begins_with == first_words
