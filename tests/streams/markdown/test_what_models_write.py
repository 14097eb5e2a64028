import re
import unicodedata
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streams.markdown import rendering
from streams.markdown.streaming import Blocks, LiveMarkdown
from tests.streams.markdown.test_rendering import Page, streamed

SIGNS = {
    "math": "⟦⟧", "code": "‹›", "strong": "«»", "em": "‚‘", "a": "⟨⟩", "li": "•;", "mtr": "⌊⌋", "td": "[]",
    "th": "[]", "br": "⏎", "p": " ¶", "blockquote": "“”", "h3": "§§", "h4": "§§",
}  # fmt: skip


def sketch(text):
    """The page's text without its spaces, and with a sign for each tag that matters."""
    html = re.sub(
        r"<(/?)(\w+)[^>]*>", lambda tag: SIGNS.get(tag[2], "  ")[len(tag[1])], rendering.render(text)
    )
    return re.sub(r"[\s\u2061-\u2063]", "", unescape(html)).removesuffix("¶")


FORMULAS = [
    ("$$\n\\begin{aligned}\n2x + 4 &= 10 \\\\\nx &= 3\n\\end{aligned}\n$$", "⟦⌊2x+4=10⌋⌊x=3⌋⟧"),
    ("\\begin{align}\na &= 1 \\\\[2pt]\n- b &= 2 \\tag{7}\n\\end{align}", "⟦⌊a=1⌋⌊−b=2(7)⌋⟧"),
    ("\\[\\begin{equation}\\begin{split}a&=1\\\\&=2\\end{split}\\end{equation}\\]", "⟦⌊a=1⌋⌊=2⌋⟧"),
    ("$$1 \\\\ 2$$", "⟦⌊1⌋⌊2⌋⟧"),
    ("\\[\nx^2\n- 4\n= 0\n\\]", "⟦x2−4=0⟧"),
    ("We get:\n$$\na\n+ b\n$$", "Weget:⟦a+b⟧"),
    ("We get: $$\na\n+ b\n$$ and so on.", "Weget:⟦a+b⟧andsoon."),
    ("$$\na\n=\nb\n> c\n$$", "⟦a=b>c⟧"),
    ("$$\na\n\n- b\n\n+ c\n$$", "⟦a−b+c⟧"),
    ("So \\(a\n- b\\) holds.", "So⟦a−b⟧holds."),
    ("1. First:\n   \\[\n   a\n   - b\n   \\]\n2. Next", "•First:⟦a−b⟧;•Next;"),
    ("> $$\n> a\n> - b\n> $$", "“⟦a−b⟧¶”"),
    ("$ \\frac{a}{b} $, $ x $, H$_2$O, the $n$th", "⟦ab⟧,⟦x⟧,H⟦2⟧O,the⟦n⟧th"),
    ("$50% + 1$ and $\\text{R&D of $x$}$", "⟦50%+1⟧and$\\text{R&Dof⟦x⟧}$"),
    ("\\(\\text{R&D of $x$}\\)", "⟦R&Dofx⟧"),
    ("$\\sum_{\\substack{i\\\\j}}$", "⟦∑⌊i⌋⌊j⌋⟧"),
    ("$\\ce{2H2 + O2 -> 2H2O}$", "‹\\ce{2H2+O2->2H2O}›"),
    ("$\\SI{3}{m}$", "‹\\SI{3}{m}›"),
    ("$$\\boxed{1 \\\\ 2}$$", "‹\\boxed{1\\\\2}›"),
    ("$$x % of y$$", "‹x%ofy›"),
    ("$\\newcommand{\\a}{b}\\a$", "‹\\newcommand{\\a}{b}\\a›"),
    ("\\[\nx^2\n- 4", "‹\\[x^2-4›"),
    ("Title $x$\n===", "§Title⟦x⟧§"),
]
PLAIN = [
    "Set $HOME/bin:$PATH first.",
    "Use $a/$b, $x.$y, ${A}${B}, $foo$bar and $(pwd)/$(date).",
    "It is $5 or 10$, 5$/10$, US$5 and 3 $ + 4 $ = 7 $.",
    "Cheap ($$) or fair ($$), from $$ to $$$.",
    "从$5到10$不等",
    "1984.",
    "42.",
    "1984. A good year.",
    "007. Bond",
    "-",
    "x**2 + y**2 in __init__.py under src/*/tests/*.py",
    "<b>bold</b> <brand>",
]
OTHERS = [
    ("- Joe's: $$\n- Sam's: $$", "•Joe's:$$;•Sam's:$$;"),
    ("See \\[1\\] and \\[the rest\\].", "See[1]and[therest]."),
    ("| a | b |\n|---|---|\n| $P(A|B)$ | 0.3 |", "[a][b][⟦P(A|B)⟧][0.3]"),
    ("| $|x|$ | b |\n|---|---|\n| `a || b` | `c \\| d` |", "[⟦|x|⟧][b][‹a||b›][‹c|d›]"),
    ("a | b\n--|--\n$\\|x\\|$ | $P(A\\|B)$", "[a][b][⟦‖x‖⟧][⟦P(A|B)⟧]"),
    ("| a | b |\n|---|---|\n| 1 | 2 | 3 |\n| $$ | $$ |\n| 4 |", "[a][b][1][2|3][$$][$$][4][]"),
    ("| a |\n|---|\n| slow<br>costly<BR />`<br>` |", "[a][slow⏎costly⏎‹<br>›]"),
    ("**注意：**不要删除。", "«注意：»不要删除。"),
    ("これは**「重要」**です。**(주의)**를 보세요", "これは«「重要」»です。«(주의)»를보세요"),
    ("**Note:**text, **Step**(a), **a: *b***", "«Note:»text,«Step»(a),«a:‚b‘»"),
    ("At https://example.com.", "At⟨https://example.com⟩."),
    ("(**https://a.example/_b_/c_(d)?e=1&copy=2**)", "(«⟨https://a.example/_b_/c_(d)?e=1&copy=2⟩»)"),
    (
        "见https://a.example了解，https://a.example/中国。",
        "见⟨https://a.example⟩了解，⟨https://a.example/中国⟩。",
    ),
    ("[https://a.example](https://a.example) `https://b.example`", "⟨https://a.example⟩‹https://b.example›"),
    ("[](https://a.example)", "⟨https://a.example⟩"),
    ('[1]: https://a.example "A study"', '⟨1⟩:⟨https://a.example⟩"Astudy"'),
    ("```python title=app.py\npass\n```", "pythontitle=app.pyDownloadCopy‹pass›"),
]


