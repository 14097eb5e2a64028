from itertools import pairwise

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from judging.citations import citations

pytestmark = pytest.mark.once
MARKS = ["“”", '""', "„“", "«»", "»«", "「」", "『』", "‘’", "''", '“"']
NUMBERS = [
    " [2]", "[2]", ". [2]", " [Exhibit 2]", " [2, p. 3]", " (Exhibit 2, page 3)", "【2】", " [Ex. 2]",
    " [^2]", " [Pièce 2]", "［证据2］", " [2: pp. 3–4]",
]  # fmt: skip


def read(text, blocks=()):
    return [(each.words, each.numbers) for each in citations(text, blocks)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Il dit « au plus 40 » [2].", [("au plus 40", (2,))]),
        ('文档说"最多40个"[2]，还说"很快"[1]。', [("最多40个", (2,)), ("很快", (1,))]),
        ("It says “the “fast” path fails” [1].", [("the “fast” path fails", (1,))]),
        ('It says "the "fast" path fails" [1].', [('the "fast" path fails', (1,))]),
        ("It's clear: 'the workers' queue isn't full' [3].", [("the workers' queue isn't full", (3,))]),
        ('A 5" disk holds "40 jobs" [2].', [("40 jobs", (2,))]),
        ("“Never closed, and then “40 jobs” [2].", [("40 jobs", (2,))]),
        ("“40 jobs [2]”", [("40 jobs", (2,))]),
        ("“40 jobs” [1, 2] and “a day” [3][4]", [("40 jobs", (1, 2)), ("a day", (3, 4))]),
        ("“40 jobs” [2024], “a day” (3), “or so” [p. 3]", [("40 jobs", ()), ("a day", ()), ("or so", ())]),
        ("“too dear” [Round 1], “too slow” [turn 2]", [("too dear", ()), ("too slow", ())]),
        ("“one line\nand the next” [1]", [("one line\nand the next", (1,))]),
        ("“made up, around “real” [1] words” [2]", [("made up, around “real” [1] words", (2,))]),
        ("The dogs' bowls aren't 'here' [sic].", []),
    ],
)
def test_what_is_read_as_a_quote(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize("block", ["40 jobs [2]", "“40 jobs” [2]", "40 jobs\n— Exhibit 2, page 3"])
def test_a_block_quote_needs_no_marks(block):
    assert read(f"See:\n{block}\nSo.", [(5, 5 + len(block))]) == [("40 jobs", (2,))]


def test_an_exhibit_named_in_its_sentence_is_noted():
    text = "Exhibit 1 is old. Exhibit 2 says “40 jobs”. And “a day” is in the bill [3]. Not [4]."

    assert [each.mentioned for each in citations(text)] == [(2,), (3,)]


WORDS = st.lists(
    st.sampled_from(["jobs", "40", "isn't", "l’homme", "3.5%", "队列", "(a)", "so,"]), min_size=1
)
PROSE = WORDS.map(" ".join)


@seed(19)
@given(st.lists(st.tuples(PROSE, st.sampled_from(MARKS), PROSE, st.sampled_from(NUMBERS)), max_size=5))
def test_every_cited_quote_is_read_with_its_number(parts):
    text = " ".join(f"{lead} {marks[0]}{words}{marks[1]}{number}" for lead, marks, words, number in parts)

    assert read(text) == [(words, (2,)) for _, _, words, _ in parts]


@seed(19)
@given(st.text("“”\"'«»„‘’「」[]()12 a.\n"))
def test_quotes_never_overlap_and_hold_only_the_texts_words(text):
    found = citations(text)

    assert all(each.words in text[each.start : each.end] for each in found)
    assert all(first.end <= second.start for first, second in pairwise(found))
