"""A comparison read turn by turn, or thread by thread. A single-shot one has one turn.

These read `past_turns`, `columns` and their `versions`, which the caller should prefetch.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from arena.models import Column, ColumnVersion, Comparison, Question
from streams.models import Reply


@dataclass(frozen=True)
class Entry:
    """What one column answered at one turn."""

    column: Column
    version: ColumnVersion  # The one on show.
    versions: list[ColumnVersion]  # Oldest first.

    @property
    def reply(self) -> Reply:
        return self.version.reply

    @property
    def tries(self) -> list[Reply]:
        return [each.reply for each in self.versions]

    @property
    def is_sampled(self) -> bool:
        return any(each.sample for each in self.versions)

    @property
    def samples(self) -> list[ColumnVersion]:
        """A column that was asked once has one: the version on show."""
        numbered = {each.sample: each for each in self.versions if each.sample}
        return [numbered[number] for number in sorted(numbered)] or [self.version]

    @property
    def is_live(self) -> bool:
        return any(each.reply.is_live for each in self.samples)

    def usual(self, figure: str) -> float | None:
        """The median, over the samples that ran to their end."""
        ended = [each.reply for each in self.samples if each.reply.status == Reply.Status.DONE]
        values = [getattr(reply, figure) for reply in ended if not reply.was_cut]
        return None if None in values or not values else median(values)


@dataclass(frozen=True)
class ComparedTurn:
    question: Question
    entries: list[Entry]  # The merges come last.


def entries_at(columns: Iterable[Column], past_turn_id: int | None) -> list[Entry]:
    """None is the latest turn."""
    found = []
    for column in columns:
        if versions := [each for each in column.versions.all() if each.past_turn_id == past_turn_id]:
            shown = (each for each in versions if each.is_kept or each.reply_id == column.reply_id)
            found.append(Entry(column, next(shown, versions[-1]), versions))
    return found


def entry_of(version: ColumnVersion) -> Entry:
    [entry] = entries_at([version.column], version.past_turn_id)
    return entry


def turns_of(comparison: Comparison) -> list[ComparedTurn]:
    columns = list(comparison.columns.all())
    past = [ComparedTurn(each.question, entries_at(columns, each.pk)) for each in comparison.past_turns.all()]
    return [*past, ComparedTurn(comparison.question, entries_at(columns, None))]


def threads_of(comparison: Comparison, turn_count: int | None = None) -> dict[Column, list[Entry]]:
    """Each lettered column's entries, oldest first."""
    columns = [column for column in comparison.columns.all() if not column.is_merge]
    threads: dict[Column, list[Entry]] = {column: [] for column in columns}
    for turn_id in [*(each.pk for each in comparison.past_turns.all()), None][:turn_count]:
        for entry in entries_at(columns, turn_id):
            threads[entry.column].append(entry)
    return threads


def questions_of(comparison: Comparison) -> list[Question]:
    return [*(each.question for each in comparison.past_turns.all()), comparison.question]


def question_of(version: ColumnVersion) -> Question:
    column = version.column
    return column.merged_question or (version.past_turn or column.comparison).question


def earlier_answers(column: Column) -> list[tuple[Question, Reply]]:
    """The column's own, and never another's."""
    kept = column.versions.filter(is_kept=True).select_related("past_turn__question", "reply")
    return [(each.past_turn.question, each.reply) for each in kept.order_by("past_turn") if each.past_turn]