@pytest.mark.parametrize(("text", "shown"), FORMULAS + OTHERS)
def test_it_reads_as_it_was_meant(text, shown):
    assert sketch(text) == shown


@pytest.mark.parametrize("text", PLAIN)
def test_what_only_looks_like_markup_stays_as_written(text):
    assert Page(rendering.render(text)).blocks == [f"<p>{text}"]


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("- [x] done", '<input type="checkbox" disabled="" aria-label="Done" checked="">done'),
        ("- [ ] to do", '<input type="checkbox" disabled="" aria-label="Not done">to do'),
        ("3. c\n2. b", '<li value="2">b'),
        ("1. a\n1. b", "<li>b"),
        ("$\\overline{AB}$", '<mrow class="rule-above"><mrow><mi>A</mi><mi>B</mi></mrow></mrow>'),
        ("100. a", 'class="digits-3"'),
        ("$$a &= b$$", '<mtd class="right joins-right">'),
    ],
)
def test_the_page_has_what_its_styles_and_readers_need(text, html):
    assert html in rendering.render(text)


@pytest.mark.parametrize("text", [text for text, _ in FORMULAS + OTHERS] + PLAIN)
def test_it_streams_into_what_the_finished_page_shows(text):
    text = f"It begins so.\n\n{text}\n\nAnd that is the end of *it*"

    for size in (1, 4):
        assert streamed(text, size)[1] == Page(rendering.render(text)).blocks


