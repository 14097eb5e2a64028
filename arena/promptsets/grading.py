"""Asks for the verdicts of a set's judge."""

from collections import deque
from functools import cached_property

from arena.models import Answer, Grade, SetJudge, SetPrompt
from arena.promptsets.counting import TEXTS, Counting, counting
from arena.promptsets.driver import FAILURES_IN_A_ROW, READ_AHEAD, SetDriver
from arena.promptsets.estimate import JUDGING
from arena.promptsets.lines import lines_of
from arena.promptsets.prompts import Shown, judge_prompt, read_grade
from providers.facts import ModelFacts
from providers.prompts import Prompt
from streams import commands, json_answers
from streams.backlog import Backlog
from streams.drivers import DONE, Outcome, Unsendable
from streams.json_answers import Tries
from streams.models import Reply
from streams.reasons import Reason

TOO_LONG = "These answers are too long for the judge's context."
NO_VERDICT = "Its answer was not JSON in the shape that was asked for."


class JudgeDriver(SetDriver):
    """Reads in the order of the draw, so that what it has read is a random sample wherever it stops."""

    kind = JUDGING

    @cached_property
    def callers(self) -> list[SetJudge]:
        assert self.terms.judge
        return [self.terms.judge]

    @cached_property
    def waiting(self) -> deque[Grade]:
        return deque()

    def take_in(self) -> None:
        [judge] = self.callers
        asked = judge.grades.filter(state=Grade.State.ASKED).exclude(reply__status__in=Reply.LIVE)
        if not (ended := list(asked.select_related("reply", "answer").defer("reply__html"))):
            return
        for grade in ended:
            _read(grade)
            grade.save(update_fields=["state", "wasted", "score", "reason"])
        told = [each for each in ended if each.state != Grade.State.DUE and each.reason != TOO_LONG]
        self.note(judge, [grade.state == Grade.State.READ for grade in told])
        with counting(self.terms) as counter:
            counter.recount({grade.answer.prompt_id for grade in ended})

    def has_work(self) -> bool:
        return self.callers[0].failures < FAILURES_IN_A_ROW and self._refilled()

    def outcome(self) -> Outcome:
        [judge] = self.callers
        if judge.failures < FAILURES_IN_A_ROW:
            return DONE
        last = judge.grades.filter(state=Grade.State.FAILED).last()
        return Outcome(
            Reason.FAILED,
            f"The judge failed {FAILURES_IN_A_ROW} times in a row. {last.reason if last else ''}",
        )

    def queue(self, backlog: Backlog) -> None:
        [judge] = self.callers
        live = judge.grades.filter(state=Grade.State.ASKED).count()
        while self.has_work() and self.has_room(judge, live) and backlog.take([judge]):
            grade, live = self.waiting.popleft(), live + 1
            grade.reply = commands.queue_reply(self.run, judge, Reply.Purpose.VERDICT)
            grade.state = Grade.State.ASKED
            grade.save(update_fields=["reply", "state"])

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        grade = Grade.objects.select_related("answer__prompt", "answer__reply", "rival__reply").get(
            reply=reply
        )
        prompt, answers = grade.answer.prompt, [grade.answer, *filter(None, [grade.rival])]
        shown = [_shown(prompt, each) for each in (answers[::-1] if grade.swapped else answers)]
        reminders = Tries(None, grade.wasted).reminders
        request, fits = judge_prompt(self.terms.prompt_set, self.callers[0], prompt, shown, model, reminders)
        if not fits:
            raise Unsendable(TOO_LONG)
        return request

    def _refilled(self) -> bool:
        if not self.waiting:
            [judge] = self.callers
            due = judge.grades.filter(state=Grade.State.DUE, answer__prompt__draw__lte=judge.rows)
            self.waiting.extend(due[:READ_AHEAD] or self._created())
        return bool(self.waiting)

    def _created(self) -> list[Grade]:
        drawn = self.terms.prompt_set.prompts.filter(to_grade=True).defer(*TEXTS).order_by("draw")
        while prompts := list(
            drawn[: max(READ_AHEAD // len(self.terms.entrants) // self.terms.prompt_set.repeats, 1)]
        ):
            with counting(self.terms) as counter:
                if grades := _create_grades(counter, prompts):
                    return grades
        return []


def _create_grades(counter: Counting, prompts: list[SetPrompt]) -> list[Grade]:
    lines = lines_of(counter.terms, prompts, answers=Answer.objects.all())
    grades = Grade.objects.bulk_create(grade for line in lines for grade in line.missing_grades)
    counter.recount([prompt.pk for prompt in prompts])
    return grades


def _shown(prompt: SetPrompt, answer: Answer) -> Shown:
    earlier = answer.turns.values_list("reply__text", flat=True) if prompt.follow_ups else []
    return Shown(answer.reply.model_id, [*earlier, answer.reply.text])


def _read(grade: Grade) -> None:
    reply = grade.reply
    assert reply
    tries = json_answers.tries(
        [reply], lambda text: read_grade(text, is_pair=bool(grade.rival_id), swapped=grade.swapped)
    )
    grade.wasted += tries.wasted
    if tries.value:
        grade.state, (grade.score, grade.reason) = Grade.State.READ, tries.value
    elif reply.status == Reply.Status.FAILED and not json_answers.has_answered(reply):
        grade.state, grade.reason = Grade.State.FAILED, reply.error
    elif Tries(None, grade.wasted).is_hopeless:
        grade.state, grade.reason = (
            Grade.State.FAILED,
            TOO_LONG if reply.prompt_was_cut else reply.error or NO_VERDICT,
        )
    else:
        grade.state = Grade.State.DUE
