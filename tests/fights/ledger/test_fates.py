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
    debate = benchmark.Debate("", ["[dodged|One.] [held|Two.]", "[dodged|Three.]"])
    claims = [(1, "One.", "dodged"), (1, "Two.", "dodged"), (1, "Three.", "dodged")]

    counts = benchmark.score(
        debate, [dict(zip(["round", "quote", "fate"], each, strict=True)) for each in claims]
    )

    assert [counts["dodged", column] for column in ["planted", "reported", "right"]] == [2, 3, 1]
    assert counts["held", "right"] == 0
