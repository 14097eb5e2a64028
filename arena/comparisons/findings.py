"""A merge's analysis as it is shown: only the quotes that their columns really hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from arena.comparisons.analysis import KINDS, points_in
from arena.comparisons.merge_wording import as_read, shortfall
from arena.comparisons.turns import Entry
from arena.models import Column, ColumnVersion
from judging.quotes import MAX_QUOTE, Source
from streams.markdown.rendering import plain

TITLES = dict(zip(KINDS, ["They agreed", "They contradicted each other", "Only one had"], strict=True))
LABEL = re.compile(r"\bResponses? \d(?:(?:,| and|, and| &) \d)*\b", re.IGNORECASE)


@dataclass(frozen=True)
class Citation:
    version: ColumnVersion
    column: Column
    text: str
    is_on_show: bool


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    citations: list[Citation]

    @property
    def title(self) -> str:
        return TITLES[self.kind]


class MergedColumn:
    """A column as a merge read it."""

    def __init__(self, version: ColumnVersion, thread: Sequence[Entry]) -> None:
        *earlier, self.entry = thread
        self.column, self.version = self.entry.column, version
        self.is_replaced = version.reply != self.entry.reply
        self._texts = [_Text(each) for each in [version, *(entry.version for entry in reversed(earlier))]]

    @property
    def remarks(self) -> list[str]:
        letter, remarks = self.column.letter, []
        if reason := shortfall(self.version.reply):
            remarks.append(f"The answer of {letter} that it read {reason}.")
        if self.is_replaced and self.entry.is_sampled:
            remarks.append(f"{letter} now shows another sample than the one it read.")
        elif self.is_replaced:
            remarks.append(f"{letter} has been retried, and now shows another answer than the one it read.")
        return remarks

    def cite(self, quoted: str) -> Citation | None:
        for text in self._texts:
            if words := text.find(quoted):
                is_on_show = not (self.is_replaced and text.version == self.version)
                return Citation(text.version, self.column, words, is_on_show)
        return None


class _Text:
    def __init__(self, version: ColumnVersion) -> None:
        self.version = version

    @cached_property
    def _written(self) -> Source:
        return Source(as_read(self.version.reply))

    @cached_property
    def _shown(self) -> Source:
        return Source(plain(self._written.text))

    def find(self, quoted: str) -> str:
        """A model may quote the Markdown, or the words without it."""
        if len(quoted) > MAX_QUOTE:
            return ""
        found = self._shown.find(quoted) or self._shown.find(plain(quoted)) or self._written.find(quoted)
        return found.text if found else ""


class Findings:
    def __init__(self, merge: Entry, threads: dict[Column, list[Entry]]) -> None:
        self._points = points_in(merge.version.analysis)
        self._shuffled = [_as_merged(each.version_id, threads) for each in merge.column.sources.all()]
        self.sources = sorted(self._shuffled, key=lambda source: source.column.position)
        self.remarks = [remark for source in self.sources for remark in source.remarks]

    @property
    def letters(self) -> str:
        *others, last = (source.column.letter for source in self.sources)
        return f"{', '.join(others)} and {last}"

    @cached_property
    def checked(self) -> list[Finding]:
        found = []
        for point in sorted(self._points, key=lambda point: KINDS.index(point.kind)):
            cited = [source.cite(words) for label, words in point.quotes if (source := self._source(label))]
            if citations := sorted(filter(None, cited), key=lambda each: each.column.position):
                found.append(Finding(point.kind, LABEL.sub(self._lettered, plain(point.text)), citations))
        return found

    @property
    def dropped(self) -> int:
        """Quotes that were not found. A point that is left with none goes with them."""
        given = sum(len(point.quotes) for point in self._points)
        return given - sum(len(finding.citations) for finding in self.checked)

    def _source(self, label: int) -> MergedColumn | None:
        return self._shuffled[label - 1] if 1 <= label <= len(self._shuffled) else None

    def _lettered(self, labels: re.Match[str]) -> str:
        def letter(digit: re.Match[str]) -> str:
            source = self._source(int(digit[0]))
            return source.column.letter if source else digit[0]

        return re.sub(r"\d", letter, labels[0].partition(" ")[2])


def _as_merged(version_id: int, threads: dict[Column, list[Entry]]) -> MergedColumn:
    column, version = next(
        (column, each) for column in threads for each in column.versions.all() if each.pk == version_id
    )
    turns = [entry.version.past_turn_id for entry in threads[column]]
    return MergedColumn(version, threads[column][: turns.index(version.past_turn_id) + 1])
