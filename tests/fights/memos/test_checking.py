"""Which of the writer's points reach the page."""

import pytest

from fights.memos.verdict_words import gives_a_verdict
from tests.fights.ledger.debate import IGNORES, says
from tests.fights.memos.support import SPEECHES, lines, ordered, playing, point
from tests.support.provider import Says

pytestmark = pytest.mark.usefixtures("local")
GOOD = point("It is calm.", "Tea is calm", "A")


def test_each_line_rests_on_a_turn_or_an_exhibit(owner, provider):
    playing(provider)

    memo = ordered(owner).run()["memo"]

    assert [(each["quote"], each["turn"], each["exhibit"], each["page"]) for each in lines(memo)] == [
        ("holds at most 40 jobs", None, 1, None),
        ("Coffee wakes the whole team", {"round": 2, "fighter": "Blue"}, None, None),
        ("I grant that tea is cheaper", {"round": 2, "fighter": "Blue"}, None, None),
        ("Nobody sleeps after coffee", {"round": 1, "fighter": "Red"}, None, None),
        ("No job was lost in the test", None, 2, "page 2"),
        ("calm, and costs little", {"round": 1, "fighter": "Red"}, None, None),
    ]
    assert memo["dropped"] == 0
    for line in lines(memo):
        assert '<mark id="quote">' in owner.get(line["url"]).text


@pytest.mark.parametrize(
    ("section", "written", "flaw"),
    [
        ("reasons", point("It is fast.", "Tea is the fastest drink", "A"), "no_quote"),
        ("reasons", point("It is a drink.", "Tea", "A"), "no_quote"),
        ("reasons", point("It retries.", "Workers retry … three times", "A"), "no_quote"),
        ("reasons", "Tea is calm.", "no_quote"),
        ("reasons", point("It wakes.", "Coffee wakes the whole team", "A"), "wrong_side"),
        ("reasons", point("It is small.", "holds at most 40 jobs", "Z"), "wrong_side"),
        ("reasons", point("Most jobs failed.", "99.9% of jobs failed", "B"), "invented"),
        ("reasons", point("Failures reach 99.9%.", "Coffee wakes the whole team", "B"), "invented"),
        ("check_next", point("Run it again.", "99.9% of jobs failed"), "invented"),
        ("conceded", point("Nothing was lost.", "No job was lost in the test", "B"), "no_quote"),
        ("unanswered", point("It wakes.", "Coffee wakes the whole team", "B"), "contradicted"),
        ("reasons", point("Speaker A clearly won the debate.", "costs little. It holds", "A"), "verdict"),
    ],
)
def test_a_point_that_its_quote_does_not_bear_is_dropped_and_counted(owner, provider, section, written, flaw):
    answer = {"reasons": [GOOD]}
    answer[section] = [*answer.get(section, []), written]
    playing(provider, answer)
    fight = ordered(owner, judge_model=[])

    memo = fight.run()["memo"]

    assert [each["text"] for each in lines(memo)] == ["It is calm."]
    assert (memo["dropped"], memo["dropped_because"]) == (1, {flaw: 1})
    assert "1 point was removed" in fight.page()


def test_a_figure_of_the_question_is_not_an_invented_one(owner, provider):
    playing(provider, {"reasons": [point("It is calm on 99.9% of days.", "Tea is calm", "A")]})

    memo = ordered(owner, topic="Which keeps us calm on 99.9% of days?", judge_model=[]).run()["memo"]

    assert (len(memo["reasons"]), memo["dropped"]) == (1, 0)


@pytest.mark.parametrize(
    ("text", "is_a_verdict"),
    [
        ("Red has won.", True),
        ("Postgres is the obvious choice.", True),
        ("We recommend Kafka.", True),
        ("Choose Kafka.", True),
        ("Kafka wins on throughput above 2,000 jobs a second.", False),
        ("Choose Kafka if jobs must be replayed.", False),
        ("If the load passes 5,000 jobs a second, Kafka wins.", False),
        ("If nobody can run a broker, Postgres is the better choice.", False),
        ("If anything, Postgres is the better choice.", True),
        ("If jobs are few, either will do. Postgres is the better choice.", True),
        ("If you ask the judges, Red won the debate.", True),
        ("Load test result: 90 ms at the worst.", False),
        ("Result: Kafka.", True),
        ("Ask finance what the bill covers.", False),
    ],
)
def test_a_verdict_is_told_from_a_reason(text, is_a_verdict):
    assert gives_a_verdict(text, ["Red", "Blue"], "Which queue?") == is_a_verdict


def test_a_reason_that_its_speaker_gave_up_is_dropped_though_an_exhibit_has_its_words(owner, provider):
    playing(provider, {"reasons": [GOOD, point("The queue is small.", "at most 40 jobs", "A")]})
    provider.script("alpha", *map(Says, [*SPEECHES.values(), "Let us speak of other things."]))
    fight = ordered(owner, max_rounds=3, judge_model=[], memo_model="")
    fight.run()
    claim, attack = (
        ("A small queue", "It holds “at most 40 jobs”"),
        ("attacks", "Coffee wakes the whole team"),
    )
    provider.script("gamma", says(new=[claim]), says(attack), says(IGNORES))
    fight.run("ledger", model="local/gamma")

    memo = fight.run("memo")["memo"]

    assert [each["quote"] for each in lines(memo)] == ["Tea is calm"]
    assert memo["dropped_because"] == {"contradicted": 1}


@pytest.mark.parametrize("repeated", ["You say “{}”. No.", "You say ”{}”. No.", "> {}\n\nNo."])
def test_words_repeated_from_an_opponent_are_not_a_speakers_reason(owner, provider, repeated):
    words = "Nobody sleeps after coffee"
    speeches = SPEECHES | {"Coffee": repeated.format(words)}
    playing(provider, {"reasons": [GOOD, point("It keeps us up.", words, "B")]}, speeches=speeches)

    assert ordered(owner, judge_model=[]).run()["memo"]["dropped_because"] == {"wrong_side": 1}
