"""Links, bare addresses and images. Nothing is loaded, and no address is lost."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from streams.markdown.allowance import TooCostly
from streams.markdown.formulas import push_paragraph

SPARE_CHARACTERS = 100_000
SCHEME = re.compile(r"(?<![A-Za-z\d])https?\Z", re.IGNORECASE)
# Chinese, Japanese and Korean put no space after an address, so their words belong only after a separator.
ADDRESS = re.compile(
    r"://[A-Za-z\d](?:(?!\*\*|~~)[-A-Za-z\d._~:/?#@!$&'*+,;=%]|\([^\s()<>]{0,200}\)|(?<=[/=#_])\w+"
    r"|(?![\u2e80-\uffff])\w){0,2000}"
)
SENTENCE_MARKS = ".,:;!?'*_~"


def plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.at("reference", _shown_reference)
    parser.inline.ruler.at("linkify", _bare_address)
    parser.core.ruler.push("limit_links", _limit)
    parser.add_render_rule("link_close", _link_end)
    parser.add_render_rule("image", _image_as_link)


def _shown_reference(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """Models list their sources as `[1]: https://…`, which Markdown would hide."""
    is_reference = reference(state, first, limit, silent)
    if is_reference and not silent:
        push_paragraph(state, first, state.line)
    return is_reference


def _bare_address(state: StateInline, silent: bool) -> bool:
    rest = None if silent or state.linkLevel else ADDRESS.match(state.src, state.pos, state.posMax)
    scheme = rest and SCHEME.search(state.pending[-6:])
    if not rest or not scheme:
        return False
    address = scheme[0] + rest[0].rstrip(SENTENCE_MARKS)
    state.pending = state.pending.removesuffix(scheme[0])
    state.push("link_open", "a", 1).attrs = {"href": state.md.normalizeLink(address), "class": "address"}
    state.push("text", "", 0).content = address
    state.push("link_close", "a", -1)
    state.pos += len(address) - len(scheme[0])
    return True


def _limit(state: StateCore) -> None:
    """Every use of a reference repeats its address and title, so a small text could fill the memory."""
    parts = (part for token in state.tokens for part in token.children or ())
    size = sum(len(str(value)) for part in parts for value in part.attrs.values())
    if size > 10 * len(state.src) + SPARE_CHARACTERS:
        raise TooCostly


def _link_end(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """A link with no words would not be seen."""
    last = tokens[index - 1]
    return (escape(str(last.attrs["href"])) if last.type == "link_open" else "") + "</a>"


def _image_as_link(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Loading an image would tell its host what the model had read."""
    image = tokens[index]
    words = ", ".join(filter(None, [image.content, str(image.attrs.get("title", ""))]))
    return f'<a href="{escape(str(image.attrs["src"]))}">[image: {escape(words)}]</a>'
