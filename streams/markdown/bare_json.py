"""JSON without a fence is code too. As prose it would lose its indents, backslashes and underscores."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

STRING = r'"[^"\n]{0,200}"'
# An object's first key, or a list's first object or two strings. A link or a citation begins otherwise.
OPENING = re.compile(rf'(?:\[\s{{0,40}})?\{{\s{{0,40}}{STRING} ?:|\[\s{{0,40}}{STRING},\s{{0,40}}"')


def plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.after("fence", "bare_json", _block, {"alt": ["paragraph"]})


def _block(state: StateBlock, start: int, limit: int, silent: bool) -> bool:
    if state.level or not OPENING.match(state.src, state.bMarks[start] + state.tShift[start]):
        return False
    if silent:
        return True
    end = start + 1
    for line in range(end, limit):
        if state.isEmpty(line):
            continue
        may_begin_with = ' \t}]{["' if line == end else " \t}]"
        if state.src[state.bMarks[line]] not in may_begin_with:
            break
        end = line + 1
    token = state.push("code_block", "code", 0)
    token.content, token.map = state.getLines(start, end, 0, False) + "\n", [start, end]
    state.line = end
    return True
