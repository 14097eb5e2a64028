import pytest

from fights.verdicts.judge import read_opinion
from judging.opinions import Opinion
from tests.fights.support import card, judging, said_in, stage
from tests.support.provider import Says, refuses

pytestmark = pytest.mark.usefixtures("local")
SIDES = [{"model": "local/alpha", "position": "Tea"}, {"model": "local/beta", "position": "Coffee"}]


def refereed(owner, **fields):
    return stage(owner, *SIDES, mode="refereed", referee_model="local/delta", **fields)


def tournament(owner, count):
    fighters = [{"model": "local/alpha", "position": f"Drink {seat}"} for seat in range(count)]
    return stage(owner, *fighters, mode="tournament", referee_model="local/delta", max_rounds=2)


def test_cards_follow_every_second_round_and_the_last_is_asked_twice_swapped(owner, provider):
    judging(provider, {"Tea": 4, "Coffee": 8})
    fight = refereed(owner, max_rounds=3)

    export = fight.run()

    assert [(each["round"], each["scores"]) for each in export["cards"]] == [
        (2, {"Red": 4, "Blue": 8}),
        (3, {"Red": 4, "Blue": 8}),
    ]
    assert (export["winner"], len(export["turns"])) == ("Blue", 3)
    asked = [said_in(request) for request in provider.requests_to("delta")]
    assert all(text.index("number 1.") < text.index("number 2.") for text in asked)
    assert sorted("Speaker B, round 1:" in text for text in asked[1:]) == [False, True]
    assert not any(name in text for text in asked for name in ["alpha", "beta", "Red", "Blue"])
    assert "Blue gave evidence." in fight.page()
    assert "**Blue: 8.**" in owner.get(f"{fight.url}export.md").text


def test_a_referee_that_favours_whoever_is_shown_first_gives_a_draw(owner, provider):
    provider.script("delta", card(9, 3), card(9, 3))
    fight = refereed(owner, max_rounds=2)

    export = fight.run()

    assert (export["winner"], export["cards"][0]["scores"]) == (None, {"Red": 6, "Blue": 6})
    assert "A draw: neither won both readings. The scores were 9 to 3, then 3 to 9 with" in fight.page()


def test_an_invalid_card_is_asked_once_more_and_then_left_unscored(owner, provider):
    provider.script(
        "delta", Says("Red wins!"), card(7, 5), Says("Red wins, 9 to 1."), Says(""), *[card(6, 6)] * 2
    )
    fight = refereed(owner, max_rounds=6)

    export = fight.run()

    assert [each["scores"] for each in export["cards"]] == [
        {"Red": 7, "Blue": 5},
        None,
        {"Red": 6, "Blue": 6},
    ]
    assert len(provider.requests_to("delta")) == 6
    assert "was not JSON" in said_in(provider.requests_to("delta")[1])
    assert "Unscored" in fight.page()


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        "[" * 100_000,
        card(11, 3).text,
        card(-1, 3).text,
        card("7", 3).text,
        card(True, 3).text,
        card(float("nan"), 3).text,
        card(7, 3, reason=None).text,
        f"```json\n{card(7, 3).text}\n``` or ```json\n{card(3, 7).text}\n```",
    ],
    ids=lambda text: text[-70:],
)
def test_what_is_not_a_card_is_never_read_as_one(text):
    assert read_opinion(text, ["Red", "Blue"]) is None


def test_a_card_may_come_in_a_code_fence():
    text = f"Here it is:\n```json\n{card(7.5, 3, reason='Speaker B dodged.' + chr(0)).text}\n```"

    assert read_opinion(text, ["Red", r"\1"]) == Opinion((7.5, 3), (r"\1 dodged.", "Thin."), winner=0)


def test_a_failed_referee_can_be_replaced_or_left_out(owner, provider):
    provider.script("delta", refuses(401))
    provider.script("gamma", card(7, 5), refuses(401), refuses(401))
    fight = refereed(owner, max_rounds=4)

    assert fight.run()["pause_reason"] == "failed"
    assert "referee/drop/" in fight.page()
    assert fight.run("referee/model", model="local/gamma")["pause_reason"] == "failed"
    export = fight.run("referee/drop")

    assert [each["scores"] for each in export["cards"]] == [{"Red": 7, "Blue": 5}, None]
    assert (export["stop_reason"], export["winner"]) == ("max_rounds", None)


def test_more_rounds_bring_a_fresh_verdict(owner, provider):
    scores = {"Tea": 8, "Coffee": 4}
    judging(provider, scores)
    fight = refereed(owner, max_rounds=2)
    assert fight.run()["winner"] == "Red"

    scores["Coffee"] = 9

    assert fight.run("more", rounds=2)["winner"] == "Blue"


def test_a_tournament_is_decided_by_matches_that_see_only_themselves(owner, provider):
    judging(provider, {f"Drink {seat}": score for seat, score in enumerate([1, 2, 3, 4, 9])})
    fight = tournament(owner, 5)

    export = fight.run()

    assert (export["stop_reason"], export["winner"]) == ("decided", "Violet")
    assert [(each["round"], *each["scores"]) for each in export["cards"]] == [
        (2, "Gold", "Violet"),
        (4, "Red", "Violet"),
        (4, "Blue", "Green"),
        (6, "Green", "Violet"),
    ]
    for request in provider.requests:
        assert sum(f"Drink {seat}" in said_in(request) for seat in range(5)) == 2
    assert max(said_in(request).count("Answer number") for request in provider.requests) == 2
    fight.post("more", expect=409, rounds=2)


def test_a_tournament_says_when_it_broke_a_draw_by_seed(owner, provider):
    judging(provider, {f"Drink {seat}": 5 for seat in range(3)})
    fight = tournament(owner, 3)

    assert fight.run()["winner"] == "Red"
    assert "Blue advances as the better seed." in fight.page()


def test_a_fighter_who_leaves_a_tournament_gives_a_walkover(owner, provider):
    judging(provider, {"Drink 0": 3, "Drink 2": 7})
    provider.script("alpha", refuses(401))
    fight = tournament(owner, 3)
    fight.run()

    assert fight.run("fighters/1/drop")["winner"] == "Green"
    assert "walkover" in fight.page()


def test_further_rounds_in_which_nobody_spoke_leave_the_verdict_standing(owner, provider):
    judging(provider, {"Tea": 8, "Coffee": 2})
    fight = refereed(owner, max_rounds=2)
    fight.run()

    fight.post("more", rounds=2)
    assert fight.export()["winner"] is None

    assert fight.run("stop")["winner"] == "Red"
    assert "weak evidence" in fight.page()
