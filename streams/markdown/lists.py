"""Lists that show the numbers that were written, and checkboxes."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

YEAR_OR_CODE = re.compile(r"\d{4}|0\d")
MARKER = re.compile(r"(?:\d+[.)]|[-+*])[ \t]*")
WIDEST = 4  # Digits. replies.css has a class for each width.


def plugin(parser: MarkdownIt) -> None:
    parser.options["tasklists"] = True
    parser.block.ruler.at("list", _list, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.core.ruler.after("block", "list_numbers", _keep_numbers)
    parser.add_render_rule("list_item_open", _item)


def _list(state: StateBlock, line: int, limit: int, silent: bool) -> bool:
    """A year, or a number or sign with nothing after it, is an answer and begins no list."""
    start, end = state.bMarks[line] + state.tShift[line], state.eMarks[line]
    if not silent:
        goes_on = line + 1 < limit and state.sCount[line + 1] > state.sCount[line]
        if YEAR_OR_CODE.match(state.src, start) or (MARKER.fullmatch(state.src, start, end) and not goes_on):
            return False
    return list_block(state, line, limit, silent)


def _keep_numbers(state: StateCore) -> None:
    open_lists: list[tuple[Token, list[Token]]] = []
    for token in state.tokens:
        if token.type == "ordered_list_open":
            open_lists.append((token, []))
        elif token.type == "list_item_open" and token.info:
            open_lists[-1][1].append(token)
        elif token.type == "ordered_list_close":
            _number(*open_lists.pop())


def _number(opening: Token, items: list[Token]) -> None:
    numbers = [int(item.info) for item in items]
    if set(numbers) == {1}:  # Markdown's way of asking for them to be counted.
        numbers = list(range(1, len(items) + 1))
    for item, number, previous in zip(items[1:], numbers[1:], numbers, strict=False):
        if number != previous + 1:
            item.attrs["value"] = number
    if (digits := len(str(max(numbers)))) > 1:
        opening.attrJoin("class", f"digits-{min(digits, WIDEST)}")


def _item(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    html: str = renderer.renderToken(tokens, index, options, env)
    if (is_done := tokens[index].meta.get("checked")) is None:
        return html
    state = 'aria-label="Done" checked' if is_done else 'aria-label="Not done"'
    return f'{html}<input type="checkbox" disabled {state}>'
