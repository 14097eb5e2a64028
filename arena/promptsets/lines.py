"""A prompt with its answers, and how it stands."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean

from django.db.models import QuerySet

from arena.models import Answer, Entrant, Grade, PromptSet, SetJudge, SetPrompt
from judging.marking import Verdict
from judging.opinions import Opinion
from judging.panels import BothWays, Stand
from streams.viewers import OWNER, SeenReply, Viewer

SAMPLE = 40  # The random prompts that the owner is asked to judge, to measure a judge by.
LINES_AT_ONCE = 100
SCORES = {"won": 1.0, "lost": 0.0, "tie": 0.5, "all bad": 0.5}


@dataclass
class Terms:
    """What holds for all the prompts of a set."""

    prompt_set: PromptSet
    entrants: list[Entrant]
    judge: SetJudge | None

    @classmethod
    def of(cls, prompt_set: PromptSet) -> "Terms":
        judge = SetJudge.objects.filter(prompt_set=prompt_set).first()
        return cls(prompt_set, list(prompt_set.entrants.all()), judge)

    @property
    def baseline(self) -> int:
        return self.entrants[0].pk

    def names(self, viewer: Viewer = OWNER) -> dict[int, str]:
        """Entries of one model are told apart by their numbers."""
        models = {each.pk: each.model if viewer.is_owner else each.public_model for each in self.entrants}
        times = Counter(models.values())
        return {
            pk: f"{model} #{number}" if times[model] > 1 else model
            for number, (pk, model) in enumerate(models.items(), 1)
        }


@dataclass
class Line:
    """Its answers are checked by code, graded one by one as pass or fail, or compared with each other."""

    terms: Terms
    prompt: SetPrompt
    answers: list[Answer]  # In their shuffled order.
    grades: list[Grade]
    reader: Viewer = OWNER

    @property
    def is_graded(self) -> bool:
        return self.prompt.is_open and (self.prompt.is_pass_or_fail or len(self.terms.entrants) == 1)

    @property
    def is_compared(self) -> bool:
        return self.prompt.is_open and not self.is_graded

    @property
    def is_drawn(self) -> bool:
        """Whether the judge reads it."""
        return bool(self.terms.judge and self.prompt.draw and self.prompt.draw <= self.terms.judge.rows)

    @cached_property
    def by_entrant(self) -> dict[int, list[Answer]]:
        found = defaultdict(list)
        for answer in sorted(self.answers, key=lambda each: each.repeat):
            found[answer.entrant_id].append(answer)
        return dict(found)

    @cached_property
    def firsts(self) -> dict[int, Answer]:
        """By entrant. The owner judges only the first of a prompt's repeats."""
        return {answer.entrant_id: answer for answer in self.answers if not answer.repeat}

    @cached_property
    def whole(self) -> list[Answer]:
        return [answer for answer in self.firsts.values() if answer.is_whole]

    @cached_property
    def empty(self) -> list[Answer]:
        return [answer for answer in self.firsts.values() if answer.is_empty]

    @cached_property
    def cut(self) -> list[Answer]:
        return [answer for answer in self.firsts.values() if answer.is_cut]

    @cached_property
    def is_complete(self) -> bool:
        return sum(each.is_answered or each.has_failed for each in self.firsts.values()) == len(
            self.terms.entrants
        )

    # What code and the owner say.

    def code_mark(self, answer: Answer) -> bool | None:
        if answer.is_empty or (answer.is_whole and answer.mark in (Verdict.WRONG, Verdict.UNCLEAR)):
            return False
        return True if answer.is_whole and answer.mark == Verdict.RIGHT and not self.prompt.is_open else None

    def mark(self, answer: Answer) -> bool | None:
        """Right or wrong, for a prompt whose answers are not compared."""
        return self.code_mark(answer) if answer.own_mark is None else answer.own_mark

    @cached_property
    def verdict(self) -> dict[Answer, bool]:
        """The owner's. One that preferred only an answer that was cut says nothing of the others."""
        judged = {answer: answer.preferred for answer in self.whole if answer.preferred is not None}
        return judged if any(judged.values()) or not any(answer.preferred for answer in self.cut) else {}

    @cached_property
    def marks(self) -> dict[Answer, bool]:
        """Each first answer that code or the owner has settled, and whether it was right or preferred."""
        if not self.is_compared:
            return {each: mark for each in self.firsts.values() if (mark := self.mark(each)) is not None}
        lost = dict.fromkeys(self.empty, False)
        if self.verdict:
            return self.verdict | lost
        # Against empty answers alone, there is nothing to judge.
        is_walkover = lost and len(self.whole) < 2 and self.is_complete
        return dict.fromkeys(self.whole, True) | lost if is_walkover else {}

    @property
    def winners(self) -> list[Answer]:
        return [answer for answer, is_good in self.marks.items() if is_good]

    @cached_property
    def rival(self) -> Answer | None:
        return self.firsts.get(self.terms.baseline)

    def owners_share(self, answer: Answer) -> float | None:
        """Against the baseline's answer. A pick of a third answer says nothing of these two."""
        rival = self.rival
        if not rival or rival == answer:
            return None
        if answer.against_baseline:
            return SCORES[answer.against_baseline]
        if (walkover := _walkover(answer, rival)) is not None:
            return walkover
        mine, theirs = self.verdict.get(answer), self.verdict.get(rival)
        if mine is None or theirs is None or (self.winners and not (mine or theirs)):
            return None
        return (1 + mine - theirs) / 2

    @cached_property
    def sittings(self) -> list[list[Answer]]:
        """What the owner can be shown at once: one answer to pass or fail, or all to compare."""
        if self.is_graded:
            return [[answer] for answer in self.whole if self.code_mark(answer) is None]
        return [self.whole] if self.is_compared and len(self.whole) > 1 else []

    @cached_property
    def pending(self) -> list[list[Answer]]:
        """What lacks the owner's verdict.

        A judge is checked on each answer against the baseline's. Shown in pairs, the baseline's would be
        the one that comes again. So the owner picks the best, then the best of the rest, until it is placed.
        """
        if self.is_graded:
            return [shown for shown in self.sittings if shown[0].own_mark is None]
        if not self.terms.judge:
            return self.sittings if len(self.verdict) < len(self.whole) else []
        rest = [answer for answer in self.whole if self.owners_share(answer) is None]
        return [rest] if self.sittings and self.rival in rest and len(rest) > 1 else []

    @property
    def needs_judging(self) -> bool:
        return bool(self.pending) and (self.is_drawn or not self.terms.judge)

    # What the judge says.

    def rival_of(self, answer: Answer) -> Answer | None:
        rivals = self.by_entrant.get(self.terms.baseline, [])
        return next((each for each in rivals if each.repeat == answer.repeat and each != answer), None)

    def grades_of(self, answer: Answer) -> list[Grade]:
        return [
            each
            for each in self.grades
            if each.answer_id == answer.pk and bool(each.rival_id) == self.is_compared
        ]

    @cached_property
    def missing_grades(self) -> list[Grade]:
        """Not saved."""
        grades = []
        for answer in self.answers if self.is_drawn else ():
            if not answer.is_whole or self.grades_of(answer):
                continue
            if self.is_graded and self.code_mark(answer) is None:
                grades.append(Grade(judge=self.terms.judge, answer=answer))
            elif self.is_compared and (rival := self.rival_of(answer)) and rival.is_whole:
                grades += [
                    Grade(judge=self.terms.judge, answer=answer, rival=rival, swapped=way)
                    for way in (False, True)
                ]
        return grades

    def both_ways(self, answer: Answer) -> BothWays:
        """This answer is entrant 0, and the baseline's is 1."""
        winners = {1.0: 0, 0.0: 1, 0.5: None}
        read = {
            each.swapped: Opinion((0, 0), ("", ""), winners[each.score])
            for each in self.grades_of(answer)
            if each.score is not None
        }
        return BothWays(read.get(False), read.get(True))

    def judges_score(self, answer: Answer) -> float | None:
        """Whether it passed, or its share against the baseline's answer. A change of mind is a tie."""
        if not self.is_drawn:
            return None
        if self.is_graded:
            return (
                0.0
                if self.code_mark(answer) is False
                else next((each.score for each in self.grades_of(answer)), None)
            )
        if not (rival := self.rival_of(answer)):
            return None
        if (both := self.both_ways(answer)).stand == Stand.UNREAD:
            return _walkover(answer, rival)
        return 0.5 if both.winner is None else 1.0 - both.winner

    # By entrant, with its repeats counted once.

    @cached_property
    def accuracies(self) -> dict[int, float]:
        return _means({pk: map(self.mark, answers) for pk, answers in self.by_entrant.items()})

    @cached_property
    def judges_scores(self) -> dict[int, float]:
        return _means({pk: map(self.judges_score, answers) for pk, answers in self.by_entrant.items()})

    @cached_property
    def owners_scores(self) -> dict[int, float]:
        """On the same scale as the judge's."""
        score = self.owners_share if self.is_compared else self.mark
        return _means({pk: [score(answer)] for pk, answer in self.firsts.items()})

    @cached_property
    def scores(self) -> dict[int, float]:
        """The best that is known of each: how right it was, or its share against the others."""
        if not self.prompt.is_open:
            return self.accuracies
        if self.is_compared and not self.terms.judge:
            return shares_of({answer.entrant_id: float(mark) for answer, mark in self.marks.items()})
        known = self.judges_scores | self.owners_scores
        return known | (
            {self.terms.baseline: 1 - fmean(known.values())} if self.is_compared and known else {}
        )

    # What may be shown.

    @cached_property
    def is_hidden(self) -> bool:
        """Until the owner has judged it, nothing may say whose answer is whose, or what the judge said."""
        draw = self.prompt.draw
        if self.terms.prompt_set.is_revealed or draw is None:
            return False
        if self.terms.judge and not (self.is_drawn and draw <= SAMPLE):
            return False
        if not self.is_complete:
            return True
        # An answer that failed may yet come, and be judged with these.
        may_come = self.is_compared and len(self.terms.entrants) - len(self.empty) - len(self.cut) > 1
        is_unjudged = not self.prompt.judged_at and any(each not in self.marks for each in self.whole)
        return bool(self.pending) or (may_come and is_unjudged)

    def is_named(self, answer: Answer) -> bool:
        """An answer that the report counts is named, even while a later model's awaits its verdict."""
        is_counted = self.is_compared and not self.terms.judge and answer in self.marks
        return is_counted or not self.is_hidden or len(self.terms.entrants) == 1

    def viewer_of(self, answer: Answer) -> Viewer:
        return self.reader.blinded(not self.is_named(answer))

    def see(self, answer: Answer) -> SeenReply:
        return SeenReply(answer.reply, self.viewer_of(answer))

    def result(self, answer: Answer) -> tuple[str, str]:
        """In a word, and whose word it is: "check", "owner" or "judge". Both are empty while it is hidden."""
        if not self.is_named(answer):
            return "", ""
        if not self.is_compared and (mark := self.mark(answer)) is not None:
            return "correct" if mark else "wrong", "check" if answer.own_mark is None else "owner"
        if self.is_compared and answer.against_baseline:
            return answer.against_baseline, "owner"
        if self.is_compared and answer in self.marks:
            whose = "owner" if self.verdict else "check"
            if len(self.winners) in (0, len(self.marks)):
                return "tie" if self.winners else "all bad", whose
            return "won" if self.marks[answer] else "lost", whose
        score = self.judges_score(answer)
        if self.is_compared and len(self.terms.entrants) == 2 and answer.entrant_id == self.terms.baseline:
            other = next((each for each in self.answers if self.rival_of(each) == answer), None)
            score = None if not other or (theirs := self.judges_score(other)) is None else 1 - theirs
        if score is None or self.is_hidden:
            return "", ""
        words = {1.0: "won", 0.5: "tie", 0.0: "lost"} if self.is_compared else {1.0: "correct", 0.0: "wrong"}
        return words[score], "judge"


