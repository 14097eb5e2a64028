"""Asks for a set's answers."""

from collections import Counter, defaultdict, deque
from functools import cached_property
from uuid import UUID

from arena.models import Answer, AnswerTurn, Entrant, PromptSet
from arena.promptsets import marks
from arena.promptsets.counting import TEXTS, counting
from arena.promptsets.driver import FAILURES_IN_A_ROW, READ_AHEAD, SetDriver
from arena.promptsets.estimate import ANSWERING, TRIAL_ROWS
from arena.promptsets.lines import SAMPLE
from arena.promptsets.prompts import request_for
from providers.facts import ModelFacts
from providers.prompts import Prompt
from streams import commands
from streams.backlog import Backlog
from streams.models import Reply, Request

MOST_LEAD = 12  # In prompts, for a set that keeps in step.
PURPOSE = Reply.Purpose.SET_ANSWER
State = Answer.State


class AnswerDriver(SetDriver):
    """Goes by lot, so a set that is cut short has a random sample of whole rows. Failures come last."""

    kind = ANSWERING
    about_to_go: dict[UUID, Answer]  # By reply.

    @cached_property
    def callers(self) -> list[Entrant]:
        return self.terms.entrants

    @cached_property
    def queues(self) -> dict[int, "Queue"]:
        return {entrant.pk: Queue(self.terms.prompt_set, entrant) for entrant in self.callers}

    @cached_property
    def live(self) -> Counter[int]:
        asked = Answer.objects.filter(entrant__in=self.callers, state=State.ASKED)
        return Counter(asked.order_by().values_list("entrant", flat=True))

    def take_in(self) -> None:
        live = self.live
        if not (ended := marks.ended_answers(self.callers)):
            return
        with counting(self.terms) as counter:
            marks.take_in(counter, ended)
        for entrant in self.callers:
            own = [answer for answer in ended if answer.entrant_id == entrant.pk]
            live[entrant.pk] -= len(own)
            self.queues[entrant.pk].may_have_due |= any(answer.state == State.DUE for answer in own)
            told = [each for each in own if each.state != State.DUE or each.reply.status == Reply.Status.DONE]
            self.note(entrant, [not answer.has_failed for answer in told])

    def has_work(self) -> bool:
        return bool(self._working())

    def queue(self, backlog: Backlog) -> None:
        new: dict[bool, list[Answer]] = defaultdict(list)  # By whether they are blind.
        while entrant := backlog.take(self._ready()):
            answer = self.queues[entrant.pk].pop()
            is_blind = self._is_blind(answer)
            if answer._state.adding:
                new[is_blind].append(answer)
            else:  # At once, or its queue could read it again.
                _replace(answer, commands.queue_reply(self.run, entrant, PURPOSE, concealed=is_blind))
            self.live[entrant.pk] += 1
        for is_blind, answers in new.items():
            entrants = [answer.entrant for answer in answers]
            replies = commands.queue_replies(self.run, entrants, PURPOSE, concealed=is_blind)
            for answer, reply in zip(answers, replies, strict=True):
                answer.reply = reply
            Answer.objects.bulk_create(answers)

    def read_ahead(self, replies: list[Reply]) -> None:
        answers = Answer.objects.filter(reply__in=replies).select_related("prompt").defer("prompt__counts")
        self.about_to_go = {answer.reply_id: answer for answer in answers.order_by()}

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        answer = self.about_to_go.pop(reply.pk)
        entrant = next(each for each in self.callers if each.pk == answer.entrant_id)
        said = list(answer.turns.values_list("reply__text", flat=True)) if answer.prompt.follow_ups else []
        return request_for(self.terms.prompt_set, entrant, answer.prompt, model, said)

    def _working(self) -> list[Entrant]:
        return [
            each for each in self.callers if each.failures < FAILURES_IN_A_ROW and self.queues[each.pk].peek()
        ]

    def _ready(self) -> list[Entrant]:
        """The one that is furthest behind comes first."""
        working = sorted(self._working(), key=lambda each: self.queues[each.pk].place)
        if working and self.terms.prompt_set.keeps_in_step:
            furthest = self.queues[working[0].pk].place[0] + MOST_LEAD
            working = [each for each in working if self.queues[each.pk].place[0] <= furthest]
        return [each for each in working if self.has_room(each, self.live[each.pk])]

    def _is_blind(self, answer: Answer) -> bool:
        judge, draw = self.terms.judge, answer.prompt.draw
        is_kept_blind = draw is not None and (not judge or draw <= min(judge.rows, SAMPLE))
        return is_kept_blind and len(self.callers) > 1 and not self.terms.prompt_set.is_revealed


