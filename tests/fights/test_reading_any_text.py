"""What holds for any text that a person or a model gives the parsers of a fight."""

import json
import re
from html import unescape
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fights.display.exhibit_page import sheets_of
from fights.exhibits import pasted
from fights.exhibits.finding import ExhibitText, unmarked
from fights.exhibits.quoting import citations_in, is_a_figure_of_speech, is_put_to_another
from fights.ledger.placing import placed_in
from fights.memos.verdict_words import gives_a_verdict
from fights.record.stances import POSITION_CHARACTERS, stated_position
from fights.verdicts.judge import read_opinion
from files.documents import Part
from judging.quotes import Quote
from streams.markdown.rendering import plain

pytestmark = pytest.mark.once

PIECES = [*"“”\"'*_`|>#$\\[]()<&?.…-7车ß", " ", "\n", "\n\n", "\r", "**", "> ", "# ", "| --- ", "[1]", "<br>"]
WORDS = ["tea ", "You say ", "Red wins", "If ", "40 jobs ", "Position: ", "Speaker A", "<b>", "Page 1"]
texts = st.lists(st.sampled_from(PIECES + WORDS) | st.text(max_size=3), max_size=30).map("".join)
SENTENCE = "No job was lost"


def exhibit(pages, kind="Markdown"):
    content = SimpleNamespace(kind=kind, unit="page", parts=lambda: [Part("", each) for each in pages])
    return ExhibitText(SimpleNamespace(number=1, file=SimpleNamespace(content=content)))


@given(texts)
def test_splitting_off_a_question_loses_no_word(topic):
    question, document = pasted.split(topic)

    assert sorted(f"{question} {document}".split()) == sorted(topic.split())


@given(texts)
def test_taking_markdown_out_moves_nothing(text):
    assert len(unmarked(text)) == len(text)


@given(texts, texts)
def test_quotations_are_in_order_and_in_the_speakers_words(markdown, name):
    text, end = plain(markdown), 0

    for each in citations_in(markdown, text):
        assert end <= each.start < each.end <= len(text)
        assert each.words in text[each.start : each.end]
        assert not (each.numbers and is_a_figure_of_speech(each, [name]))
        assert is_put_to_another(each, [name]) >= is_put_to_another(each, [])
        end = each.end


@given(st.lists(texts, min_size=1, max_size=3), texts)
def test_a_place_is_inside_its_exhibit(pages, quoted):
    text = exhibit([*pages, quoted])

    if place := text.find(quoted):
        assert 0 <= place.start < place.end <= len(text.text)
        assert re.fullmatch(r"page \d|pages \d–\d", place.page)


@given(texts, texts)
def test_an_exhibits_page_has_all_its_text_and_marks_the_quote(before, after):
    text = exhibit([f"{before}\n\n{SENTENCE}\n\n{after}"])
    start = len(before) + 2

    [[stretch]] = sheets_of(text, (start, start + len(SENTENCE)))

    assert (stretch.before + stretch.quoted + stretch.after, stretch.quoted) == (text.text, SENTENCE)
    if html := stretch.formatted:
        assert html.count('id="quote"') == 1
        assert unescape("".join(re.findall("<mark[^>]*>(.*?)</mark>", html, re.DOTALL))).startswith(SENTENCE)


@given(texts, texts, st.integers(0, 200))
def test_a_stored_quote_is_placed_on_words_of_the_turn(text, stored, start):
    quote = placed_in(text, Quote(start, stored))

    assert text[quote.start : quote.end] == quote.text


@given(texts)
def test_a_stated_position_is_one_short_line(opening):
    position = stated_position(opening)

    assert len(position.splitlines()) <= 1
    assert len(position) <= POSITION_CHARACTERS


@given(texts, texts)
def test_a_point_that_only_repeats_the_question_is_no_verdict(text, name):
    assert not gives_a_verdict(text, [name], text)
    assert gives_a_verdict(f"{text}. We recommend tea.", [name], "Which drink?")


@given(st.lists(st.tuples(texts, st.integers(-1, 11) | st.floats() | texts), min_size=2, max_size=2))
def test_a_judges_card_is_refused_or_has_scores_in_range(marks):
    card = {
        f"speaker_{label}": {"reason": reason, "score": score}
        for label, (reason, score) in zip("ab", marks, strict=True)
    }

    opinion = read_opinion(json.dumps(card), ["Red", "Blue"])

    assert opinion is None or all(0 <= score <= 10 for score in opinion.scores)