def test_half_a_formula_is_never_a_list():
    live = LiveMarkdown()

    changes = [live.feed(sign, now) for now, sign in enumerate("We get:\n\\[\nx^2\n- 4 a b c d e f g h\n= 0")]

    assert not any("<li>" in change.html for change in changes if isinstance(change, Blocks))


def test_a_link_grows_with_its_address():
    live = LiveMarkdown()
    live.feed("See https://a-rather-long-name.exa", 0)

    assert 'href="https://a-rather-long-name.example"' in live.feed("mple", 1).html


MARKUP = [
    " ", " ", "\n", "\n", "\n\n", "\n    ", "\n- ", "\n- [x] ", "\n> ", "\n# ", "\n===\n", "\n---\n",
    "\n```", "\n~~~", "`", "*", "**", "_", "~~", "|", " | ", "\\|", "\n|-|\n", "\n|-|-|\n|", "$",
    "\\(", "\\)", "\\[", "\\]", "\\\\", "\\", "{", "}", "^", "%", "&", "\\text{", "\\frac{", "\\ce{",
    "\\begin{aligned}", "\\end{aligned}", "[", "]", "![", "](https://a.example)", "\n[r]: https://a.example/",
    "[r]", "https://", '"', "<", ">", "<br>", "<!--", "-->", "<div>", "注意：", ". ", ") ", "$$", "\n$$\n",
]  # fmt: skip
WRAPPERS = [
    "$@$", "$$@$$", "\n\\[\n@\n\\]\n", "\\(\\text{@}\\)", "$\\begin{cases}@\\end{cases}$", "**@**", "`@`",
    "[@](https://a.example)", "![@](https://a.example)", "\n```@\n```\n", "\n\n|@|\n|-|\n",
    "\n\n|a|\n|-|\n|@|\n", '\n\n[s]: https://a.example "@"\n', "\n\n@.\n", "\n1. a\n@. b\n",
]  # fmt: skip
markdown = st.recursive(
    st.just("@") | st.sampled_from(MARKUP).map("@".__add__) | st.sampled_from(MARKUP),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=6).map("".join)
        | st.builds(lambda outer, text: outer.replace("@", text), st.sampled_from(WRAPPERS), inner)
    ),
    max_leaves=20,
)


def words_on(html):
    """With the numbers that a browser gives to the items of lists."""
    numbers, counters = [], []
    for tag, attributes in re.findall(r"<(/?[ou]l|li)\b([^>]*)>", html):
        given = re.search(r'(?:start|value)="(\d+)"', attributes)
        if tag == "li":
            numbers.append(int(given[1]) if given else counters[-1])
            counters[-1] = numbers[-1] + 1
        elif tag.startswith("/"):
            counters.pop()
        else:
            counters.append(int(given[1]) if given else 1)
    return unicodedata.normalize("NFKC", unescape(re.sub("<[^>]*>|\n", "", html))) + str(numbers)


@settings(max_examples=3 * settings.default.max_examples)
@given(markdown, st.randoms(use_true_random=True))
def test_every_word_and_number_is_on_the_page(template, random):
    words = []

    def another(_):
        count = len(words)
        words.append(random.choice([f"{711 + count}", f"q{chr(97 + count % 26)}{chr(97 + count // 26)}z"]))
        return words[-1]

    text = re.sub("@", another, template)
    live = streamed(text, random.randint(1, 9))[0]
    blocks, typed = live.so_far()

    for shown in (words_on(rendering.render(text)), words_on(blocks.html + typed.text)):
        assert [word for word in words if word not in shown] == [], text
