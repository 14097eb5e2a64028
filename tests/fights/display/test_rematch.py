from collections import defaultdict

import pytest
from django.utils import timezone

from fights.display.rematches import pair_of
from fights.models import Fight, Referee
from streams.viewers import OWNER
from tests.fights.support import MODELS, Staged, judging, stage
from tests.support.runs import drive_all

pytestmark = pytest.mark.usefixtures("local")


def rematch_of(fight):
    return Staged(fight.client, fight.post("rematch")["Location"])


def test_a_rematch_moves_the_models_and_keeps_the_parts(owner):
    fighters = [{"model": model, "position": model[-5:], "persona": f"Calm {model[-5:]}"} for model in MODELS]
    fight = stage(owner, *fighters, mode="relay", budget_usd=2, max_rounds=7)

    rematch = rematch_of(fight)

    before, after = fight.export(), rematch.export()
    assert [each.pop("model") for each in after["fighters"]] == [*MODELS[1:], MODELS[0]]
    assert [each.pop("model") for each in before["fighters"]] == MODELS
    assert after == before
    assert rematch_of(fight).url == rematch.url


@pytest.mark.parametrize(
    ("second_scores", "reading"),
    [
        ((8, 2), "the same position won both"),
        ((2, 8), "the same model won both"),
        ((5, 5), "no clear result"),
    ],
)
def test_the_pair_says_what_won(owner, stranger, provider, second_scores, reading):
    scores = {"Tea": 8, "Coffee": 2}
    judging(provider, scores)
    fight = stage(
        owner,
        *({"model": model, "position": side} for model, side in zip(MODELS, scores, strict=False)),
        mode="refereed",
        referee_model="local/delta",
        max_rounds=2,
    )
    fight.run()
    scores.update(zip(scores, second_scores, strict=True))
    rematch = rematch_of(fight)
    rematch.run()

    for page in [fight.page(), rematch.page()]:
        assert reading in page.split("The referee:")[1].split("</p>")[0]
    Fight.objects.filter(pk=fight.row.pk).update(published_at=timezone.now())
    assert rematch.url not in stranger.get(fight.url).text


def test_the_pair_reads_the_votes_unless_more_than_the_sides_changed(owner, user):
    fight = stage(owner, max_rounds=1)
    rematch = rematch_of(fight)
    for leg, name in [(fight, "Red"), (rematch, "Blue")]:
        leg.run()
        leg.row.votes.create(voter=user, fighter=leg.row.fighters.get(name=name))

    assert [each.kind for each in pair_of(fight.row, OWNER).findings] == ["model"]
    rematch.run("more", rounds=1)
    assert "More than the sides changed" in fight.page()


def test_a_tie_break_is_no_verdict(owner, provider):
    judging(provider, defaultdict(lambda: 5))
    fight = stage(owner, *MODELS, mode="tournament", referee_model="local/delta", max_rounds=2)

    assert fight.run()["winner"] == rematch_of(fight).run()["winner"] == "Red"
    assert "no clear result" in fight.page().split("The referee:")[1].split("</p>")[0]
    assert "Won the verdict" not in fight.page()


def test_a_model_that_fought_itself_did_not_win_both(owner, user):
    fight = stage(owner, MODELS[0], MODELS[0])
    for leg, name in [(fight, "Red"), (rematch_of(fight), "Blue")]:
        leg.row.votes.create(voter=user, fighter=leg.row.fighters.get(name=name))

    assert [each.kind for each in pair_of(fight.row, OWNER).findings] == ["unclear"]


def test_another_referee_makes_the_pair_unlike(owner):
    fight = stage(owner, mode="refereed", referee_model="local/delta")
    Referee.objects.filter(fight=rematch_of(fight).row).update(model_id="gamma")

    assert not pair_of(fight.row, OWNER).is_like_for_like


@pytest.mark.parametrize("tuning", [{"temperature": 1.5}, {"effort": "high"}, {"max_tokens": 50}])
def test_a_model_must_keep_its_tuning_for_the_pair_to_be_alike(owner, tuning):
    fight = stage(owner)
    fight.row.fighters.filter(seat=0).update(**tuning)
    rematch = rematch_of(fight)
    assert pair_of(fight.row, OWNER).is_like_for_like

    rematch.row.fighters.update(temperature=None, effort="", max_tokens=None)

    assert not pair_of(fight.row, OWNER).is_like_for_like


@pytest.mark.parametrize(("again", "is_alike"), [("Is tea not poison?", True), ("", False)])
def test_a_question_that_only_one_fight_heard_makes_the_pair_unlike(owner, again, is_alike):
    sides = [{"model": MODELS[0], "position": "Tea"}, {"model": MODELS[1], "position": "Coffee"}]
    fight = stage(owner, *sides, max_rounds=2)
    for leg, question in [(fight, "Is tea not poison?"), (rematch_of(fight), again)]:
        leg.post("start")
        if question:
            leg.post("ask", question=question)
        drive_all()

    assert pair_of(fight.row, OWNER).is_like_for_like == is_alike


@pytest.mark.parametrize(("second", "swaps"), [("local/beta", True), ("local/alpha", False)])
def test_the_button_promises_a_swap_only_if_the_models_differ(owner, local, second, swaps):
    fight = stage(owner, "local/alpha", second, max_rounds=2)
    fight.run()

    assert f"Rematch{', sides swapped' * swaps}</button>" in fight.page()
