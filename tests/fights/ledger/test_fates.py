import pytest

from bench import ledger as benchmark
from fights.ledger.fates import ClaimHistory, Kind, Step
from judging.quotes import Quote


@pytest.mark.parametrize(
    ("later", "fate"),
    [
        ("", "untested"),
        ("ignores", "dodged"),
        ("attacks", "challenged"),
        ("concedes", "conceded"),
        ("unread", "unclear"),
        ("attacks defends", "defended"),
        ("attacks ignores", "dropped"),
        ("attacks concedes", "conceded"),
        ("attacks unread", "unclear"),
        ("ignores - attacks", "challenged"),
        ("ignores - unread", "unclear"),
        ("attacks defends ignores", "defended"),
        ("attacks defends attacks ignores", "challenged"),
        ("attacks ignores ignores defends", "defended"),
    ],
)
def test_a_fate_follows_from_the_turns_after_the_claim(later, fate):
    made, *steps = (
        Step(index + 1, index % 2, Kind(kind), Quote(0, ""))
        for index, kind in enumerate(["makes", *later.split()])
        if kind != "-"
    )

    assert ClaimHistory(1, "", made, steps).fate == fate


def test_the_benchmark_counts_only_the_right_words_with_the_right_fate():
    labels = [[1, "One", "dodged"], [1, "Two", "defended"], [2, "Three", "dodged"]]
    debate = benchmark.Debate("", ["One. More.\n\nTwo.", "Three."], labels)
    claims = [(1, "More.", "dodged"), (1, "Two.", "dodged"), (1, "Three.", "dodged")]

    counts = benchmark.score(
        debate, [dict(zip(["round", "quote", "fate"], each, strict=True)) for each in claims]
    )

    assert [counts["dodged", column] for column in [*benchmark.COLUMNS, "unlabelled"]] == [2, 1, 1, 1, 1]
    assert (counts["defended", "listed"], counts["defended", "right"]) == (1, 0)


def test_each_label_of_the_benchmark_names_one_paragraph_and_a_fate():
    fates = [fate for debate in benchmark.debates() for _, _, fate in debate.claims]

    assert (len(fates), set(fates)) == (54, set(benchmark.FATES))
