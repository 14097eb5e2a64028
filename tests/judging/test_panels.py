import pytest

from judging.opinions import Opinion, Scorecard
from judging.panels import BothWays, decide

pytestmark = pytest.mark.once


def judge(readings):
    """Two of: a winner's number, `t` for a tie, and `-` for a missing reading."""
    return BothWays(
        *(
            None if each == "-" else Opinion((5, 5, 5), ("",) * 3, None if each == "t" else int(each))
            for each in readings
        )
    )


@pytest.mark.parametrize(
    ("judges", "winner", "agreement"),
    [
        ("00", 0, "unanimous"),
        ("11 11 00", 1, "split"),
        ("11 11 02", 1, "split"),
        ("00 11", None, "split"),
        ("00 tt tt", None, "split"),
        ("02", None, "undecided"),
        ("0t", None, "undecided"),
        ("tt", None, "undecided"),
        ("0-", None, "undecided"),
        ("00 --", None, "undecided"),
        ("00 1-", None, "undecided"),
        ("00 0-", 0, "split"),
        ("00 00 --", 0, "split"),
        ("00 00 11 --", None, "undecided"),
    ],
)
def test_a_winner_needs_a_lead_that_missing_readings_could_not_undo(judges, winner, agreement):
    decision = decide([judge(each) for each in judges.split()])

    assert (decision.winner, decision.agreement) == (winner, agreement)


@pytest.mark.parametrize(
    ("named", "winner"), [("B", 1), ("answer b", 1), ("Tie", None), ("C", "invalid"), (None, "invalid")]
)
def test_a_winner_is_a_label_or_a_tie(named, winner):
    card = Scorecard("Answer", 2)

    opinion = card.read({key: {"reason": "Fine.", "score": 5} for key in card.keys} | {"winner": named})

    assert (opinion.winner if opinion else "invalid") == winner
    assert list(card.asked_schema["properties"]) == ["answer_a", "answer_b", "winner"]
