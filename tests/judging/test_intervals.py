import json
import random
from collections import Counter

import pytest

from judging import intervals
from judging.intervals import is_clear_lead, wilson
from judging.opinions import Opinion
from judging.panels import BothWays, Stand
from tests.support.needs import reference_data

TRUE_RATE, JUDGED, CHECKED, TRIALS = 0.65, 500, 40, 400
PUBLISHED = {
    ("natural", "GPT-4"): (95, 93),
    ("natural", "ChatGPT"): (71, 67),
    ("natural", "LLaMA2"): (79, 70),
    ("neighbor", "GPT-4"): (125, 101),
    ("neighbor", "ChatGPT"): (96, 7),
    ("neighbor", "LLaMA2"): (104, 18),
}


def test_the_statistics_give_textbook_values():
    rate = wilson({1: 8, 0: 2})
    assert (rate.low, rate.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    # 15 to 5 has p = 0.041, 14 to 6 has 0.115, and 5,099 to 4,901 has 0.049.
    assert [is_clear_lead(15, 5), is_clear_lead(14, 6), is_clear_lead(15, 5, 3)] == [True, False, False]
    assert [is_clear_lead(5099, 4901), is_clear_lead(5098, 4902), is_clear_lead(10_000, 0)] == [
        True,
        False,
        True,
    ]
    assert [is_clear_lead(0, 0), is_clear_lead(0, 20)] == [False, False]


def test_ppi_gives_what_the_truescore_package_does():
    """The figures are those of its `ppi_estimate`, at version 0.7.4, for the same verdicts."""
    checked = {(1, 1): 20, (0, 0): 9, (0.5, 1): 4, (0.5, 0): 2, (1, 0): 3, (0, 1): 2}

    rate = intervals.ppi(checked, {1: 270, 0.5: 60, 0: 130}).rate()

    assert (rate.value, rate.low, rate.high) == pytest.approx(
        (0.6513125077, 0.5302408932, 0.7723841223), abs=1e-9
    )


def test_a_sample_with_no_disagreement_leaves_the_interval_open():
    rate = intervals.corrected({(1, 1): 40}, {1: 460}).rate()

    assert (rate.value, rate.high) == (1, 1)
    assert 0.85 < rate.low < 0.95


def shares(name, judge):
    """For each real pair, the judge's share for the answer that people chose, and whether it held."""
    for line in (reference_data("judges") / f"{name}.jsonl").read_text().splitlines():
        pair = json.loads(line)
        both = BothWays(*(Opinion((0, 0), ("", ""), each and each - 1) for each in pair["judges"][judge]))
        yield (
            0.5 if both.winner is None else float(both.winner == pair["people"] - 1),
            both.stand != Stand.UNDECIDED,
        )


@pytest.mark.parametrize(("name", "judge"), PUBLISHED)
def test_real_verdicts_give_their_published_counts(name, judge):
    found = list(shares(name, judge))

    assert (sum(held for _, held in found), sum(share == 1 for share, _ in found)) == PUBLISHED[name, judge]


def simulate(for_the_better):
    """How often the corrected interval, and the judge's own, hold the truth. And the first's half-width."""
    chance, held, held_alone, width = random.Random(1), 0, 0, 0
    for _ in range(TRIALS):
        truths = [float(chance.random() < TRUE_RATE) for _ in range(JUDGED)]
        drawn = chance.choices(for_the_better, k=JUDGED)
        judges = [share if truth else 1 - share for share, truth in zip(drawn, truths, strict=True)]
        checked = Counter(zip(judges[:CHECKED], truths, strict=False))
        rate, alone = (
            intervals.corrected(checked, Counter(judges[CHECKED:])).rate(),
            intervals.paired(Counter(judges)).rate(),
        )
        held += rate.low <= TRUE_RATE <= rate.high
        held_alone += alone.low <= TRUE_RATE <= alone.high
        width += (rate.high - rate.low) / 2
    return held / TRIALS, held_alone / TRIALS, width / TRIALS


@pytest.mark.parametrize(("name", "judge"), PUBLISHED)
def test_the_corrected_interval_holds_the_truth_with_any_real_judge(name, judge):
    held, _, width = simulate([share for share, _ in shares(name, judge)])

    assert held >= 0.93
    assert width < (0.1 if (name, judge) == ("natural", "GPT-4") else 0.16)


def test_a_judge_that_is_mostly_wrong_misleads_alone_and_not_when_corrected():
    held, held_alone, _ = simulate([0.0] * 7 + [0.5] * 2 + [1.0])

    assert (held >= 0.93, held_alone) == (True, 0)


def test_a_judge_that_always_ties_knows_nothing_however_much_it_reads():
    rate = intervals.opinion({}, {0.5: 10_000}).rate()

    assert (rate.low < 0.05, rate.value, rate.high > 0.95) == (True, 0.5, True)


def test_a_few_ties_do_not_widen_a_judges_interval():
    verdicts = {1.0: 300, 0.5: 50, 0.0: 150}

    assert intervals.opinion({}, verdicts) == intervals.paired(verdicts)
