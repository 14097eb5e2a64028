"""A whole diff: the code by line, language by language, and then the prose by word."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice

from arena.differences.marking import Line, Row, by_line, by_word
from arena.differences.texts import Text
from streams.markdown.code import CodeBlock

MAX_CHARACTERS, MAX_LINES = 400_000, 20_000  # Of each text.
MAX_ROWS = 3000  # That are shown.
CONTEXT = 3  # Unchanged rows that stay in sight beside a change.


@dataclass(frozen=True)
class Group:
    rows: list[Row]
    folded: int = 0  # This many unchanged rows. A long diff leaves them out of `rows`.


@dataclass(frozen=True)
class Section:
    language: str | None  # None for prose.
    groups: list[Group]
    removed: int  # Lines of code.
    added: int
    is_same: bool
    is_cut: bool

    @property
    def is_code(self) -> bool:
        return self.language is not None


def is_too_long(text: str) -> bool:
    return len(text) > MAX_CHARACTERS or max(text.count("\n"), text.count("\r")) > MAX_LINES


def between_answers(left: Text, right: Text) -> list[Section]:
    sections = _code_sections(left.blocks, right.blocks)
    if left.prose.strip() or right.prose.strip():
        sections.append(_section(None, by_word(left.prose, right.prose)))
    return sections


def with_source(left: Text, right: Text) -> list[Section]:
    """One is a prompt or a file. If both have code, the words around it are not versions of each other."""
    if left.blocks and right.blocks:
        return _code_sections(left.blocks, right.blocks)
    return [_section(None, by_word(left.whole, right.whole))]


def _code_sections(left: list[CodeBlock], right: list[CodeBlock]) -> list[Section]:
    """Languages that only one side names are compared together, since a label may be missing or wrong."""
    shared = {block.language for block in left} & {block.language for block in right}
    groups: dict[str | None, tuple[list[CodeBlock], list[CodeBlock]]] = {}
    for side, blocks in enumerate([left, right]):
        for block in blocks:
            key = block.language if block.language in shared else None
            groups.setdefault(key, ([], []))[side].append(block)
    sections = []
    for old, new in groups.values():
        languages = dict.fromkeys(block.language for block in old + new if block.language)
        sections.append(_section(", ".join(languages), by_line(_lines(old), _lines(new))))
    return sections


def _lines(blocks: list[CodeBlock]) -> list[Line]:
    return [Line(*each) for block in blocks for each in enumerate(block.text.rstrip("\n").split("\n"), 1)]


def _section(language: str | None, compared: Iterable[Row]) -> Section:
    rows = list(compared)
    changed = [row for row in rows if row.is_changed]
    groups = _groups(rows, keeps_folded=len(rows) <= MAX_ROWS)
    shown = list(groups if len(rows) <= MAX_ROWS else islice(groups, MAX_ROWS))
    return Section(
        language,
        shown,
        removed=sum(row.left is not None for row in changed),
        added=sum(row.right is not None for row in changed),
        is_same=not changed,
        is_cut=next(groups, None) is not None,
    )


def _groups(rows: list[Row], *, keeps_folded: bool) -> Iterator[Group]:
    """Each row that stays in sight is a group of its own."""
    at = 0
    for is_changed, members in groupby(rows, lambda row: row.is_changed):
        run = list(members)
        start = CONTEXT if at else 0
        at += len(run)
        end = len(run) - (CONTEXT if at < len(rows) else 0)
        if is_changed or end - start <= CONTEXT:
            yield from (Group([row]) for row in run)
        else:
            yield from (Group([row]) for row in run[:start])
            yield Group(run[start:end] if keeps_folded else [], folded=end - start)
            yield from (Group([row]) for row in run[end:])
