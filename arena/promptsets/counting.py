"""Keeps a set's tally equal to the sum of its prompts' counts, a few prompts at a time."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Count as CountOf
from django.db.models import F, Q, QuerySet

from arena.models import Answer, AnswerTurn, SetPrompt, SetTally
from arena.promptsets.counts import Count
from arena.promptsets.lines import LINES_AT_ONCE, Line, Terms, lines_of
from streams.models import Reply, Request
from streams.speed import Speed, Timed

TEXTS = ["text", "system", "history", "follow_ups", "options", "keys", "reference", "rubric"]


def label(name: str) -> str:
    """As `SetPrompt.labels` holds it. No name has a line break."""
    return f"\n{name}\n"


def labels_for(categories: list[str], others: Collection[str] = ()) -> str:
    return "".join(map(label, [*sorted(others), *(f"in:{name}" for name in categories)]))


def counted_answers() -> QuerySet[Answer]:
    replies = {"reply_nanos": "cost_nanos", "reply_tokens": "output_tokens", "is_concealed": "concealed"}
    return Answer.objects.annotate(**{name: F(f"reply__{field}") for name, field in replies.items()})


@contextmanager
def counting(terms: Terms) -> Iterator["Counting"]:
    """The caller holds the set's live run, if it has one. Whoever changes an answer or a verdict recounts."""
    with transaction.atomic():
        tallies = SetTally.objects.select_for_update(of=["self"]).annotate(
            is_revealed=F("prompt_set__is_revealed")
        )
        tally = tallies.get(prompt_set=terms.prompt_set)
        terms.prompt_set.is_revealed = tally.is_revealed
        counter = Counting(terms, tally)
        yield counter
        counter.save()


class Counting:
    def __init__(self, terms: Terms, tally: SetTally) -> None:
        self.terms, self.tally = terms, tally
        self.counts = Counter(tally.counts or {})
        self._is_sample_stale = False

    def recount(self, prompt_ids: Collection[int]) -> None:
        ids = iter(prompt_ids)
        while some := list(islice(ids, LINES_AT_ONCE)):
            prompts = list(SetPrompt.objects.filter(pk__in=some).defer(*TEXTS).order_by())
            lines = lines_of(self.terms, prompts, answers=counted_answers())
            for line in lines:
                self._recount(line)
            _name(
                [
                    each
                    for line in lines
                    for each in line.answers
                    if vars(each)["is_concealed"] and line.is_named(each)
                ]
            )

    def recount_where(self, *conditions: Q, **fields: Any) -> None:
        prompts = self.terms.prompt_set.prompts.filter(*conditions, **fields)
        self.recount(list(prompts.order_by().values_list("pk", flat=True)))

    def note_speeds(self) -> None:
        """It reads every request, so it is done once as a run ends."""
        self.tally.speeds, self.tally.errors = {}, {}
        for entrant in self.terms.entrants:
            timed = Request.objects.values_list(*Timed._fields)
            earlier_turns = AnswerTurn.objects.filter(answer__entrant=entrant).values("reply")
            requests = [
                *timed.filter(reply__set_answer__entrant=entrant),
                *timed.filter(reply__in=earlier_turns),
            ]
            self.tally.speeds[str(entrant.pk)] = asdict(Speed.of(map(Timed._make, requests)))
            failed = entrant.answers.filter(state__in=[Answer.State.FAILED, Answer.State.AGAIN])
            errors = failed.values_list("reply__error").annotate(times=CountOf("pk")).order_by("-times")
            self.tally.errors |= {str(entrant.pk): error for error, _ in errors[:1]}

    def save(self) -> None:
        if self._is_sample_stale:
            self._follow_sample()
        self.tally.counts = {name: count for name, count in self.counts.items() if count}
        self.tally.save()

    def _recount(self, line: Line) -> None:
        prompt, count = line.prompt, Count(line, self.tally.sample_up_to)
        self.counts.subtract(prompt.counts)
        self.counts.update(count.counts)
        standing = {
            "counts": dict(count.counts),
            "labels": labels_for(prompt.categories, count.labels),
            "differs": "differ" in count.labels,
            "is_hidden": line.is_hidden,
            "to_judge": line.needs_judging,
            "to_grade": bool(line.missing_grades),
        }
        self._is_sample_stale |= line.is_drawn
        if changed := {name: value for name, value in standing.items() if getattr(prompt, name) != value}:
            SetPrompt.objects.filter(pk=prompt.pk).update(**changed)

    def _follow_sample(self) -> None:
        """The owner's verdicts are a random sample only as far as they skip no prompt of the draw."""
        assert self.terms.judge
        waiting = (
            self.terms.prompt_set.prompts.filter(to_judge=True)
            .order_by("draw")
            .values_list("draw", flat=True)
        )
        before, now = self.tally.sample_up_to, (waiting.first() or self.terms.judge.rows + 1) - 1
        if now != before:
            self.tally.sample_up_to = now
            settled = Q(labels__contains=label("settled"))
            self.recount_where(settled, draw__gt=min(before, now), draw__lte=max(before, now))


def _name(answers: list[Answer]) -> None:
    if answers:
        earlier_turns = list(AnswerTurn.objects.filter(answer__in=answers).values_list("reply", flat=True))
        Reply.objects.filter(pk__in=[*earlier_turns, *(each.reply_id for each in answers)]).update(
            concealed=False
        )