def _replace(answer: Answer, reply: Reply) -> None:
    last = answer.reply
    if last.status == Reply.Status.DONE:
        AnswerTurn.objects.create(answer=answer, reply=last)
        answer.turns_nanos += last.cost_nanos or 0
        answer.earlier = None
    else:
        Request.objects.filter(reply=last).update(reply=reply)  # Its failures still count.
        if last.text.strip() and not answer.fuller_try:
            answer.earlier = last
        answer.replaced_nanos += last.cost_nanos or 0
    answer.reply, answer.state = reply, State.ASKED
    answer.save(update_fields=["reply", "state", "earlier", "replaced_nanos", "turns_nanos"])


class Queue:
    """What one entrant is asked next: answers that it has begun, then new ones, then those that failed."""

    def __init__(self, prompt_set: PromptSet, entrant: Entrant) -> None:
        self.prompt_set, self.entrant = prompt_set, entrant
        self.may_have_due = self.may_have_new = self.may_have_failed = True
        self.due: deque[Answer] = deque()
        self.rest: deque[Answer] = deque()
        self.read_up_to = entrant.asked_up_to

    def peek(self) -> Answer | None:
        if not self.due and self.may_have_due:
            self.due += self._stored(State.DUE)
            self.may_have_due = len(self.due) == READ_AHEAD
        while not self.rest and self.may_have_new:
            self.rest += self._new()
        if not self.rest and self.may_have_failed:
            self.rest += self._stored(State.AGAIN)
            self.may_have_failed = len(self.rest) == READ_AHEAD
        return next(iter(self.due or self.rest), None)

    def pop(self) -> Answer:
        return (self.due or self.rest).popleft()

    @property
    def place(self) -> tuple[int, int]:
        answer = self.peek()
        assert answer
        return answer.prompt.lot, answer.repeat

    def _stored(self, state: Answer.State) -> list[Answer]:
        answers = self.entrant.answers.filter(state=state).select_related("reply", "prompt")
        return list(
            answers.defer("prompt__counts", *(f"prompt__{name}" for name in TEXTS)).order_by()[:READ_AHEAD]
        )

    def _new(self) -> list[Answer]:
        prompts, repeats = (
            self.prompt_set.prompts.only("lot", "draw", "prompt_set").order_by("lot"),
            self.prompt_set.repeats,
        )
        if self.prompt_set.started_at:
            Entrant.objects.filter(pk=self.entrant.pk).update(asked_up_to=self.read_up_to)
            some = list(prompts.filter(lot__gt=self.read_up_to)[:READ_AHEAD])
            self.read_up_to, self.may_have_new = some[-1].lot if some else self.read_up_to, bool(some)
        else:
            some, repeats, self.may_have_new = list(prompts.filter(lot__lte=TRIAL_ROWS)), 1, False
        had = set(
            Answer.objects.filter(prompt__in=some).order_by().values_list("entrant", "prompt", "repeat")
        )
        return [
            Answer(prompt=prompt, entrant=self.entrant, repeat=repeat)
            for prompt in some
            for repeat in range(repeats)
            if (self.entrant.pk, prompt.pk, repeat) not in had
        ]
