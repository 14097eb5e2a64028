"""Tables that keep every cell. The parser cuts a row at each bar, and drops what is past the last column."""

import re
from bisect import bisect_left
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table

from streams.markdown.allowance import Allowance
from streams.markdown.formulas import verbatim_spans

BAR = re.compile(r"(?<!\\)\|")
DIVIDER = re.compile(r"[-:|][-:| \t]+")


def plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    parser.add_render_rule("table_open", lambda *_: '<div class="table" tabindex="0"><table>\n')
    parser.add_render_rule("table_close", lambda *_: "</table></div>\n")


def _table(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    if first + 1 >= limit or not DIVIDER.fullmatch(divider := _line(state, first + 1)):
        return False
    columns, source, begin = len(re.findall("-+", divider)), state.src, len(state.tokens)
    heading, allowance = _line(state, first), state.env["allowance"]
    if inner := set(_bars(heading)) - set(_borders(heading, columns, allowance)):
        # The parser counts the heading's bars, so for a moment it is shown only the borders.
        at = state.bMarks[first] + state.tShift[first]
        masked = "".join("/" if place in inner else sign for place, sign in enumerate(heading))
        state.src = source[:at] + masked + source[at + len(masked) :]
    is_table = table(state, first, limit, silent)
    state.src = source
    cells: list[str] = []
    for token in state.tokens[begin:]:
        if token.type == "tr_open" and token.map:
            allowance.check()
            cells = _cells(_line(state, token.map[0]), columns, allowance)[::-1]
        elif token.type == "inline":
            token.content = cells.pop() if cells else ""
    return is_table


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _bars(row: str) -> list[int]:
    """Except those at the row's two ends."""
    return [bar.start() for bar in BAR.finditer(row, 1, len(row) - 1)]


def _borders(row: str, columns: int, allowance: Allowance) -> list[int]:
    """A row with too many bars has some inside code or a formula."""
    bars = _bars(row)
    if len(bars) < columns:
        return bars
    for start, end, _ in verbatim_spans(row, 0, len(row), allowance):
        del bars[bisect_left(bars, start) : bisect_left(bars, end)]
    return bars


def _cells(row: str, columns: int, allowance: Allowance) -> list[str]:
    """Any beyond the last column stay in it."""
    start = 0 if row.startswith("|") else -1
    end = len(row) - 1 if BAR.match(row, len(row) - 1) else len(row)
    cuts = [start, *_borders(row, columns, allowance)[: columns - 1], end]
    return [_unescaped(row[left + 1 : right].strip(), allowance) for left, right in pairwise(cuts)]


def _unescaped(cell: str, allowance: Allowance) -> str:
    """An escaped bar is a bar, but a pair of them in a formula is a norm."""
    if "\\|" not in cell:
        return cell
    parts, done = [], 0
    for start, end, formula in verbatim_spans(cell, 0, len(cell), allowance):
        if formula and formula.latex.count("\\|") % 2 == 0:
            parts += [cell[done:start].replace("\\|", "|"), cell[start:end]]
            done = end
    return "".join(parts) + cell[done:].replace("\\|", "|")
