"""Where a formula begins and ends: $…$, $$…$$, \\(…\\), \\[…\\] or a bare environment."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from streams.markdown.allowance import Allowance

MAX_LENGTH = 4000
ENVIRONMENT = r"(?:equation|align(?:ed)?|gather(?:ed)?|multline|eqnarray|cases|array|[pbBvV]?matrix)\*?"
OPENER = re.compile(rf"(?<!\$)\$\$?(?!\$)|\\[(\[]|\\begin\{{{ENVIRONMENT}\}}")
CLOSERS = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}
CODE_OR_SIGN = re.compile(rf"(?P<code>(?<!`)(`+)(?!`)[^\n]{{1,{MAX_LENGTH}}}?(?<!`)\2(?!`))|\\.|\$+")

BLANK_LINE = re.compile(r"\n[ \t>]*(?=\n)")
LINE_START = re.compile(r"(?:^|\n)[ \t>]*(?:[-*+] +|\d+[.)] +)?\Z")
LINE_END = re.compile(r"[ \t]*(?:\n|\Z)")
UNDERLINE = re.compile(r"(?:=+|-+)[ \t]*")

TEX = re.compile(r"[\\=^_]")
COMMAND = re.compile(r"\\[A-Za-z]")
COMMAND_OR_GROUP = re.compile(r"\\[A-Za-z]+|\{[^{}]*\}")
WORDS = re.compile(r"[^\W\d]{2} +[^\W\d]{2}|\d +[a-z]{2,} |[\u3000-\ud7af]|\*\*|^[),;]")
LONG_WORD = re.compile(r"[^\W\d]{4}")
SENTENCE = re.compile(r"[^\W\d]{2} [^\W\d]{2,20} [^\W\d]{2}")
VARIABLE = re.compile(r"(?!(?:th|st|nd|rd|s)\b)[A-Za-z_{(]")  # As in $PATH, but not in $n$th.


@dataclass(frozen=True)
class Formula:
    latex: str
    end: int
    is_display: bool
    is_closed: bool = True


def plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.before("lheading", "formula_paragraph", _paragraph)
    parser.inline.ruler.before("escape", "formula", _inline)


def verbatim_spans(
    text: str, start: int, end: int, allowance: Allowance | None = None
) -> Iterator[tuple[int, int, Formula | None]]:
    """The code spans and formulas that begin in this part of the text."""
    while sign := CODE_OR_SIGN.search(text, start, end):
        if allowance:
            allowance.check()
        formula = _formula_at(text, sign.start(), len(text))
        start = formula.end if formula else sign.end()
        if formula or sign["code"]:
            yield sign.start(), start, formula


def may_yet_close(paragraph: str) -> bool:
    """Whether text that is still to come could make a formula of this paragraph's end and what follows."""
    tail = paragraph[-MAX_LENGTH:]
    closed = [(start, end) for start, end, found in verbatim_spans(tail, 0, len(tail)) if _is_whole(found)]
    return any(opener[0] != "$" for opener in OPENER.finditer(tail, closed[-1][1] if closed else 0))


def _is_whole(found: Formula | None) -> bool:
    return found is None or found.is_closed


def _formula_at(text: str, start: int, limit: int) -> Formula | None:
    found = OPENER.match(text, start, limit)
    if not found:
        return None
    opener, inside = found[0], found.end()
    closer = CLOSERS.get(opener) or opener.replace("begin", "end")
    before = text[max(0, start - 40) : start]
    opens_line = bool(LINE_START.search(before))
    ahead = text[inside : min(limit, inside + MAX_LENGTH)]
    closing = re.search(rf"(?<!\\)(?:\\\\)*({re.escape(closer)})", ahead) if closer in ahead else None
    if closing:
        latex, end = ahead[: closing.start(1)], inside + closing.end()
        is_alone = opens_line and bool(LINE_END.match(text, end, limit))
        if _is_formula(opener, latex, before, text[end : min(limit, end + 4)], is_alone):
            return Formula(latex if opener in CLOSERS else text[start:end], end, opener not in ("$", "\\("))
    if opens_line and opener not in ("$", "\\("):
        latex = BLANK_LINE.split(ahead, maxsplit=1)[0].rstrip()
        if (
            latex
            and closer not in latex
            and (LINE_END.match(ahead) or TEX.search(latex))
            and not _is_prose(latex)
        ):
            return Formula(opener + latex, inside + len(latex), is_display=True, is_closed=False)
    return None


