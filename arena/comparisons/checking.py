"""Applies a comparison's check to the answers that have ended, and saves the results.

It is done for their first reader, and not as they end: a check may take seconds, and a run ends under a lock.
"""

from collections.abc import Sequence
from contextlib import suppress

from django.db import transaction
from django.db.models import Q

from arena.comparisons.display import ShownComparison
from arena.comparisons.tallies import Tally, has_tally, result_of
from arena.comparisons.turns import Entry, entries_at
from arena.models import Column, ColumnVersion, Comparison
from common.database import DATABASE_AWAY
from judging.checking import results_of
from streams.viewers import Viewer


def check_and_show(comparison: Comparison, reader: Viewer) -> ShownComparison:
    """In this order, since the check may put another sample on show."""
    if comparison.check_kind:
        _apply_check(comparison, entries_at(comparison.columns.all(), None))
    return ShownComparison(comparison, reader)


def check_and_tally(entry: Entry) -> Tally | None:
    """For an entry of any turn."""
    comparison = entry.column.comparison
    if not has_tally(entry, comparison):
        return None
    _apply_check(comparison, [entry])
    return Tally(entry, comparison)


def _apply_check(comparison: Comparison, entries: Sequence[Entry]) -> None:
    """A column is checked once all its samples are in."""
    if (check := comparison.answer_check) is None:
        return
    current = comparison.check_version
    ended = (each for entry in entries if not entry.is_live for each in entry.samples)
    unchecked = [each for each in ended if each.reply.is_whole and each.checked_with != current]
    if not unchecked:
        return
    results = results_of(check, (each.reply.text for each in unchecked))
    for each in unchecked:
        result = results[each.reply.text]
        each.checked_with, each.passes, each.check_reason = current, result.passes, result.reason
    with suppress(*DATABASE_AWAY), transaction.atomic():
        ColumnVersion.objects.bulk_update(unchecked, ["checked_with", "passes", "check_reason"])
        for entry in entries:
            # A failed sample that was checked earlier is on show by the user's own choice.
            is_chosen = entry.reply.is_whole and entry.version not in unchecked
            if not (is_chosen or entry.is_live or entry.version.past_turn_id):
                _show_a_passing_sample(entry, comparison)


def _show_a_passing_sample(entry: Entry, comparison: Comparison) -> None:
    """The one on show is the one that is promoted. It stays once the columns have been judged."""
    groups = Tally(entry, comparison).groups
    best = next((group for group in groups if group.passes), None)
    if best is None or result_of(entry.version, comparison)[0]:
        return
    is_unjudged = Q(comparison__verdict="") | Q(comparison__picked_turns__lte=comparison.past_turns.count())
    column = Column.objects.filter(is_unjudged, comparison__is_open=True, pk=entry.column.pk)
    if column.filter(reply__in=entry.tries).update(reply=best.version.reply):
        entry.column.reply = best.version.reply
