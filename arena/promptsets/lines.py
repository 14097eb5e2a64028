"""A set's prompts with their answers, read once, and how each prompt stands."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Prefetch

from arena.models import Answer, PromptSet, SetPrompt
from arena.promptsets.checking import is_correct
from streams.viewers import OWNER, Viewer


@dataclass
class Line:
    prompt: SetPrompt
    answers: list[Answer]  # In their shuffled order.
    is_awaited: bool  # More answers to it are on their way.
    is_revealed: bool
    reader: Viewer

    @cached_property
    def done(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.is_done]

    @cached_property
    def marks(self) -> dict[Answer, bool]:
        """Each answer that has been checked or judged, and whether it was right or preferred."""
        if expected := self.prompt.expected:
            return {
                answer: is_correct(answer.reply.text, expected, self.prompt.match) for answer in self.done
            }
        return {answer: answer.preferred for answer in self.done if answer.preferred is not None}

    @property
    def can_be_judged(self) -> bool:
        return not self.prompt.expected and not self.is_awaited and len(self.done) > 1

    @property
    def needs_judging(self) -> bool:
        return self.can_be_judged and len(self.marks) < len(self.done)

    @cached_property
    def viewer(self) -> Viewer:
        """Until it is judged, nothing may say whose answer is whose."""
        is_unjudged = self.is_awaited or len(self.marks) < len(self.done)
        return self.reader.blinded(is_unjudged and not (self.is_revealed or self.prompt.expected))

    @property
    def winners(self) -> list[Answer]:
        return [answer for answer, is_good in self.marks.items() if is_good]


def lines_of(prompt_set: PromptSet, viewer: Viewer = OWNER) -> list[Line]:
    answers = Answer.objects.select_related("reply").defer("reply__html", "reply__prompt", "reply__reasoning")
    is_running = prompt_set.room.runs.live().exists()
    entrants = prompt_set.entrants.count()
    lines = []
    for prompt in prompt_set.prompts.prefetch_related(Prefetch("answers", answers)):
        given = list(prompt.answers.all())
        is_awaited = is_running and sum(not answer.reply.is_live for answer in given) < entrants
        lines.append(Line(prompt, given, is_awaited, prompt_set.is_revealed, viewer))
    return lines
