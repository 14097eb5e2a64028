"""Has the writer read the fight once the panel is done, and keeps the points that pass the check."""

from functools import cached_property

from django.db.models import QuerySet
from django.utils import timezone

from fights.memos.checking import Checker
from fights.memos.material import Material
from fights.memos.prompt import ACCEPTED
from fights.models import Memo, MemoPoint
from fights.verdicts.driver import unfinished_panels
from providers.facts import ModelFacts
from providers.prompts import Prompt
from streams import json_answers
from streams.commands import queue_reply
from streams.drivers import DONE, WAITING, Driver, Outcome
from streams.json_answers import Schema, Tries
from streams.models import Reply
from streams.reasons import Reason

NOBODY_SPOKE = "Nobody spoke in this fight, so there is nothing to write about."


class MemoDriver(Driver):
    kind = "memo"
    pausable = True
    needs_price = True
    shows_text = False  # It is unchecked, and a reader may be blind to it.

    @cached_property
    def memo(self) -> Memo:
        return Memo.objects.select_related("fight").get(run=self.run)

    @cached_property
    def material(self) -> Material:
        return Material(self.memo.fight)

    def advance(self) -> Outcome | None:
        if not self.material.speakers:
            return Outcome(Reason.FAILED, NOBODY_SPOKE)
        tries, last = self._tries(), self._replies().last()
        if tries.value:
            self._keep(tries.value)
            return DONE
        if last and (fault := _fault(last, tries)):
            return Outcome(Reason.FAILED, fault)
        if unfinished_panels(self.memo.fight).exists():
            return WAITING
        self.asked = [queue_reply(self.run, self.memo, Reply.Purpose.MEMO)]
        return None

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        prompt, shortened = self.material.prompt(model, self._tries().reminders)
        Memo.objects.filter(pk=self.memo.pk).update(shortened=shortened)
        return prompt

    def on_halt(self) -> None:
        self.run.replies.filter(status=Reply.Status.QUEUED).delete()

    def _replies(self) -> QuerySet[Reply]:
        return self.run.replies.defer("prompt").order_by("created_at")

    def _tries(self) -> Tries[Schema]:
        return json_answers.tries(self._replies(), lambda text: json_answers.parse(text, ACCEPTED))

    def _keep(self, answer: Schema) -> None:
        points, dropped = Checker(self.memo, self.material).check(answer)
        MemoPoint.objects.bulk_create(points)
        self.memo.dropped, self.memo.written_at = dropped, timezone.now()
        self.memo.last_round = self.material.last_round
        self.memo.save(update_fields=["dropped", "written_at", "last_round"])


def _fault(last: Reply, tries: Tries[Schema]) -> str:
    """Why the writer is asked no more. Blank if it may be."""
    if last.status == Reply.Status.FAILED and not json_answers.has_answered(last):
        return f"The call to its writer failed. {last.error}".strip()
    if not tries.is_hopeless:
        return ""
    if last.prompt_was_cut:
        return "The writer's server cut the debate short, so it read only a part."
    if last.was_cut:
        return "The writer's answer was cut short at its token limit."
    return "The writer was asked twice, and gave no valid answer."
