"""Reads what a merging model wrote below its answer. Nothing here is checked yet."""

import re
from dataclasses import dataclass, field

HEADING = "How the responses compare"
KINDS = ["agreed", "contradicted", "only_one"]
MAX_QUOTES = 100

_HEADING = re.compile(rf"^[#*_ \t]*{HEADING}[*_:# \t\r]*$", re.IGNORECASE | re.MULTILINE)
_BULLET = re.compile(r"^[\s>#]*(?:(?:[-*+•]|\d{1,2}[.)])\s+)?")
_KIND = re.compile(
    r"[*_]*(?:(?P<agreed>agree\w*)|(?P<contradicted>contradict\w*|disagree\w*)|(?P<only_one>only one|unique))"
    r"[*_ ]*(?:[:：–—-][*_]*|$)(?P<rest>.*)",
    re.IGNORECASE,
)
_QUOTE = re.compile(r"[*_]*Response (\d{1,3})[*_ ]*[:：][*_]*\s*(.+)", re.IGNORECASE)
_MARKED = re.compile(r"[\"“„«「](.+)[\"”“»」]")


@dataclass
class Point:
    kind: str
    text: str
    quotes: list[tuple[int, str]] = field(default_factory=list)  # A response's number, from 1, and its words.


def split(text: str) -> tuple[str, str]:
    """The answer, and the analysis. Without the heading, or with nothing above it, all is the answer."""
    headings = list(_HEADING.finditer(text))
    answer = text[: headings[-1].start()].rstrip() if headings else ""
    answer = answer.removesuffix("\n---").removesuffix("\n***").rstrip()
    return (answer, text[headings[-1].start() :]) if answer else (text, "")


def points_in(analysis: str) -> list[Point]:
    """A kind may begin each point, as asked, or stand once above several."""
    points: list[Point] = []
    kind, quotes = "", 0
    for line in analysis.splitlines():
        line = _BULLET.sub("", line).strip()
        if quoted := _QUOTE.fullmatch(line):
            if kind and quotes < MAX_QUOTES:
                marked = _MARKED.match(quoted[2])
                points[-1].quotes.append((int(quoted[1]), marked[1] if marked else quoted[2]))
                quotes += 1
        elif labelled := _KIND.match(line):
            kind = next(each for each in KINDS if labelled[each])
            points.append(Point(kind, labelled["rest"].strip()))
        elif kind and line:
            points.append(Point(kind, line))
    return [point for point in points if point.quotes]
