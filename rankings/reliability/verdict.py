"""Whether the calls show one model to be more reliable than the others."""

import math
from dataclasses import dataclass

from rankings.reliability.records import Record


@dataclass(frozen=True)
class Verdict:
    leader: Record
    level: list[Record]  # Those whose gap to the leader could be luck.
    behind: list[Record]


def verdict_on(records: list[Record]) -> Verdict | None:
    """None if no model has had enough calls. The records come with the most reliable first."""
    judged = [each for each in records if each.has_enough]
    if not judged:
        return None
    leader, *others = judged
    level = [each for each in others if not _is_clearly_ahead(leader, each)]
    return Verdict(leader, level, [each for each in others if _is_clearly_ahead(leader, each)])


def _is_clearly_ahead(first: Record, second: Record) -> bool:
    """By Newcombe's 95% interval for the difference of two rates."""
    assert first.interval
    assert second.interval
    higher, lower = first.first_try / first.calls, second.first_try / second.calls
    return higher - lower > math.hypot(higher - first.interval[0], second.interval[1] - lower)
