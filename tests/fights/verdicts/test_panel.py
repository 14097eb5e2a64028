import json
import re

import pytest

from fights.models import JudgeReading
from streams.models import Reply, Run
from tests.fights.support import said_in, stage
from tests.fights.verdicts.test_referee import SIDES, tournament
from tests.support.forms import VAULT_PASSWORD
from tests.support.provider import Says, hangs, refuses
from tests.support.runs import drive_all, driving
from tests.support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("local")


def ballot(request, favourite):
    """For whoever holds the position `favourite`, or else for Speaker A."""
    sides = dict(re.findall(r"Speaker (\w)'s position:\n> (.*)", said_in(request)))
    winner = next((letter for letter, side in sides.items() if side == favourite), "A")
    marks = {
        f"speaker_{letter.lower()}": {
            "reason": f"Speaker {letter} spoke of {side}.",
            "score": 8 if letter == winner else 4,
        }
        for letter, side in sides.items()
    }
    return Says(json.dumps(marks | {"winner": winner}))


def seat_judges(provider, **favourites):
    speak = provider.default

    def respond(request):
        is_judged = "You are the judge" in said_in(request)
        return ballot(request, favourites.get(request.body["model"])) if is_judged else speak(request)

    provider.default = respond


def finished(owner, *fighters, **fields):
    fight = stage(owner, *(fighters or SIDES), **{"max_rounds": 2} | fields)
    fight.run()
    return fight


def judged(fight, *judges, **fields):
    return fight.run("verdict", model=[f"local/{each}" for each in judges], **fields)["verdict"]


def votes(verdict):
    return [(each["vote"], each["winner"]) for each in verdict["judges"]]


def page(fight, client=None):
    return (client or fight.client).get(f"{fight.url}verdict/").text


def test_each_judge_reads_both_ways_and_one_that_always_picks_the_first_is_caught(owner, provider):
    seat_judges(provider, gamma="Coffee", beta="Coffee")
    fight = finished(owner)

    verdict = judged(fight, "gamma", "delta", "beta", criteria="Cost <b>first</b>")

    assert (verdict["winner"], verdict["agreement"]) == ("Blue", "split")
    assert votes(verdict) == [("decided", "Blue"), ("undecided", None), ("decided", "Blue")]
    assert verdict["judges"][0]["model"] == "local/gamma"
    assert verdict["judges"][0]["scores"] == {"Red": 4, "Blue": 8}
    assert verdict["judges"][0]["reasons"] == {
        "Red": ["Red spoke of Tea."],
        "Blue": ["Blue spoke of Coffee."],
    }
    assert ["Cost <b>first" in said_in(each) for each in provider.requests_to("gamma")] == [True, True]
    for text in [page(fight), fight.page(), owner.get(f"{fight.url}export.md").text]:
        for words in ["Blue argued better", "the first speaker", "same model as Blue", "not who is right"]:
            assert words in text
        assert "<b>first" not in text
    reply = JudgeReading.objects.last().reply
    assert "Speaker B, round 1" in owner.get(f"{fight.url}prompts/{reply.pk}/").text


def test_twelve_are_judged_and_nobody_who_never_spoke(owner, provider):
    seat_judges(provider, gamma="Drink 2")
    fighters = [{"model": "local/alpha", "position": f"Drink {seat}"} for seat in range(12)]

    everyone = judged(finished(owner, *fighters, max_rounds=1), "gamma")
    relay = finished(owner, *fighters[:4], mode="relay", max_rounds=3)
    some = judged(relay, "gamma")

    assert (everyone["winner"], everyone["agreement"], len(everyone["judges"][0]["scores"])) == (
        "Green",
        "unanimous",
        12,
    )
    assert list(some["judges"][0]["scores"]) == ["Red", "Blue", "Green"]
    assert "for not having spoken: Gold" in page(relay)


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        ([refuses(401)] * 2, "The call to it failed"),
        ([Says("Both did well.")] * 4, "gave no valid answer"),
        ([Says("{", finish="length")] * 4, "cut short at its token limit"),
    ],
)
def test_a_failed_judge_is_named_and_only_it_is_asked_again(owner, provider, answers, words):
    seat_judges(provider, gamma="Tea", delta="Tea")
    fight = finished(owner)
    provider.script("delta", *answers)

    verdict = judged(fight, "gamma", "delta")

    assert (verdict["winner"], votes(verdict)) == (None, [("decided", "Red"), ("failed", None)])
    assert all(
        each in page(fight) for each in [words, "local/delta", "verdict/resume/", "could change who leads"]
    )

    verdict = fight.run("verdict/resume")["verdict"]

    assert (verdict["winner"], verdict["agreement"], len(provider.requests_to("gamma"))) == (
        "Red",
        "unanimous",
        2,
    )
    fight.post("verdict/resume", expect=409)


def test_a_panel_without_votes_and_a_single_judge_are_put_plainly(owner, provider):
    seat_judges(provider, gamma="Tea")
    fight = finished(owner)
    provider.script("gamma", refuses(401), refuses(401))

    judged(fight, "gamma")
    assert "No judge gave a vote." in page(fight)
    assert "Each judge read" not in page(fight)

    fight.run("verdict/resume")
    assert "The only judge was for Red." in page(fight)


def test_a_panel_that_comes_to_nothing_leaves_the_earlier_verdict(owner, provider):
    seat_judges(provider, gamma="Tea")
    fight = finished(owner)
    judged(fight, "gamma")
    provider.script("delta", refuses(401), refuses(401))

    assert judged(fight, "delta")["winner"] == "Red"
    assert "The earlier verdict stays" in page(fight)


