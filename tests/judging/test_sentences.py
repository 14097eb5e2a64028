import pytest

from judging.quotes import Source
from judging.sentences import sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["St. Louis banned cars.", "Dr. J. Smith of the U.S. Senate agreed."],
        ["It took 3.5 s, e.g. Monday.", "See Fig. 2 and No. 5.", "No.", "“Why?” he asked."],
        ["Acme Inc. grew.", "It didn't.", "We ran 40.", "5 failed!"],
        ["车不应该进入。", "为什么？"],
    ],
)
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_sentence_does_not_end_at_an_abbreviation(expected, gap):
    text = gap.join(expected)

    assert [text[each.start : each.end] for each in sentences(text, 400)] == expected


@pytest.mark.parametrize("longest", range(8, 40))
def test_a_long_sentence_is_cut_where_it_still_checks(longest):
    text = "Output was -1,500.25 or > 3–5% and it can't be non-toxic."

    (quote,) = sentences(text, longest)

    assert len(quote.text) <= longest
    assert Source(text).find(quote.text)
