"""LaTeX between $…$, $$…$$, \\(…\\) or \\[…\\], as MathML."""

import re
from contextlib import suppress
from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.dollarmath import dollarmath_plugin

from streams.markdown.allowance import Allowance

MAX_FORMULA_LENGTH = 4000
# The converter expands macros, and one that doubles its argument never ends.
DEFINITION = re.compile(r"\\(def|newcommand|newenvironment)(?![a-zA-Z])")
TAGS = {
    "math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow", "mspace",
    "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover",
}  # fmt: skip
ATTRIBUTES = {
    "accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness", "lspace",
    "mathvariant", "maxsize", "minsize", "movablelimits", "notation", "rspace", "scriptlevel", "stretchy",
    "width",
}  # fmt: skip
BRACKETED = re.compile(
    rf"\\\((.{{1,{MAX_FORMULA_LENGTH}}}?)\\\)|\\\[(.{{1,{MAX_FORMULA_LENGTH}}}?)\\\]", re.DOTALL
)


def plugin(parser: MarkdownIt) -> None:
    # Without spaces or digits beside the signs, so that "$5 or $10" stays money.
    dollarmath_plugin(parser, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    parser.inline.ruler.before("escape", "bracketed_maths", _bracketed)
    parser.add_render_rule("math_inline", _rule("{}", "inline"))
    parser.add_render_rule("math_inline_double", _rule('<span class="maths">{}</span>', "block"))
    parser.add_render_rule("math_block", _rule('<div class="maths">{}</div>\n', "block"))


def _bracketed(state: StateInline, silent: bool) -> bool:
    found = BRACKETED.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("math_inline" if found[1] else "math_inline_double", "math", 0).content = (
            found[1] or found[2]
        )
    state.pos = found.end()
    return True


def _rule(wrapper: str, display: str) -> Any:
    return lambda renderer, tokens, index, options, env: wrapper.format(
        _mathml(tokens[index].content, display, env["allowance"])
    )


def _mathml(latex: str, display: str, allowance: Allowance) -> str:
    if len(latex) <= MAX_FORMULA_LENGTH and not DEFINITION.search(latex) and not allowance.is_spent:
        # The converter has no common base for its errors, and half a formula is usual here.
        with suppress(Exception):
            return _serialise(convert_to_element(latex.strip(), display=display))
    return f"<code>{escape(latex)}</code>"


def _serialise(element: Element) -> str:
    """The converter's own output leaves \\text{…} unescaped."""
    tag = element.tag if element.tag in TAGS else "mrow"
    attributes = "".join(
        f' {name}="{escape(value)}"' for name, value in element.items() if name in ATTRIBUTES
    )
    content = escape(unescape(element.text or "")) + "".join(map(_serialise, element))
    return f"<{tag}{attributes}>{content}</{tag}>"
