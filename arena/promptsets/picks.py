"""What a set gives its owner's rankings: their own verdicts, and keys' marks. Never a judge's."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import F, Q

from arena.models import Answer, PromptSet, SetPrompt
from arena.promptsets.counting import TEXTS
from arena.promptsets.lines import Line, Terms, each_line
from arena.promptsets.marks import tally_of


@dataclass(frozen=True)
class Contest:
    prompt: SetPrompt
    marks: dict[Answer, bool]  # Whether each was right or preferred.
    is_check: bool


def contests_in(prompt_set: PromptSet) -> Iterator[Contest]:
    """The checked ones, and then the owner's verdicts, oldest first. Only a few are in memory at once."""
    terms = Terms.of(prompt_set)
    tally_of(terms)
    if len(terms.entrants) < 2:
        return
    unread = ["reply__html", "reply__prompt", "reply__reasoning"]
    answers = Answer.objects.filter(repeat=0).select_related("reply", "entrant").defer(*unread)
    prompts = prompt_set.prompts.filter(~Q(counts={})).defer("counts", *TEXTS)
    for line in each_line(
        terms, prompts.order_by(F("judged_at").asc(nulls_first=True), "number"), answers=answers
    ):
        yield from _contests(line)


def _contests(line: Line) -> Iterator[Contest]:
    pairs = [answer for answer in line.whole if answer.against_baseline] if line.is_compared else []
    for answer in pairs:
        if line.rival:
            result = answer.against_baseline
            yield Contest(
                line.prompt, {answer: result in ("won", "tie"), line.rival: result in ("lost", "tie")}, False
            )
    if len(line.marks) > 1 and not any(answer in line.marks for answer in pairs):
        is_owners = bool(line.verdict) if line.is_compared else line.is_graded and bool(line.prompt.judged_at)
        yield Contest(line.prompt, line.marks, not is_owners)
