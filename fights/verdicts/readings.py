"""How each judge of a panel stands, from its replies alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Prefetch

from fights.models import Fighter, Judge, JudgeReading, Panel
from fights.verdicts.judge import read_opinion
from judging.opinions import Opinion
from streams import json_answers
from streams.json_answers import Tries
from streams.models import Reply


@dataclass
class Asking:
    """One of a judge's two questions."""

    judge: Judge
    swapped: bool
    speakers: Sequence[Fighter]

    @cached_property
    def readings(self) -> list[JudgeReading]:
        return [
            each for each in self.judge.readings.all() if each.swapped == self.swapped and not each.set_aside
        ]

    @cached_property
    def tries(self) -> Tries[Opinion]:
        names = [each.name for each in self.speakers]
        return json_answers.tries(
            (each.reply for each in self.readings),
            lambda text: read_opinion(text, names, swapped=self.swapped),
        )

    @property
    def failure(self) -> Reply | None:
        """The reply after which it is asked no more, unless the owner says so."""
        if self.tries.value or not self.readings:
            return None
        last = self.readings[-1].reply
        call_failed = last.status == Reply.Status.FAILED and not json_answers.has_answered(last)
        return last if call_failed or self.tries.is_hopeless else None


def speakers_before(panel: Panel) -> list[Fighter]:
    return [each for each in panel.fight.fighters.all() if each.seat in panel.seats]


def askings_of(panel: Panel, speakers: Sequence[Fighter]) -> list[Asking]:
    """Each judge's first, and then its second."""
    readings = JudgeReading.objects.select_related("reply").defer("reply__prompt")
    judges = panel.judges.prefetch_related(Prefetch("readings", readings))
    return [Asking(judge, swapped, speakers) for judge in judges for swapped in (False, True)]
