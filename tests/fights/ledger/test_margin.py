import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fights.ledger.margin import Mark, marked
from fights.ledger.turn_text import TurnText
from streams.markdown.rendering import render

pytestmark = pytest.mark.once


def with_marks(markdown, *quoted):
    marks = [Mark(TurnText(markdown).find(each), "<mark>", "<note>") for each in quoted]
    return marked(render(markdown), marks)


@pytest.mark.parametrize(
    ("markdown", "quoted", "expected"),
    [
        ("One thing. Cars must go. More.", "Cars must go", "thing. <mark>Cars must go.</mark><note> More."),
        ("Cars **must go** now", "Cars must go", "<strong><mark>must go</mark></strong><note> now"),
        ("If a < b & <i>c</i> then", "a < b & <i>c", "<mark>a &lt; b &amp; &lt;i&gt;c</mark><note>"),
        ("[Cars must go](https://a.example 'x>y')", "Cars must go", "<mark>Cars must go</mark></a><note>"),
        ("```\nCopy\n```\n\n- Cars must go", "Cars must go", "<li><mark>Cars must go</mark><note></li>"),
        ("车不应该进入市中心。好。", "不应该进入", "车<mark>不应该进入</mark><note>市"),
    ],
)
def test_the_note_follows_the_marked_words(markdown, quoted, expected):
    assert expected in with_marks(markdown, quoted)


@given(st.text("ab *`<&\n-|$#", max_size=60))
def test_marks_change_no_word_and_lose_no_note(text):
    markdown = f"{text} Cars must go. {text}"
    marks = [Mark(each, "<mark>", "<note>") for each in TurnText(markdown).sentences]

    html = marked(render(markdown), marks)

    assert html.count("<note>") == len(marks)
    assert re.sub("</?mark>|<note>", "", html) == marked(render(markdown), [])
