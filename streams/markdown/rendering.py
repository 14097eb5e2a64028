"""A model's Markdown as HTML that can do nothing but be read."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache, lru_cache
from html import escape
from typing import Any

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from pygments import format as format_code
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import STANDARD_TYPES, Text
from pygments.util import ClassNotFound

from streams.markdown import bare_json, emphasis, formulas, links, lists, mathml, tables
from streams.markdown.allowance import Allowance, TooCostly
from streams.markdown.code import file_name

logger = logging.getLogger(__name__)

VERSION = 2  # Raise it when the same text gives other HTML. Saved replies are then rendered again.
ALLOWANCE_SECONDS = 3  # For parsing a text, and as much again for its colours and formulas.
MAX_NESTING = 20
MAX_HIGHLIGHTED_CHARACTERS = 50_000
MAX_NUMBERED_LINES = 10_000
LINE_START = re.compile(r"^(?!\Z)", re.MULTILINE)
# One match of a lexer's pattern cannot be interrupted, and long lines and long blanks are what make it slow.
SLOW_TO_HIGHLIGHT = re.compile(r"^.{1001}|\s{200}", re.MULTILINE)
COLOURED_CLASSES = re.compile("[cksm].*|ow|g[di]|n[tdafcb]|fm")  # As in replies.css.
LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
BREAK = re.compile(r"<br ?/?>|</br>", re.IGNORECASE)
HTML_TAGS = """
    a b blockquote br button code div em h3 h4 h5 h6 hr i input li ol p pre s span strong table tbody td th
    thead tr u ul
"""

# Code by its language and text. What is coloured while a reply streams is not coloured again at its end.
Coloured = dict[tuple[str, str], str | None]

_formatter = HtmlFormatter(nowrap=True)
# The second line of defence: the parser already escapes all raw HTML.
_cleaner = nh3.Cleaner(
    tags={*HTML_TAGS.split(), *mathml.TAGS},
    attributes={
        "*": {"class", "dir"},
        "a": {"href", "title"},
        "button": {"type", "value"},
        "div": {"tabindex"},
        "input": {"aria-label", "checked", "disabled"},
        "li": {"value"},
        "ol": {"start"},
        "pre": {"tabindex"},
        **dict.fromkeys(mathml.TAGS, mathml.ATTRIBUTES),
    },
    tag_attribute_values={"input": {"type": {"checkbox"}}},
    url_schemes={"http", "https", "mailto"},
    link_rel="noopener noreferrer nofollow",
)


def render(text: str, coloured: Coloured | None = None) -> SafeString:
    return render_tokens(parse(text), coloured=coloured) if text else SafeString()


def parse(
    text: str, seconds: float = ALLOWANCE_SECONDS, *, is_link: Callable[[str], bool] | None = None
) -> list[Token]:
    """Never fails: text that is too much for the parser keeps its words and loses its formatting.

    `is_link` allows addresses other than the web's, which the caller must then rewrite.
    """
    parser = copy(_parser)
    parser.is_link = is_link
    try:
        return parser.parse(text, {"allowance": Allowance(seconds)})
    except TooCostly:
        pass
    except Exception:
        logger.exception("Some Markdown could not be parsed")
    return unformatted(text)


def unformatted(text: str) -> list[Token]:
    return [
        Token("paragraph_open", "p", 1, attrs={"class": "unformatted", "dir": "auto"}, map=[0, 1]),
        Token("inline", "", 0, level=1, children=[Token("text", "", 0, content=text)]),
        Token("paragraph_close", "p", -1),
    ]


def plain(source: str) -> str:
    """The words without the Markdown, a line for each paragraph. It is text, not HTML."""
    lines = []
    for block in parse(source):
        if block.children is None:
            lines.append(block.content)
        else:
            lines.append("".join("\n" if "break" in part.type else part.content for part in block.children))
    return "\n".join(line.strip() for line in "\n".join(lines).splitlines() if line.strip())


def render_tokens(
    tokens: Sequence[Token],
    *,
    highlighted: bool = True,
    seconds: float = ALLOWANCE_SECONDS,
    coloured: Coloured | None = None,
) -> SafeString:
    """Each top-level block becomes exactly one element, which `streaming` relies on."""
    env = {
        "highlighted": highlighted,
        "allowance": Allowance(seconds),
        "coloured": {} if coloured is None else coloured,
    }
    html = _parser.renderer.render(tokens, _parser.options, env)
    # A Punycode host can spell half a surrogate pair, which has no UTF-8.
    return mark_safe(_cleaner.clean(html.encode(errors="replace").decode()))


def _limit_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    state.env["allowance"].check()
    if not silent and state.level + 2 >= MAX_NESTING:  # One more list, and the parser would drop the rest.
        raise TooCostly
    return False


def _limit_inline(state: StateInline, silent: bool) -> bool:
    state.env["allowance"].check()
    return False


def _break(state: StateInline, silent: bool) -> bool:
    """The one HTML tag that is obeyed: a table's cell has no other way to break a line."""
    tag = BREAK.match(state.src, state.pos, state.posMax)
    if tag:
        if not silent:
            state.push("hardbreak", "br", 0)
        state.pos = tag.end()
    return bool(tag)


