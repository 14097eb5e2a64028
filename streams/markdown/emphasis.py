"""Which stars and underscores are emphasis, where models mean something else than CommonMark does."""

import re
from unicodedata import east_asian_width

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis

# As emphasis, the stars in 2*3*4 would vanish and leave 234. So would those of a path, and Python's names.
LITERAL = re.compile(
    r"(?<=[A-Za-z\d])\*(?=[A-Za-z\d(])|(?<=\))\*(?=[\d(])|(?<=\d)\*\*(?=\d)|(?<=/)\*\*?(?=/|\.\w)"
    r"|__(?:init|main|name|[a-z]{1,30}(?=__(?:\(|\.\w)))__"
)
POWER = re.compile(r"(?<=[A-Za-z\d)\]])\*\*-?[\d(]")


def plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.at("emphasis", _emphasis)


def _emphasis(state: StateInline, silent: bool) -> bool:
    start = state.pos
    if literal := LITERAL.match(state.src, start, state.posMax):
        state.pending += "" if silent else literal[0]
        state.pos = literal.end()
        return True
    if not emphasis.tokenize(state, silent):
        return False
    if state.src[start] == "*":
        before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
        # CommonMark wants a space outside **「重要」**, which these languages do not write.
        is_unspaced = _is_east_asian(before) or _is_east_asian(after)
        is_between_words = not before.isspace() and not after.isspace()
        ends_label = before == ":" and state.pos - start > 1
        is_power = POWER.match(state.src, start)
        for star in state.delimiters[start - state.pos :]:
            star.open = (star.open or (is_unspaced and is_between_words)) and not is_power
            star.close = star.close or (is_unspaced and is_between_words) or ends_label
    return True


def _is_east_asian(character: str) -> bool:
    return east_asian_width(character) in "WFH"
