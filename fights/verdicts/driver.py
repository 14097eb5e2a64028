"""Has every judge of a panel read the fight both ways. One that fails does not hold up the others."""

from functools import cached_property

from django.db.models import QuerySet

from fights.models import Fight, JudgeReading, Panel
from fights.modes.base import Scene
from fights.record.queries import speeches
from fights.record.speeches import Record, Speech
from fights.verdicts.briefs import Debate
from fights.verdicts.judge import judge_prompt
from fights.verdicts.readings import Asking, askings_of, speakers_before
from providers.facts import ModelFacts
from providers.prompts import Prompt
from streams.commands import queue_reply, wake_waiting
from streams.drivers import DONE, Driver, Outcome
from streams.models import Reply, Run
from streams.reasons import Reason

TOO_FEW_SPOKE = "Fewer than two fighters spoke, so there is nothing to judge."


def fix_scope(panel: Panel) -> None:
    """It judges those who have spoken by now, on the rounds so far."""
    turns = list(speeches().filter(turn__fight=panel.fight).values_list("turn__round", "turn__fighter__seat"))
    panel.last_round = max((number for number, _ in turns), default=0)
    panel.seats = sorted({seat for _, seat in turns})


def unfinished_panels(fight: Fight) -> QuerySet[Run]:
    return Run.objects.filter(panel__fight=fight).exclude(status=Run.Status.FINISHED)


class PanelDriver(Driver):
    kind = "panel"
    pausable = True
    needs_price = True
    shows_text = False  # It is JSON about labels, and a reader may be blind to it.

    @cached_property
    def panel(self) -> Panel:
        panel = Panel.objects.select_related("fight").get(run=self.run)
        if not panel.last_round:
            fix_scope(panel)
            panel.save(update_fields=["last_round", "seats"])
        return panel

    @cached_property
    def record(self) -> Record:
        return Record(self.panel.fight)

    @cached_property
    def said(self) -> list[Speech]:
        return self.record.through(self.panel.last_round, Scene(tuple(self.panel.seats)))

    def advance(self) -> Outcome | None:
        if len(self.panel.seats) < 2:
            return Outcome(Reason.FAILED, TOO_FEW_SPOKE)
        askings = askings_of(self.panel, speakers_before(self.panel))
        self.asked = [self._ask(each) for each in askings if not (each.tries.value or each.failure)]
        return None if self.asked else DONE

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        reading = JudgeReading.objects.select_related("judge").get(reply=reply)
        asking = Asking(reading.judge, reading.swapped, speakers_before(self.panel))
        panel, shown = self.panel, asking.speakers[::-1] if asking.swapped else asking.speakers
        absent = list(panel.fight.fighters.exclude(seat__in=panel.seats))
        debate = Debate(panel.fight.topic, shown, self.said, panel.criteria, absent, self.record.evidence)
        prompt, shortened = judge_prompt(debate, model, asking.tries.reminders)
        JudgeReading.objects.filter(pk=reading.pk).update(shortened=shortened)
        return prompt

    def on_halt(self) -> None:
        self.run.replies.filter(status=Reply.Status.QUEUED).delete()
        if self.run.status == Run.Status.FINISHED:
            wake_waiting(self.run)

    def _ask(self, asking: Asking) -> Reply:
        reply = queue_reply(self.run, asking.judge, Reply.Purpose.VERDICT)
        JudgeReading.objects.create(judge=asking.judge, swapped=asking.swapped, reply=reply)
        return reply