def _adjust_blocks(state: StateCore) -> None:
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"  # The page has its own first two levels.
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).replace("text-align:", "align-")
        if token.level == 0 and token.nesting == 1:
            token.attrs["dir"] = "auto"


def _formula(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    formula: formulas.Formula = tokens[index].meta["formula"]
    is_wanted = formula.is_closed and not env["allowance"].is_spent
    html = mathml.convert(formula.latex, is_display=formula.is_display) if is_wanted else None
    html = html or mathml.source(formula.latex)
    return f'<span class="maths">{html}</span>' if formula.is_display else html


def _line_end(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """A displayed formula has a line of its own already, and so has what follows a <br>."""
    beside = [
        token.meta["formula"] for token in tokens[max(0, index - 1) : index + 2] if token.type == "formula"
    ]
    is_broken = tokens[index - 1].type == "hardbreak" or any(formula.is_display for formula in beside)
    return "\n" if is_broken else "<br>\n"


def _code(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    code, label = tokens[index].content, tokens[index].info.strip()
    language = (label.split() or [""])[0][:30]
    body = (env["highlighted"] and _coloured(code, language, env)) or escape(code)
    if env["highlighted"] and code.count("\n") <= MAX_NUMBERED_LINES:
        # CSS draws the number, so it is not copied.
        body = LINE_START.sub('<span class="line"></span>', body)
    name = file_name(label, code, tokens[index - 2].content if index > 1 else "")
    return (
        f'<div class="code"><div class="code-bar"><span>{escape(label)}</span>'
        f'<button type="button" class="save-code" value="{escape(name)}">Download</button>'
        f'<button type="button" class="copy-code">Copy</button></div>'
        f'<pre tabindex="0"><code>{body}</code></pre></div>\n'
    )


def _coloured(code: str, language: str, env: dict[str, Any]) -> str | None:
    known: Coloured = env["coloured"]
    known[language, code] = known.get((language, code)) or _highlight(code, language, env["allowance"])
    return known[language, code]


def _highlight(code: str, language: str, allowance: Allowance) -> str | None:
    if len(code) > MAX_HIGHLIGHTED_CHARACTERS or SLOW_TO_HIGHLIGHT.search(code):
        return None

    def pieces(lexer: Lexer) -> Iterator[Any]:
        for kind, text in lexer.get_tokens(code):
            allowance.check()
            yield kind if _has_colour(kind) else Text, text

    try:
        allowance.check()
        lexer = _lexer(language.lower())
        return format_code(pieces(lexer), _formatter) if lexer else None
    except Exception:  # TooCostly, or a fault in one of some 600 lexers.
        return None


@cache
def _has_colour(kind: Any) -> bool:
    """Most words have none, and a span around each would make a page of code several times larger."""
    name = STANDARD_TYPES.get(kind)
    return _has_colour(kind.parent) if name is None else bool(COLOURED_CLASSES.fullmatch(name))


@lru_cache(maxsize=256)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False) if language else None
    except ClassNotFound:
        return None


class _Parser(MarkdownIt):
    is_link: Callable[[str], bool] | None = None

    def validateLink(self, url: str) -> bool:
        return bool(LINK.match(url) or (self.is_link and self.is_link(url)))


_parser = _Parser("js-default", {"breaks": True, "maxNesting": MAX_NESTING})
for _syntax in (bare_json, emphasis, formulas, links, lists, tables):
    _parser.use(_syntax.plugin)
# As an `alt`, the rule is also asked at every line inside those blocks.
_parser.block.ruler.before("table", "limit", _limit_block, {"alt": ["paragraph", "reference", "blockquote"]})
_parser.inline.ruler.before("text", "limit", _limit_inline)
_parser.inline.ruler.before("autolink", "break", _break)
_parser.core.ruler.push("adjust_blocks", _adjust_blocks)
_parser.add_render_rule("fence", _code)
_parser.add_render_rule("code_block", _code)
_parser.add_render_rule("formula", _formula)
_parser.add_render_rule("softbreak", _line_end)
