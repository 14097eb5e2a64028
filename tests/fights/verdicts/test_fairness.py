"""No verdict rests on a card that was cut, a fighter who was silent or a hidden interest."""

from dataclasses import replace
from importlib import import_module

import pytest
from django.apps import apps

from fights.models import Card, Fight
from providers.catalogue.choices import choices_on
from streams.models import Reply
from tests.fights.support import card, judging, stage
from tests.fights.verdicts.test_referee import SIDES, refereed, tournament
from tests.support.forms import fight_form
from tests.support.provider import Says, refuses

pytestmark = pytest.mark.usefixtures("local")
DRINKS = {"Drink 0": 1, "Drink 1": 2, "Drink 2": 9}


def markdown(client, fight):
    return client.get(f"{fight.url}export.md").text


@pytest.mark.parametrize(
    ("cut", "calls", "because", "words"),
    [
        ({"usage": (50, 20)}, 2, "prompt_cut", "it read only a part"),
        ({"finish": "length"}, 4, "answer_cut", "cut short at its token limit"),
    ],
)
def test_a_card_that_was_cut_short_is_unscored(owner, provider, cut, calls, because, words):
    judging(provider, {"Tea": 8, "Coffee": 4})
    judge = provider.default
    provider.default = lambda request: replace(judge(request), **cut)
    fight = refereed(owner, max_rounds=2, topic="Tea is better. " * 100)

    export = fight.run()

    assert (export["winner"], export["cards"][0]["scores"]) == (None, None)
    assert export["cards"][0]["unscored_because"] == because
    assert len(provider.requests_to("delta")) == calls
    assert fight.page().count(words) == markdown(owner, fight).count(words) == 2


def test_a_cut_card_that_an_earlier_release_scored_says_so(owner, provider):
    judging(provider, {"Tea": 8, "Coffee": 4})
    fight = refereed(owner, max_rounds=2)
    fight.run()
    assert "do not rely" not in fight.page()

    Reply.objects.filter(purpose="card").update(prompt_was_cut=True)

    assert "do not rely" in fight.page()


@pytest.mark.parametrize(("command", "fields"), [("resume", {}), ("referee/model", {"model": "local/delta"})])
def test_a_tournament_pauses_at_an_unscored_card(owner, provider, command, fields):
    judging(provider, DRINKS)
    provider.script("delta", *[Says("Both did well.")] * 4)
    fight = tournament(owner, 3)

    export = fight.run()

    assert (export["status"], export["pause_reason"], export["winner"]) == ("paused", "failed", None)
    assert [each["scores"] for each in export["cards"]] == [None]
    assert "referee/model/" in fight.page()
    assert "advances as" not in fight.page()

    export = fight.run(command, **fields)

    assert (export["winner"], len(export["turns"])) == ("Green", 4)
    assert [each["unscored_because"] for each in export["cards"]] == [None, None]


def test_a_tournament_without_its_referee_ends_with_no_winner(owner, provider):
    provider.script("delta", refuses(401), refuses(401))
    fight = tournament(owner, 3)
    fight.run()
    assert "so this ends it" in fight.page()

    export = fight.run("referee/drop")

    assert (export["stop_reason"], export["winner"], len(export["turns"])) == ("stopped", None, 2)


def test_a_paused_bracket_from_an_earlier_release_does_not_advance_its_seed(owner, provider):
    judging(provider, DRINKS)
    provider.script("delta", *[Says("Both did well.")] * 4)
    fight = tournament(owner, 3)
    fight.run()
    Card.objects.update(settled=True, unscored_because="")

    import_module("fights.migrations.0005_unscored_cards").mark_unscored(apps, None)

    assert "Blue" not in fight.run("resume")["cards"][1]["scores"]


def test_a_new_referee_reads_a_card_both_ways_itself(owner, provider):
    judging(provider, {"Tea": 8, "Coffee": 4})
    provider.script("alpha", Says("Tea."), card(1, 1), refuses(401))
    fight = stage(owner, *SIDES, mode="refereed", referee_model="local/alpha", max_rounds=2)
    fight.run()

    export = fight.run("referee/model", model="local/delta")

    assert (export["cards"][0]["scores"], export["self_judged"]) == ({"Red": 8, "Blue": 4}, False)


def test_a_fighter_who_was_cut_before_its_first_word_is_not_judged(owner, provider, monkeypatch):
    monkeypatch.setattr("streams.money.meter.Meter.past_hold", property(lambda meter: meter.reasoning.length))
    judging(provider, {"Tea": 8, "Coffee": 4})
    provider.script("alpha", Says("Too late.", reasoning="Let me think."))
    fight = refereed(owner, max_rounds=2)

    export = fight.run()

    assert (export["status"], export["pause_reason"], export["cards"]) == ("paused", "failed", [])
    assert "fighters/0/model/" in fight.page()

    export = fight.run("resume")

    assert [turn["status"] for turn in export["turns"]] == ["stopped", "done", "done"]
    assert export["winner"] == "Red"


@pytest.mark.parametrize(("mode", "count"), [("refereed", 2), ("tournament", 3)])
def test_a_fighter_is_not_judged_without_a_turn(owner, provider, mode, count):
    models = ["local/alpha"] * count
    response = owner.post("/fights/new/", fight_form(*models, mode=mode, max_rounds=1))
    assert "without having spoken" in response.text
    assert not Fight.objects.exists()

    draft = stage(owner, *models, mode=mode, max_rounds=2)
    Fight.objects.update(max_rounds=1)

    assert "without having spoken" in draft.post("start", expect=409).text


@pytest.mark.parametrize(("referee", "marked"), [("alpha-20250929", True), ("gamma", False)])
def test_a_self_judged_verdict_is_marked_wherever_it_is_shown(owner, client, provider, referee, marked):
    provider.script("gamma", card(9, 3), card(9, 3))
    fight = stage(owner, *SIDES, mode="refereed", referee_model="local/gamma", max_rounds=2)
    fight.run()
    Reply.objects.filter(purpose="card").update(model_id=referee)
    fight.post("publish")
    rematch = fight.post("rematch")["Location"]

    export = fight.export()

    assert export["self_judged"] is export["cards"][0]["self_judged"] is marked
    for reader, url in [
        *((client, each) for each in [fight.url, f"{fight.url}export.md", "/feed/"]),
        *((owner, each) for each in [rematch, "/fights/"]),
    ]:
        assert ("Self-judged" in reader.get(url).text) is marked, url


def test_a_blank_referee_is_not_a_fighter(owner):
    fight = stage(owner, mode="refereed")

    assert fight.export()["referee_model"] in ["local/gamma", "local/delta"]
    assert "same model" not in fight.page()


def test_with_no_other_model_the_first_fighter_referees_and_the_draft_warns(owner, user):
    fight = stage(owner, *(str(each) for each in choices_on(user.connections.all())), mode="tournament")

    assert "The referee is the same model as Red" in fight.page()
