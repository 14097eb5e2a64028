import pytest
from hypothesis import given
from hypothesis import strategies as st

from fights.ledger.quotes import TurnText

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
        ("DIE STRASSE", "Die Straße"),
    ],
)
def test_spaces_case_quote_marks_and_markdown_are_forgiven(quoted, found):
    quote = TURN.find(quoted)

    assert quote.text == TURN.text[quote.start : quote.end] == found


@pytest.mark.parametrize(
    "quoted",
    ["It is easy to park", "possible to park", "It is ... park", "It is", "", "** ** ** **", "\ud800" * 9],
)
def test_other_words_and_scraps_are_not_found(quoted):
    assert TURN.find(quoted) is None


@given(st.text(), st.text())
def test_whatever_is_found_is_the_turns_own_text(before, quoted):
    turn = TurnText(f"{before} {quoted}")

    for quote in filter(None, [turn.find(quoted), *turn.sentences]):
        assert turn.text[quote.start : quote.end] == quote.text
