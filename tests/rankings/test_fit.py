import csv
import math
import random

import numpy as np
import pytest

from rankings.bradley_terry import fit
from rankings.contests import Contests
from rankings.standings import chance, rate
from tests.support.needs import reference_data


def tally_of(*duels):
    """Each duel is a winner, a loser and how many times."""
    tally = Contests()
    for winner, loser, times in duels:
        for _ in range(times):
            tally.add([(winner, 1), (loser, 0)])
    return tally


def test_with_no_prior_it_reproduces_the_published_llmfao_scores():
    folder, tally = reference_data("ratings"), Contests()
    for vote in csv.DictReader((folder / "llmfao.csv").read_text().splitlines()):
        entrants = [(vote[side], int(vote["winner"] == side)) for side in ["left", "right"]]
        tally.add(entrants, draws=int(vote["winner"] == "tie"))
    expected = csv.DictReader((folder / "llmfao-expected.csv").read_text().splitlines())

    fitted = fit(tally.wins, prior=0)

    scores = dict(zip(fitted.names, np.exp(fitted.strengths) / np.exp(fitted.strengths).sum(), strict=True))
    assert scores == pytest.approx({row["item"]: float(row["score"]) for row in expected}, abs=1e-6, rel=0)


def test_two_models_get_the_textbook_gap_and_error():
    fitted = fit({("a", "b"): 30, ("b", "a"): 10}, prior=0)

    assert fitted.strengths[0] - fitted.strengths[1] == pytest.approx(math.log(3))
    assert fitted.error_between(0, 1) == pytest.approx(math.sqrt(1 / 30 + 1 / 10))


def test_lopsided_wins_still_converge():
    wins = {(f"m{place}", f"m{place + 1}"): 10**6 for place in range(9)}

    ratings = fit(wins).strengths

    assert np.all(np.diff(ratings) < 0)
    assert ratings == pytest.approx(-ratings[::-1])


def test_the_order_of_votes_changes_nothing():
    dice = random.Random(1)
    contests = [[(name, dice.randrange(7)) for name in dice.sample("abcdef", 3)] for _ in range(200)]
    tallies = [Contests(), Contests()]
    for tally in tallies:
        dice.shuffle(contests)
        for entrants in contests:
            tally.add(entrants, draws=1)

    assert rate(tallies[0]) == rate(tallies[1])


@pytest.mark.parametrize(
    ("entrants", "draws", "wins"),
    [
        ([("a", 0), ("b", 0)], 1, {"ab": 1 / 2, "ba": 1 / 2}),
        ([("a", 1), ("b", 0), ("c", 0), ("d", 0)], 0, {"ab": 1 / 3, "ac": 1 / 3, "ad": 1 / 3}),
        ([("a", 1), ("a", 0), ("b", 0)], 0, {"ab": 1 / 2}),
        ([("a", 3000), ("b", 1000)], 0, {"ab": 3 / 4, "ba": 1 / 4}),
        ([("a", 1), ("a", 0)], 0, {}),
        ([("a", 0), ("b", 0)], 0, {}),
    ],
)
def test_what_one_contest_counts_for(entrants, draws, wins):
    tally = Contests()

    tally.add(entrants, draws)

    assert {"".join(pair): weight for pair, weight in tally.wins.items() if weight} == pytest.approx(wins)


def test_one_win_does_not_make_a_champion():
    rows = rate(tally_of(("best", "good", 60), ("good", "best", 40), ("lucky", "best", 1))).rows

    assert [(row.model, row.rank) for row in rows] == [("best", 1), ("good", 2), ("lucky", None)]
    assert rows[2].margin > 250 > 50 > rows[0].margin


def test_models_that_never_met_the_rest_are_provisional():
    rows = rate(tally_of(("a", "b", 20), ("c", "b", 20), ("x", "y", 25))).rows

    assert {row.model: row.rank for row in rows} == {"a": 1, "c": 1, "b": 3, "x": None, "y": None}


def test_four_hundred_points_are_odds_of_ten_to_one():
    assert chance(400) == pytest.approx(10 / 11)
