import pytest

from fights.modes import MODES
from fights.modes.base import Progress, Scoring, Verdict
from fights.modes.tournament import bracket


@pytest.mark.parametrize(
    ("mode", "count", "rounds", "left", "speakers"),
    [
        ("duel", 2, 3, {}, [[0], [1], [0]]),
        ("refereed", 2, 2, {}, [[0], [1]]),
        ("free-for-all", 3, 2, {}, [[0, 1, 2], [0, 1, 2]]),
        ("free-for-all", 3, 2, {1: 2}, [[0, 1, 2], [0, 2]]),
        ("relay", 3, 4, {}, [[0], [1], [2], [0]]),
        ("relay", 3, 5, {1: 2}, [[0], [2], [0], [2], [0]]),
        ("hot-seat", 3, 3, {}, [[0], [1, 2], [0]]),
        ("hot-seat", 3, 4, {1: 4}, [[0], [1, 2], [0], [2]]),
        ("tournament", 3, 2, {}, [[1], [2], [0], [1]]),
        ("tournament", 4, 2, {}, [[0, 1], [2, 3], [0], [1]]),
        ("tournament", 4, 3, {0: 1}, [[1], [2], [1], [1], [3], [1]]),
        ("tournament", 5, 1, {}, [[3], [0, 1], [0]]),
    ],
)
def test_who_speaks(mode, count, rounds, left, speakers):
    assert [seats for _, seats, _ in MODES[mode].rehearse(Progress(count, rounds, left))] == speakers


@pytest.mark.parametrize(
    ("mode", "count", "rounds", "cards"),
    [
        ("duel", 2, 4, []),
        ("refereed", 2, 4, [(2, 0, 1, False), (4, 0, 1, True)]),
        ("refereed", 2, 3, [(2, 0, 1, False), (3, 0, 1, True)]),
        ("tournament", 4, 2, [(2, 0, 3, True), (2, 1, 2, True), (4, 0, 1, True)]),
    ],
)
def test_when_the_referee_scores(mode, count, rounds, cards):
    owed = [each for _, _, scorings in MODES[mode].rehearse(Progress(count, rounds)) for each in scorings]

    assert owed == [Scoring(*each) for each in cards]


@pytest.mark.parametrize("count", range(3, 13))
def test_a_bracket_takes_one_match_for_each_loser_and_gives_byes_to_the_best_seeds(count):
    progress = Progress(count, 2)
    matches = [each for _, _, scorings in MODES["tournament"].rehearse(progress) for each in scorings]
    byes = sorted(match.advances for match in bracket(progress)[0] if match.how == "bye")

    assert sorted(match.second for match in matches) == list(range(1, count))
    assert byes == list(range(len(bracket(progress)[0]) * 2 - count))


@pytest.mark.parametrize(
    ("verdict", "advances", "how"),
    [
        (Verdict(2, (5, 6)), 2, "verdict"),
        (Verdict(None, (5, 5.5)), 2, "scores"),
        (Verdict(None, (5, 5)), 1, "seed"),
        (Verdict(), 1, "seed"),
    ],
)
def test_a_drawn_match_goes_to_summed_scores_and_then_to_the_seed(verdict, advances, how):
    match = bracket(Progress(3, 2, verdicts={Scoring(2, 1, 2, True): verdict}))[0][1]

    assert (match.advances, match.how) == (advances, how)


@pytest.mark.parametrize("mode", ["duel", "refereed", "free-for-all", "relay"])
def test_the_proposed_rounds_give_everyone_as_many_turns(mode):
    for count in MODES[mode].fighter_counts:
        assert len(set(MODES[mode].turn_counts(count, MODES[mode].fair_rounds(count)))) == 1


@pytest.mark.parametrize(
    ("slug", "count", "left", "pressed", "order"),
    [
        ("duel", 2, {}, {3: 1}, [[0], [1], [1], [0], [1]]),
        ("duel", 2, {}, {4: 1}, [[0], [1], [0], [1], [0]]),
        ("relay", 3, {}, {4: 1}, [[0], [1], [2], [1], [2], [0]]),
        ("relay", 4, {3: 1}, {4: 2}, [[0], [1], [2], [2], [0]]),
        ("hot-seat", 3, {}, {2: 0}, [[0], [0], [1, 2], [0]]),
        ("hot-seat", 3, {}, {3: 2}, [[0], [1, 2], [1, 2], [0]]),
    ],
)
def test_the_order_goes_on_from_a_fighter_who_was_made_to_answer(slug, count, left, pressed, order):
    progress = Progress(count, len(order), left, pressed=pressed)

    assert [seats for _, seats, _ in MODES[slug].rehearse(progress)] == order