def shares_of(scores: dict[int, float]) -> dict[int, float]:
    """Each one's share of its duels with the others: a win is 1 and a tie a half."""
    others = len(scores) - 1
    total = sum(scores.values())
    return {pk: (1 + score - (total - score) / others) / 2 for pk, score in scores.items() if others}


def _walkover(answer: Answer, rival: Answer) -> float | None:
    if (answer.is_empty or rival.is_empty) and all(
        each.is_empty or each.is_whole for each in (answer, rival)
    ):
        return (1 + answer.is_whole - rival.is_whole) / 2
    return None


def _means(scores: dict[int, Iterable[float | None]]) -> dict[int, float]:
    known = {pk: [score for score in each if score is not None] for pk, each in scores.items()}
    return {pk: fmean(each) for pk, each in known.items() if each}


def lines_of(
    terms: Terms,
    prompts: Sequence[SetPrompt],
    viewer: Viewer = OWNER,
    answers: QuerySet[Answer] | None = None,
) -> list[Line]:
    """`answers` says what is read with each answer. By default that is its reply."""
    answers = Answer.objects.select_related("reply").defer("reply__prompt") if answers is None else answers
    given: dict[int, list[Answer]] = defaultdict(list)
    graded: dict[int, list[Grade]] = defaultdict(list)
    prompt_of = {}
    for answer in answers.filter(prompt__in=[prompt.pk for prompt in prompts]):
        given[answer.prompt_id].append(answer)
        prompt_of[answer.pk] = answer.prompt_id
    if terms.judge and (drawn := [prompt.pk for prompt in prompts if prompt.is_open]):
        for grade in Grade.objects.filter(answer__prompt__in=drawn):
            if grade.answer_id in prompt_of:
                graded[prompt_of[grade.answer_id]].append(grade)
    return [Line(terms, prompt, given[prompt.pk], graded[prompt.pk], viewer) for prompt in prompts]


def each_line(
    terms: Terms,
    prompts: QuerySet[SetPrompt],
    viewer: Viewer = OWNER,
    answers: QuerySet[Answer] | None = None,
) -> Iterator[Line]:
    """However many there are, only a few are in memory."""
    ids = iter(list(prompts.values_list("pk", flat=True)))
    size = max(LINES_AT_ONCE // terms.prompt_set.repeats, 1)
    while some := list(islice(ids, size)):
        # By id alone: with the set named too, SQLite would go through all its prompts for each few.
        deferred, is_deferring = prompts.query.deferred_loading
        rows = SetPrompt.objects.defer(*deferred) if is_deferring else SetPrompt.objects.only(*deferred)
        found = rows.in_bulk(some)
        yield from lines_of(terms, [found[pk] for pk in some if pk in found], viewer, answers)
