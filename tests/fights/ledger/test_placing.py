import pytest

from fights.ledger.placing import placed_in
from judging.quotes import Quote
from streams.markdown.rendering import plain


@pytest.mark.parametrize(
    ("markdown", "start", "stored", "marked"),
    [
        ("Set $HOME/bin:$PATH first. Go on.", 0, "Set HOME/bin:PATH first.", "Set $HOME/bin:$PATH first."),
        ("**注意：**不要删除。好的。", 0, "**注意：**不要删除。", "注意：不要删除。"),
        ("- [x] done today\n- Cars must go", 15, "Cars must go", "Cars must go"),
        ("- [x] done today", 0, "[x] done today", "done today"),
        ("It is “slow<br>costly”, I say.", 6, "“slow<br>costly”", "“slow\ncostly”"),
        ("|a|b|\n|-|-|\n|$P(A|B)$|0.3|\n\nSo it is.", 4, "$P(A\nB)$\nSo it is.", "P(A|B)\n0.3\nSo it is."),
        ("Nothing of the kind.", 3, "Cars must go", ""),
    ],
)
def test_a_quote_stored_by_an_earlier_release_marks_its_own_words(markdown, start, stored, marked):
    text = plain(markdown)

    quote = placed_in(text, Quote(start, stored))

    assert text[quote.start : quote.end] == marked


def test_of_two_equal_passages_the_nearer_is_marked():
    assert placed_in("Cars must go. I say again: Cars must go.", Quote(31, "Cars must go")).start == 27
