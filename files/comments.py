"""Obsidian's %%comments%%. They stay in a note's source, and are neither shown, searched nor sent."""

import re
from collections.abc import Iterator

MARK = "%%"
_NEXT = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(?P<fence>`{3,}+(?![^\n`]*`)|~{3,}+)"
    r"|(?<![`\\a-zA-Z])(?P<ticks>`++)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`)"
    r"|%%",
    re.MULTILINE,
)
_FENCE_END = re.compile(r"^[ \t>]*+(`{3,}+|~{3,}+)[ \t]*$", re.MULTILINE)


def without(markdown: str) -> str:
    if MARK not in markdown:
        return markdown
    kept, done = [], 0
    for start, end in _comments(markdown):
        kept.append(markdown[done:start])
        is_whole_line = markdown[start - 1 : start] in ("", "\n") and markdown[end : end + 1] == "\n"
        done = end + is_whole_line  # Or it would leave a gap in a list or a table.
    return "".join([*kept, markdown[done:]]).strip("\n").rstrip() if kept else markdown


def escaped(markdown: str) -> str:
    """For the text of a Word file or a PDF, in which the mark means nothing."""
    kept, done = [], 0
    for start, _ in _comments(markdown, each_mark=True):
        kept += [markdown[done:start], "%\\%\\" if markdown.startswith("%%%", start) else "%\\%"]
        done = start + len(MARK)
    return "".join([*kept, markdown[done:]])


def _comments(text: str, *, each_mark: bool = False) -> Iterator[tuple[int, int]]:
    """Code has none: `%%time` and Mermaid's remarks stay. In doubt, text is hidden."""
    position, fences_close = 0, True
    while found := _NEXT.search(text, position):
        position = found.end()
        if (fence := found["fence"]) and fences_close:
            ends = (end for end in _FENCE_END.finditer(text, position) if end[1].startswith(fence))
            end = next(ends, None)
            position, fences_close = (end.end(), True) if end else (position, False)
        elif found[0] == MARK:
            close = found.start() if each_mark else text.find(MARK, position)
            if close < 0 and text[found.start() - 1 : found.start()].isdigit():  # "100%% sure"
                return
            position = len(text) if close < 0 else close + len(MARK)
            yield found.start(), position