def test_a_shortened_reading_and_a_fighters_maker_are_told(owner, provider, local):
    provider.default = lambda request: Says("Lengthy" * 1500)
    seat_judges(provider)
    fight = finished(owner, max_rounds=4)
    local.corrections.create(model_id="gpt-4o", input_price=0, output_price=0, context_length=4000)
    Reply.objects.filter(model_id="alpha").update(model_id="o3-mini")

    (judge,) = judged(fight, "gpt-4o")["judges"]

    assert (judge["shortened"], judge["same_maker_as"], judge["same_model_as"]) == (True, ["Red"], [])
    assert "shortened debate" in page(fight)
    assert "same maker as the model behind Red" in page(fight)


def test_a_verdict_says_which_rounds_it_read(owner, provider):
    seat_judges(provider, gamma="Tea")
    fight = finished(owner)
    judged(fight, "gamma")

    verdict = fight.run("more", rounds=2)["verdict"]

    assert (verdict["rounds_read"], verdict["partial"]) == (2, True)
    assert "It read rounds 1 to 2." in fight.page()


def test_what_cannot_be_judged_is_refused(owner, provider):
    draft, monologue, bracket = stage(owner), finished(owner, max_rounds=1), tournament(owner, 3)
    Run.objects.filter(fight=bracket.row).update(status="finished")
    for fight in [draft, monologue, bracket]:
        fight.post("verdict", expect=409, model="local/gamma")
        assert "no verdict from a panel" in page(fight)

    fight = finished(owner)
    for models, words in [
        ([], "at least one"),
        (["local/gamma"] * 6, "at most 5"),
        (["no/such"], "no connection"),
    ]:
        refusal = fight.post("verdict", expect=400, model=models, criteria="Keep me").text
        assert words in refusal
        assert "Keep me" in refusal
    assert not provider.requests_to("gamma")


def test_a_panel_can_be_stopped_and_is_not_asked_twice_at_once(owner, provider):
    fight = finished(owner)
    provider.script("gamma", hangs("{"), hangs("{"))
    fight.post("verdict", model="local/gamma")

    with driving():
        wait_until(lambda: provider.requests_to("gamma"))
        fight.post("verdict", expect=409, model="local/delta")
        fight.post("more", expect=409, rounds=2)
        assert "still to vote" in owner.get(f"{fight.url}verdict/progress/").text
        fight.post("verdict/stop")

    assert votes(fight.export()["verdict"]) == [("unread", None)]
    assert "It was stopped" in page(fight)


def test_a_reading_that_a_lost_worker_left_is_asked_again(owner, provider):
    seat_judges(provider, gamma="Tea")
    fight = finished(owner)
    judged(fight, "gamma")
    Reply.objects.filter(judge_reading__swapped=True).update(status="interrupted")
    Run.objects.filter(kind="panel").update(status="queued")

    drive_all()

    assert (fight.export()["verdict"]["winner"], len(provider.requests_to("gamma"))) == ("Red", 3)


def test_a_locked_vault_pauses_it(owner, provider, keyed):
    seat_judges(provider, gamma="Tea")
    fight = finished(owner)
    fight.post("verdict", model="keyed/gamma")
    owner.post("/vault/lock/")

    drive_all()
    assert "verdict/resume/" in page(fight)
    owner.post("/vault/unlock/", {"password": VAULT_PASSWORD})

    assert fight.run("verdict/resume")["verdict"]["winner"] == "Red"


def test_a_reader_sees_no_connection_and_cannot_ask(owner, client, provider):
    seat_judges(provider, gamma="Tea")
    fight = finished(owner)
    provider.script("delta", *[refuses(401, "Secret account")] * 2)
    judged(fight, "gamma", "delta")
    assert client.get(f"{fight.url}verdict/").status_code == 404
    fight.post("publish")

    for text in [page(fight, client), client.get(f"{fight.url}export.json").text]:
        assert "gamma" in text
        assert not any(each in text for each in ["local/", "Secret", "verdict/resume", "/prompts/"])


def test_the_cost_is_shown_first(owner, provider):
    fight = finished(owner)

    assert "About $" in owner.get(f"{fight.url}verdict/cost/", {"model": ["local/gamma", "local/paid"]}).text
    assert "cost nothing" in page(fight)


def test_a_blind_reader_gets_nothing_of_it(owner, client, provider):
    seat_judges(provider, gamma="Tea")
    fight = finished(owner)
    judged(fight, "gamma")
    fight.post("publish", blind="on")

    for address in ["", "verdict/", "verdict/progress/", "export.json", "export.md"]:
        text = client.get(fight.url + address).text
        assert not any(each in text for each in ["gamma", "Red argued better", "unanimous", "spoke of"])


def test_a_judge_is_not_told_who_is_human(owner, provider):
    seat_judges(provider, gamma="Tea")
    provider.script("beta", Says("Debater 1 overlooks sleep. You claim too much."))
    fight = finished(owner, {"model": "me", "name": "You", "position": "Tea"}, SIDES[1])
    fight.run("speak", text="As a human, I know tea.")

    assert judged(fight, "gamma")["winner"] == "You"
    for asked in map(said_in, provider.requests_to("gamma")):
        assert not any(each in asked for each in ["human", "Debater"])
        assert "You claim too much." in asked
