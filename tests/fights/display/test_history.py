"""Every view of an eventful fight tells the same story."""

import html
import re

import pytest
from django.template.loader import render_to_string
from django.utils.html import strip_tags

from fights.display import poster
from fights.display.page import page_context
from fights.models import Fighter, Vote
from streams.models import Run
from streams.viewers import SPECTATOR
from tests.feed.conftest import moderator  # noqa: F401 (a fixture)
from tests.fights.ledger.debate import ANSWERS, TURNS
from tests.fights.support import MODELS, Staged, card, judging, stage
from tests.fights.verdicts.test_referee import SIDES, refereed
from tests.support.provider import Says, refuses
from tests.support.transcripts import finished_fight

pytestmark = pytest.mark.usefixtures("local")
WHOLE = ["page", "frame", "markdown", "moderators"]
LINE_UPS = [*WHOLE, "feed", "atom"]


def words(markup):
    return " ".join(html.unescape(strip_tags(markup)).split())


@pytest.fixture
def views(client, moderator, monkeypatch):  # noqa: F811
    """Publishes a fight, and gives the words of each view that is not its owner's."""
    monkeypatch.setattr(poster, "_draw", lambda *drawn: repr(drawn).encode())

    def of(fight):
        fight.post("publish")
        return {
            "page": words(client.get(fight.url).text),
            "frame": words(render_to_string("fights/update.html", page_context(fight.row, SPECTATOR))),
            "markdown": client.get(f"{fight.url}export.md").text,
            "moderators": words(moderator.get(f"/admin/feed/publishedfight/{fight.row.pk}/change/").text),
            "feed": words(client.get("/feed/").text),
            "atom": client.get("/feed/atom.xml").text,
            "poster": client.get(f"{fight.url}card.png").text,
        }

    return of


def lacking(seen, names, *sentences):
    return [(name, each) for name in names for each in sentences if each not in seen[name]]


def markdown(fight):
    return fight.client.get(f"{fight.url}export.md").text


def test_each_speech_keeps_its_model_and_a_failed_turn_its_cause(owner, provider, views):
    provider.script("alpha", Says("By the old one."), refuses(401, "Key revoked."))
    provider.script("gamma", Says("By the new one.", finish="length"))
    fight = stage(owner, max_rounds=3)
    fight.run()

    export = fight.run("fighters/0/model", model="local/gamma")

    credits = [("Red", "local/alpha"), ("Blue", "local/beta"), ("Red", "local/alpha"), ("Red", "local/gamma")]
    assert [(each["fighter"], each["model"]) for each in export["turns"]] == credits
    assert re.findall(r"^### (\w+) \((.*)\)$", markdown(fight), re.MULTILINE) == credits
    on_turns = re.findall(r'<footer>\s*<span class="model-name">(.*?)<', fight.page())
    assert on_turns == [model for name, model in credits if name == "Red"]
    assert export["fighters"][0]["models"] == [
        {"model": "local/alpha", "first_round": 1, "last_round": 1},
        {"model": "local/gamma", "first_round": 3, "last_round": 3},
    ]
    failure, redone = export["turns"][2]["notes"]
    assert failure == f"Failed. {export['turns'][2]['error']}"
    assert failure in markdown(fight)
    assert failure in words(fight.page())
    seen = views(fight)
    assert not lacking(seen, LINE_UPS, "custom/alpha (round 1)", "custom/gamma (round 3)")
    assert not lacking(seen, WHOLE, "Failed.", redone, "It reached its token limit here.")
    assert "alpha, then gamma" in seen["poster"]
    assert [name for name, text in seen.items() if "local" in text or "revoked" in text] == []


def test_each_card_keeps_its_referee(owner, provider, views):
    provider.script("delta", card(8, 3), refuses(401))
    provider.script("gamma", card(2, 7), refuses(401), refuses(401))
    fight = refereed(owner, max_rounds=6)
    fight.run()
    fight.run("referee/model", model="local/gamma")

    export = fight.run("referee/drop")

    assert [each["model"] for each in export["cards"]] == ["local/delta", "local/gamma", None]
    readings = [(each["model"], each["counted"]) for each in export["cards"][1]["readings"]]
    assert readings == [("local/delta", False), ("local/gamma", True)]
    assert export["referee"]["dismissed"]
    named = ["local/delta", "local/gamma", ""]
    assert re.findall(r"^### The [\w' ]+?(?: \((.*)\))?:", markdown(fight), re.MULTILINE) == named
    assert re.findall(r'</bdi> <span class="model-name">([^<]*)</span></h3>', fight.page()) == named
    told = [
        "custom/delta (round 2), custom/gamma (round 4)",
        "Dismissed",
        "No verdict",
        "without its referee",
    ]
    assert not lacking(views(fight), WHOLE, *told)


@pytest.fixture
def deserted(owner, provider):
    """Green fails in the first round, and the fight goes on without it."""
    provider.script("gamma", refuses(401))
    fight = stage(owner, *MODELS, max_rounds=2)
    fight.run()
    fight.run("fighters/2/drop")
    return fight


