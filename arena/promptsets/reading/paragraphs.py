"""Plain text whose prompts have several lines, with an empty line between them."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from arena.promptsets.reading.records import Record, Table, Unreadable

SAMPLE = 200
WHICH = (
    "Is each line a prompt, or each paragraph? "
    "Set the format to “A prompt a line” (lines) or “A prompt a paragraph” (paragraphs)."
)


def table_of(text: str) -> Table:
    return Table.of(Record(line, {"prompt": "\n".join(lines).strip()}) for line, lines in _paragraphs(text))


def has_paragraphs(text: str) -> bool:
    """Empty lines may as well group prompts of one line. Raises Unreadable if it could be either."""
    found = [lines for _, lines in islice(_paragraphs(text), SAMPLE)]
    longer = [lines for lines in found if len(lines) > 1 and not all(map(_is_question, lines))]
    if len(found) < 2 or not longer:
        return False
    is_list = any(len(lines) > 2 and all(map(_is_question, lines[1:])) for lines in longer)
    if not is_list and any(_goes_on(*pair) for lines in longer for pair in pairwise(lines)):
        return True
    if is_list or len(longer) == len(found):
        raise Unreadable(WHICH, "ambiguous_format")
    return False


def _paragraphs(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the line that it starts on. An empty line in code does not end one."""
    lines: list[str] = []
    start, in_code = 0, False
    for number, found in enumerate(re.finditer(r"(?m)^.*", text), 1):
        line = found[0].rstrip()
        if lines and line and not (lines[-1] or in_code or line.startswith((" ", "\t", "```"))):
            yield start, lines[:-1]
            lines = []
        if line or (lines and (lines[-1] or in_code)):
            start = start if lines else number
            lines.append(line)
        in_code ^= line.startswith("```")
    if lines:
        yield start, lines if lines[-1] else lines[:-1]


def _is_question(line: str) -> bool:
    return line.endswith(("?", "？")) and not line[0].islower()


def _goes_on(line: str, following: str) -> bool:
    is_wrapped = following[:1].islower() and line[:1].isupper()
    is_inset = following.startswith(("  ", "\t", "```", "- ", "> ", "A) ", "A. ", "(A) "))
    return line.endswith((":", ",", "：")) or is_wrapped or (is_inset and line[:2] != following[:2])
