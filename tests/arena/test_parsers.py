"""Whatever a model writes, the parsers lose none of it and never fail."""

import re
from html import unescape

from hypothesis import given
from hypothesis import strategies as st

from arena.comparisons import analysis
from arena.comparisons.forms import StopField
from arena.differences import sections, texts
from arena.previews.finding import MAX_PREVIEWS, may_have_preview, previews_in
from tests.arena.differences.test_marking import fenced, rows_of


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=25).map("".join)


SPACING = ["\n", "\n\n", "\r\n", "\r", " ", "    ", "\t", "> ", "- "]
FENCES = ["```", "~~~", "\n```\n", "\n```rust\n", "\n```python\n", "\n```css\n", "\n```js\n"]
ANSWERS = made_of(*SPACING, *FENCES, "x = 1;", "def f():", "Some words.", "<b>&amp;", "$$", "| a |")
PAGES = made_of(
    *SPACING,
    *FENCES,
    *["\n```html\n", "\n```svg\n", "\n```mermaid\n", "\n```xml\n", "<!DOCTYPE html>", "<html>", "</html>"],
    *["<svg>", "</svg>", "<?xml?>", "<!-- -->", "</script>", "</STYLE>", '<img src="//a.example">'],
)
MERGES = made_of(
    *SPACING,
    *[f"\n## {analysis.HEADING}\n", "\n---", "\n- Agreed: ", "\n**Only one**", "Disagree:", "“", "”", "Tea"],
    *["\n  - Response 1: ", "\n  - Response 20: ", "Response "],
)
WORDS = st.text("abc 水'", min_size=1, max_size=12).map(str.strip).filter(bool)


@given(ANSWERS, ANSWERS)
def test_a_diff_of_two_answers_shows_all_their_code_and_prose_as_text(one, other):
    left, right = texts.of_answer(one), texts.of_answer(other)
    rows = [row for section in sections.between_answers(left, right) for row in rows_of(section)]

    for side, text in enumerate([left, right]):
        shown = "".join(re.sub("</?(del|ins)>", "", row.cells[side][1]) for row in rows)
        written = text.prose + "".join(block.text for block in text.blocks)
        assert "<" not in shown
        assert sorted("".join(unescape(shown).split())) == sorted("".join(written.split()))


@given(ANSWERS, st.sampled_from(["main.rs", "notes.md", "plain"]))
def test_a_text_does_not_differ_from_itself(written, name):
    answer = texts.of_answer(written)
    found = sections.between_answers(answer, answer)
    for source in [texts.of_prompt(written), texts.of_file(name, written)]:
        found += sections.with_source(source, source)

    assert all(section.is_same for section in found)


@given(PAGES)
def test_an_answer_that_has_a_preview_is_offered_one(answer):
    previews = previews_in(answer)

    assert len(previews) <= MAX_PREVIEWS
    assert may_have_preview(answer) or not previews


@given(made_of("</script>", "</SCRIPT ", "</style>", "</", "<", "a"))
def test_a_block_of_css_or_javascript_cannot_close_its_own_element(code):
    [page] = previews_in("\n".join([fenced("<p>", "html"), fenced(f"a{code}", "css")]))[:1]
    [scripted] = previews_in("\n".join([fenced("<p>", "html"), fenced(f"a{code}", "js")]))[:1]

    assert (page.markup.lower().count("</style"), scripted.markup.lower().count("</script")) == (1, 1)


@given(MERGES)
def test_a_merge_is_split_without_loss_and_its_quotes_are_its_own_words(text):
    answer, below = analysis.split(text)

    assert (text.startswith(answer), text.endswith(below), bool(answer)) == (True, True, bool(text))
    assert re.fullmatch(r"[\s*-]*", text[len(answer) : len(text) - len(below)])
    assert all(words in below for point in analysis.points_in(below) for _, words in point.quotes)


QUOTES = st.lists(st.tuples(st.integers(1, 4), WORDS), min_size=1, max_size=3)
LABELS = dict(zip(analysis.KINDS, ["Agreed", "Contradicted", "Only one"], strict=True))


@given(st.lists(st.builds(analysis.Point, st.sampled_from(analysis.KINDS), WORDS, QUOTES), max_size=5))
def test_an_analysis_in_the_form_that_was_asked_for_is_read_exactly(points):
    lines = [f"Tea.\n\n## {analysis.HEADING}\n"]
    for point in points:
        lines.append(f"- {LABELS[point.kind]}: {point.text}")
        lines += [f"  - Response {number}: “{words}”" for number, words in point.quotes]

    answer, below = analysis.split("\n".join(lines))

    assert (answer, analysis.points_in(below)) == ("Tea.", points)


@given(st.lists(made_of("\\", "n", "\n", "\r", "\t", " ").filter(bool), max_size=4))
def test_stop_sequences_come_back_from_their_field_unchanged(sequences):
    field = StopField()

    assert field.to_python(field.prepare_value(sequences)) == sequences