def test_a_fighter_who_left_is_marked_wherever_it_is_listed(deserted, views):
    seen = views(deserted)

    listed = [(each["spoke"], each["left_in_round"]) for each in deserted.export()["fighters"]]
    assert listed == [(True, None), (True, None), (False, 1)]
    assert not lacking(seen, LINE_UPS, "Left in round 1, and never spoke")
    assert not lacking(seen, WHOLE, "Green left the fight.")
    assert "1 of them left or never spoke" in seen["poster"]


def test_no_vote_is_offered_or_taken_for_a_fighter_who_never_spoke(deserted, stranger):
    deserted.post("publish")

    for page in [deserted.url, "/feed/"]:
        assert re.findall(r'name="fighter" value="(\w*)"', stranger.get(page).text) == ["Red", "Blue", "draw"]
    assert stranger.post(f"{deserted.url}vote/", {"fighter": "green"}).status_code == 409
    assert deserted.export()["votes"] == {"Red": 0, "Blue": 0, "Green": 0, "draw": 0}


def test_an_old_vote_for_the_silent_is_kept_until_it_is_withdrawn(deserted, user):
    Vote.objects.create(fight=deserted.row, voter=user, fighter=Fighter.objects.get(name="Green"))

    assert deserted.export()["votes"]["Green"] == 1
    assert 'value="" aria-pressed="true"' in deserted.page()
    deserted.post("vote")
    assert deserted.export()["votes"]["Green"] == 0


@pytest.mark.parametrize("turns", [["Tea."], ["Tea.", " \n"]])
def test_a_fight_that_ended_after_one_speech_is_no_contest(user, owner, views, turns):
    fight = Staged(owner, finished_fight(user, turns).get_absolute_url())

    assert not lacking(views(fight), [*LINE_UPS, "poster"], "Never spoke")
    assert "data-too-early" in fight.page()
    for name in ["Blue", "draw"]:
        fight.post("vote", expect=409, fighter=name)


def test_a_bye_and_a_walkover_are_told(owner, provider, views):
    judging(provider, {"Drink 0": 1, "Drink 2": 9})
    provider.script("beta", refuses(401))
    fighters = [{"model": model, "position": f"Drink {seat}"} for seat, model in enumerate(MODELS)]
    fight = stage(owner, *fighters, mode="tournament", referee_model="local/delta", max_rounds=2)
    fight.run()

    export = fight.run("fighters/1/drop")

    decided = [(each["advances"], each["how"]) for each in export["matches"]]
    assert decided == [("Red", "bye"), ("Green", "walkover"), ("Green", "verdict")]
    seen = views(fight)
    assert not lacking(seen, WHOLE, "Red has a bye.", "Green advances by walkover, as Blue left.")
    for name in ["page", "markdown"]:
        assert re.findall(r"Round (\d+)\b(?! of)", seen[name]) == ["1", "3", "4"]


def test_a_question_that_was_never_answered_makes_no_round(owner, provider, views):
    provider.script("beta", refuses(401))
    fight = stage(owner, max_rounds=4)
    fight.run()
    fight.post("ask", question="And the price?")

    export = fight.run("stop")

    assert export["questions"] == [{"round": 3, "text": "And the price?", "answered": False}]
    seen = views(fight)
    assert not lacking(seen, WHOLE, "And the price?", "The fight ended before it was answered.")
    assert [name for name in WHOLE if "Round 3" in seen[name]] == []


def test_a_partial_ledger_tells_its_unread_turns_and_its_cost(user, owner, provider, views):
    fight = Staged(owner, finished_fight(user, TURNS).get_absolute_url())
    provider.script("paid", ANSWERS[0], Says("Well."), Says("Well."), refuses(401))
    fight.run("ledger", model="local/paid")
    fight.run("ledger/stop")
    Run.objects.filter(kind="ledger").update(spent_nanos=1_250_000_000)

    ledger = fight.export()["ledger"]

    assert (ledger["partial"], ledger["unread_turns"], float(ledger["cost_usd"])) == (True, 1, 1.25)
    seen = views(fight)
    assert not lacking(seen, WHOLE, "custom/paid", "no usable answer for 1 turn", "stood after round 2")
    assert not lacking(seen, ["page", "markdown"], "$1.25")


def test_an_owner_reads_one_name_for_a_model(owner, provider):
    scores = {"Tea": 8, "Coffee": 2}
    judging(provider, scores)
    fight = stage(owner, *SIDES, mode="refereed", referee_model="local/delta", max_rounds=2)
    fight.run()
    scores.update(Tea=2, Coffee=8)
    Staged(owner, fight.post("rematch")["Location"]).run()
    fight.post("publish")

    assert "the same model won both, local/alpha" in words(fight.page())
    but_for_the_readers_view = re.sub(r"Readers see you as .*", "", fight.page())
    assert "custom/" not in but_for_the_readers_view + markdown(fight)


def test_the_bracket_holds_whole_names(owner):
    names = [f"The honourable member for ward {number}" for number in range(3)]
    fighters = [{"model": "local/alpha", "name": name} for name in names]
    page = stage(owner, *fighters, mode="tournament", max_rounds=2).page()

    drawn = {words(each) for each in re.findall(r'<text class="name[^>]*>(.*?)<title>', page)}
    assert drawn == set(names)
