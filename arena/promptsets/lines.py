"""A set's prompts with their answers, read once, and how each prompt stands."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Prefetch

from arena.models import Answer, PromptSet, SetPrompt
from arena.promptsets.checking import is_correct
from streams.viewers import OWNER, SeenReply, Viewer


@dataclass
class Line:
    prompt: SetPrompt
    answers: list[Answer]  # In their shuffled order.
    entrants: int
    is_awaited: bool  # More answers to it are on their way.
    is_revealed: bool
    reader: Viewer

    @cached_property
    def whole(self) -> list[Answer]:
        """Only these are checked or judged."""
        return [answer for answer in self.answers if answer.is_whole]

    @cached_property
    def empty(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.reply.is_empty]

    @cached_property
    def cut(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.is_cut]

    @cached_property
    def verdict(self) -> dict[Answer, bool]:
        """The owner's. One that preferred only an answer that was cut says nothing of the others."""
        judged = {answer: answer.preferred for answer in self.whole if answer.preferred is not None}
        return judged if any(judged.values()) or not any(answer.preferred for answer in self.cut) else {}

    @cached_property
    def marks(self) -> dict[Answer, bool]:
        """Each answer that has been checked or judged, and whether it was right or preferred."""
        lost = dict.fromkeys(self.empty, False)
        if expected := self.prompt.expected:
            match = self.prompt.match
            return {answer: is_correct(answer.reply.text, expected, match) for answer in self.whole} | lost
        if self.verdict:
            return self.verdict | lost
        # Against empty answers alone, there is nothing to judge.
        is_walkover = lost and len(self.whole) < 2 and not self.is_awaited
        return dict.fromkeys(self.whole, True) | lost if is_walkover else {}

    @property
    def can_be_judged(self) -> bool:
        return not self.prompt.expected and not self.is_awaited and len(self.whole) > 1

    @property
    def needs_judging(self) -> bool:
        return self.can_be_judged and len(self.verdict) < len(self.whole)

    @cached_property
    def viewer(self) -> Viewer:
        """Until it is judged, nothing may say whose answer is whose."""
        may_be_judged = self.entrants - len(self.empty) - len(self.cut) > 1
        is_unjudged = self.is_awaited or (may_be_judged and any(one not in self.marks for one in self.whole))
        return self.reader.blinded(is_unjudged and not (self.is_revealed or self.prompt.expected))

    def see(self, answer: Answer) -> SeenReply:
        return SeenReply(answer.reply, self.viewer_of(answer))

    def viewer_of(self, answer: Answer) -> Viewer:
        """An answer that the report counts is named, even while a later model's awaits its verdict."""
        return self.reader if answer in self.marks else self.viewer

    @property
    def winners(self) -> list[Answer]:
        return [answer for answer, is_good in self.marks.items() if is_good]


def lines_of(prompt_set: PromptSet, viewer: Viewer = OWNER, *, with_requests: bool = False) -> list[Line]:
    answers = Answer.objects.select_related("reply").defer("reply__html", "reply__prompt", "reply__reasoning")
    if with_requests:
        answers = answers.prefetch_related("reply__requests")
    is_running = prompt_set.room.runs.live().exists()
    entrants = prompt_set.entrants.count()
    lines = []
    for prompt in prompt_set.prompts.prefetch_related(Prefetch("answers", answers)):
        given = list(prompt.answers.all())
        is_awaited = is_running and sum(not answer.reply.is_live for answer in given) < entrants
        lines.append(Line(prompt, given, entrants, is_awaited, prompt_set.is_revealed, viewer))
    return lines