def _is_formula(opener: str, latex: str, before: str, after: str, is_alone: bool) -> bool:
    if not latex.strip() or "`" in latex:
        return False
    if BLANK_LINE.search(latex):
        return is_alone and opener != "$" and not _is_prose(latex)
    if opener == "$":
        return _is_between_dollars(latex, before, after)
    if opener == "$$" and after.startswith("$"):
        return False
    if is_alone or TEX.search(latex):
        return True
    if opener == "\\[" and latex.isdigit():  # A citation, with its brackets escaped.
        return False
    return not WORDS.search(latex) and (opener == "\\(" or not LONG_WORD.search(latex))


def _is_between_dollars(latex: str, before: str, after: str) -> bool:
    """Tells a formula from two prices, and from two variables of a shell."""
    has_command = bool(COMMAND.search(latex))
    if "\n" in latex and not (has_command and not _is_prose(latex)):
        return False
    if latex[0].isspace() or latex[-1].isspace():
        is_padded = latex[0].isspace() and latex[-1].isspace() and not before.rstrip()[-1:].isdigit()
        is_maths = TEX.search(latex) or re.fullmatch(r" [A-Za-z](?:[ (][-+<>(), \w]*)? ", latex)
        return bool(is_padded and is_maths and not LONG_WORD.search(COMMAND_OR_GROUP.sub("", latex)))
    if latex[0] in "^_\\" and latex[-1] not in "/:;,.=":  # As in H$_2$O and 3$\times$4.
        return True
    if before[-1:].isdigit() or after[:1].isdigit() or (latex[-1] in "/:" and not has_command):
        return False
    if VARIABLE.match(after) and (latex[-1] in "/:;,.=+-\"'(_" or not (has_command or "^" in latex)):
        return False
    return bool(TEX.search(latex) or not WORDS.search(latex))


def _is_prose(latex: str) -> bool:
    return "`" in latex or bool(SENTENCE.search(COMMAND_OR_GROUP.sub("", latex)))


def _inline(state: StateInline, silent: bool) -> bool:
    formula = _formula_at(state.src, state.pos, state.posMax) if state.src[state.pos] in "$\\" else None
    if not formula:
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.meta = formula.latex, {"formula": formula}
    state.pos = formula.end
    return True


def _paragraph(state: StateBlock, first: int, limit: int, silent: bool) -> bool:
    """A paragraph with a formula of several lines, which could pass for bullets, quotes or headings."""
    outer, state.parentType = state.parentType, "paragraph"
    line, taken, at, has_one = first, first, 0, False
    while line < limit and (line == taken or not _ends_paragraph(state, line, limit, has_one)):
        at = max(at, state.bMarks[line] + state.tShift[line])
        spans = list(verbatim_spans(state.src, at, state.eMarks[line], state.env["allowance"]))
        if spans and (last := _last_line(state, line, limit, *spans[-1][:2])) > line:
            line, taken, at, has_one = last, last, spans[-1][1], True
        else:
            line += 1
    state.parentType = outer
    if has_one:
        push_paragraph(state, first, line)
    return has_one


def _last_line(state: StateBlock, first: int, limit: int, start: int, end: int) -> int:
    """Of a formula. Only a sure one leaves its list item: two items that end in $$ are prices."""
    is_sure = start == state.bMarks[first] + state.tShift[first] or TEX.search(state.src, start, end)
    for line in range(first, limit):
        if line > first and state.sCount[line] < state.blkIndent and not is_sure:
            break
        if end <= state.eMarks[line]:
            return line
    return first


def _ends_paragraph(state: StateBlock, line: int, limit: int, has_formula: bool) -> bool:
    if state.isEmpty(line):
        return True
    if state.sCount[line] < 0 or state.sCount[line] - state.blkIndent > 3:
        return False
    start = state.bMarks[line] + state.tShift[line]
    if not has_formula and UNDERLINE.fullmatch(state.src, start, state.eMarks[line]):
        return True
    return any(rule(state, line, limit, True) for rule in state.md.block.ruler.getRules("paragraph"))


def push_paragraph(state: StateBlock, first: int, end: int) -> None:
    state.push("paragraph_open", "p", 1).map = [first, end]
    inline = state.push("inline", "", 0)
    inline.content = state.getLines(first, end, state.blkIndent, False).strip()
    inline.map, inline.children = [first, end], []
    state.push("paragraph_close", "p", -1)
    state.line = end
