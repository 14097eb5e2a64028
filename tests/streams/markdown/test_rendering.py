import itertools
import re
import time
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams.markdown import formulas, mathml, rendering
from streams.markdown.streaming import HUGE_BLOCK, Blocks, LiveMarkdown

DOCUMENT = """# Title

A paragraph with **bold**, `code` and $x^2$.

1. One

2. Two, with
   more

```python
def f():

    return 1
```

| a | b |
|---|--:|
| 1 | 2 |

> Quoted
> twice

$$
\\frac{a}{b}
$$

---

- last
- list

The closing paragraph is long enough to tell.
"""
PIECES = [
    "\n", "\n\n", "\r\n", " ", "    ", "word", "```", "~~~", "- ", "1. ", "> ", "# ", "|", "---", "**", "`",
    "$", "$$", "\\(", "\\)", "\\[", "\\]", "\\text{", "}", "[", "](", ")", "![", "https://a.example",
    "javascript:x", "<script>", "</p>", '<a hx-get="/">', "&lt;", '"', "\\href{", "\\style{", "[r]: ", "😀",
]  # fmt: skip
soup = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


class Page(HTMLParser):
    """The tags, attributes and top-level blocks of some HTML."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.blocks, self.depth = set(), [], [], 0
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        if self.depth == 0:
            self.blocks.append("")
        self.blocks[-1] += f"<{tag}>"
        self.depth += tag not in ("br", "hr", "input")

    def handle_endtag(self, tag):
        self.depth -= 1

    def handle_data(self, data):
        if self.depth:
            self.blocks[-1] += data


def streamed(text, size, step=1):
    """What a browser shows after each piece, and how many characters it was sent."""
    live, blocks, sent = LiveMarkdown(), [], 0
    for tick, start in enumerate(range(0, len(text), size)):
        change = live.feed(text[start : start + size], tick * step)
        sent += len(change.html if isinstance(change, Blocks) else change.text)
        if isinstance(change, Blocks):
            assert change.keep <= len(blocks)
            blocks[change.keep :] = Page(change.html).blocks
    return live, blocks, sent


@given(soup)
def test_nothing_a_model_writes_can_do_more_than_be_read(text):
    page = Page(rendering.render(text))

    assert page.tags <= {*rendering.HTML_TAGS.split(), *mathml.TAGS}
    assert not [name for name, _ in page.attributes if re.match("on|hx-|data-|id$|style$|src$", name)]
    assert all(value.startswith(("http", "mailto:")) for name, value in page.attributes if name == "href")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<b>hi</b>", "&lt;b&gt;hi&lt;/b&gt;"),
        ("![cat](https://a.example/c.png)", 'rel="noopener noreferrer nofollow">[image: cat]</a>'),
        ("[out](/accounts/logout/)", "[out](/accounts/logout/)"),
        ("From $5 to $10, or $5-$10.", "From $5 to $10, or $5-$10."),
        ("$x^2$", "<msup><mi>x</mi><mn>2</mn></msup>"),
        ("\\(a<b\\)", "<mo>&lt;</mo>"),
        ("\\[\n\\frac{1}{2}\n\\]", "<mfrac>"),
        ("$\\text{<b>}$", "&lt;b&gt;"),
        ("$\\frac{$", "<code>\\frac{</code>"),
        ("```python\nimport os\n```", '<span class="kn">import</span>'),
        ("```<nonsense>\na < b\n```", "a &lt; b"),
        ("| a |\n|--:|\n| 1 |", '<td class="align-right">1</td>'),
        ("# Big", "<h3"),
        ("$\\text{&#xD800;}$", "<math"),
        ("<http://xn--a-rc4g>", "http://a?"),
        ("$\\def\\a#1{\\a{#1#1}}\\a{x}$", "<code>\\def"),
        ("- " * 10 + "deep\n\nThe end", "deep\n\nThe end"),
        ("```python\n" + "x = 1; " * 200 + "\n```", "</span>x = 1; x"),
        ("```c\nint x;" + " \n" * 200 + "```", "</span>int x;"),
    ],
)
def test_markdown_is_rendered(text, expected):
    assert expected in rendering.render(text)


@pytest.mark.parametrize("size", [1, 3, 7, 50])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_streamed_document_has_the_same_blocks_as_the_whole(size, line_end):
    _, blocks, _ = streamed(DOCUMENT.replace("\n", line_end), size)

    assert blocks == Page(rendering.render(DOCUMENT)).blocks


@given(soup, st.integers(1, 9), st.sampled_from([0.05, 1]))
def test_a_late_joiner_sees_what_the_others_see(text, size, step):
    live, blocks, _ = streamed(text, size, step)

    assert Page(live.so_far()[0].html).blocks == blocks


@pytest.mark.parametrize(
    "unit", ["A sentence of some words. " * 12 + "\n\n", "- an item of one list\n", "word "]
)
@pytest.mark.slow
@pytest.mark.once
def test_the_bytes_sent_grow_in_step_with_the_text(unit):
    def bytes_per_character(length):
        text = unit * (length // len(unit))
        return streamed(text, 12, step=0.05)[2] / len(text)

    assert bytes_per_character(30_000) <= 1.2 * bytes_per_character(3000)


@pytest.fixture
def slow_processor(monkeypatch):
    """Each look at the clock finds a hundredth of a second gone."""
    ticks = itertools.count(step=0.01)
    monkeypatch.setattr(time, "thread_time", lambda: next(ticks))


@pytest.mark.parametrize("unit", ["[", "\\(", "$$a\n\n", "|a|\n|-|\n"])
def test_text_that_takes_too_long_to_parse_is_shown_as_it_was_written(slow_processor, unit):
    text = "<b>" + unit * 1000

    assert Page(rendering.render(text)).blocks == [f"<p>{text}"]


@pytest.mark.parametrize("opening", ["", "|a|\n|-|\n|"])
def test_the_search_for_formulas_in_one_long_line_gives_up_in_time(slow_processor, monkeypatch, opening):
    tried = []
    monkeypatch.setattr(formulas, "_formula_at", lambda text, start, limit: tried.append(start))

    rendering.render(opening + "\\(|" * 5000)

    assert 0 < len(tried) < 1000


def test_colours_and_formulas_give_way_when_they_take_too_long(slow_processor):
    html = rendering.render("```python\n" + "x = 1\n" * 200 + "```\n\n$y^2$")

    assert '<span class="line"></span>x = 1\n' * 200 in html
    assert "<code>y^2</code>" in html


def test_a_long_link_used_many_times_does_not_multiply():
    text = "[a]: https://a.example/" + "x" * 4000 + "\n\n" + "[a] " * 500

    assert len(rendering.render(text)) < 2 * len(text)


def test_a_huge_first_piece_is_not_parsed_while_others_stream():
    assert "<em>" not in LiveMarkdown().feed("*a* " + "b" * HUGE_BLOCK, 0).html


def test_a_reply_that_is_costly_to_render_is_rendered_less_often(slow_processor):
    live = LiveMarkdown()

    changes = [live.feed("[" * 10 + "\n\n", second) for second in range(100)]

    assert 10 < sum(isinstance(change, Blocks) for change in changes) < 40


@pytest.mark.parametrize(
    "opening", ["| A | B |\n|---|---|\n| The first cell begins", "    indented code begins"]
)
def test_plain_words_are_rendered_where_typing_would_misplace_them(opening):
    live = LiveMarkdown()
    live.feed(opening, 0)

    assert "begins and goes on" in live.feed(" and goes on", 1).html


def test_plain_words_are_only_typed_and_markup_is_rendered():
    live = LiveMarkdown()
    pieces = ["A paragraph begins here", " and goes on,", " plainly.", " Then **bold**"]

    changes = [live.feed(piece, now) for now, piece in enumerate(pieces)]

    assert [isinstance(change, Blocks) for change in changes] == [True, False, False, True]


def test_only_words_that_have_a_colour_get_a_span():
    html = rendering.render("```python\ntotal = len(rows) + 1\n```")

    assert 'total = <span class="nb">len</span>(rows) + <span class="mi">1</span>' in html


def test_code_that_is_streaming_is_typed_until_its_fence_may_have_closed():
    live = LiveMarkdown()
    live.feed("```python\nfirst = [1, 2, 3, 4, 5, 6]\n", 0)

    typed = [live.feed(f"# *{n}* | [x]\n", n) for n in range(1, 4)]
    closed = live.feed("```\n\nAnd **that** is all there is.", 5)

    assert not any(isinstance(change, Blocks) for change in typed)
    assert "<strong>that</strong>" in closed.html
