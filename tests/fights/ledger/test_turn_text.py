import pytest
from hypothesis import given
from hypothesis import strategies as st

from fights.ledger.turn_text import TurnText

TURN = TurnText(
    "## Opening\n\nIt is **impossible to** park — and [the `city`](https://example.com) “knows” it.\n\n"
    "- Don't   drive.\n- 车不应该进入市中心。Die Straße ist voll."
)


@pytest.mark.parametrize(
    ("quoted", "found"),
    [
        ("it is IMPOSSIBLE to park", "It is impossible to park"),
        ("is **impossible to** park.", "is impossible to park"),
        ('park - and the city "knows" it', "park — and the city “knows” it"),
        ("and [the `city`](https://example.com)", "and the city"),
        ("“…Don’t\ndrive…”", "Don't   drive"),
        ("不应该进入", "不应该进入"),
        ("It is ... park", "It is impossible to park"),
        ("DIE STRASSE", "Die Straße"),
    ],
)
def test_spaces_case_quote_marks_and_markdown_are_forgiven(quoted, found):
    quote = TURN.find(quoted)

    assert quote.text == TURN.text[quote.start : quote.end] == found


@pytest.mark.parametrize(
    "quoted",
    ["It is easy to park", "possible to park", "It ... to", "It is", "", "** ** ** **", "\ud800" * 9],
)
def test_other_words_and_scraps_are_not_found(quoted):
    assert TURN.find(quoted) is None


@pytest.mark.parametrize(
    ("markdown", "said", "not_said"),
    [
        ("So 2*3*4 is **the** answer.", "2*3*4 is **the** answer", "234 is the answer"),
        ("So 2**3**4 is the answer.", "2**3**4 is the answer", "234 is the answer"),
        ("| Runs | Result |\n|---|---|\n| 4 | 0 failures |", "0 failures", "40 failures"),
        ("It was **-5%** in March.", "-5% in March", "5% in March"),
        ("Its p99 is >40 ms.", "p99 is >40 ms", "p99 is 40 ms"),
    ],
)
def test_markdown_changes_no_number(markdown, said, not_said):
    assert TurnText(markdown).find(said)
    assert TurnText(markdown).find(not_said) is None


@given(st.text(), st.text())
def test_whatever_is_found_is_the_turns_own_text(before, quoted):
    turn = TurnText(f"{before} {quoted}")

    for quote in filter(None, [turn.find(quoted), *turn.sentences]):
        assert turn.text[quote.start : quote.end] == quote.text


@pytest.mark.parametrize(
    ("quoted", "lead_in"),
    [("They are full.", "Take buses."), ("Take buses.", ""), ("cars are loud", "And"), ("Shops gain.", "")],
)
def test_the_words_before_a_quote_are_from_its_own_paragraph(quoted, lead_in):
    turn = TurnText("## Opening\n\nShops gain.\n\nTake buses. They are full.\n\nAnd cars are loud.")

    assert turn.lead_in(turn.find(quoted)) == lead_in
