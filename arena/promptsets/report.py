"""Who won a set, by how much, and at what cost."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, permutations
from statistics import fmean

from django.template.defaultfilters import pluralize

from arena.models import Answer, Entrant
from arena.promptsets.lines import Line
from arena.promptsets.statistics import is_clear_lead, wilson_interval
from streams.speed import Speed
from streams.viewers import OWNER, Viewer

RAISE_THE_LIMIT = "Run the prompts in a new set, with more max tokens."


@dataclass
class Standing:
    entrant: Entrant
    viewer: Viewer = OWNER
    answers: list[Answer] = field(default_factory=list)
    # For each prompt, its share of the duels with the others: a win is 1 and a tie a half.
    scores: list[float] = field(default_factory=list)
    checks: list[bool] = field(default_factory=list)

    @property
    def percent(self) -> float:
        return 100 * fmean(self.scores)

    @property
    def interval(self) -> list[float]:
        return [100 * end for end in wilson_interval(fmean(self.scores), len(self.scores))]

    @property
    def correct(self) -> int:
        return sum(self.checks)

    @property
    def whole(self) -> int:
        return sum(answer.is_whole for answer in self.answers)

    @property
    def empty(self) -> int:
        return sum(answer.reply.is_empty for answer in self.answers)

    @property
    def cut(self) -> int:
        return sum(answer.is_cut for answer in self.answers)

    @property
    def errors(self) -> list[str]:
        return [answer.reply.error for answer in self.answers if answer.has_failed]

    @property
    def cost_nanos(self) -> int:
        return sum(answer.cost_nanos or 0 for answer in self.answers)

    @property
    def nanos_an_answer(self) -> int | None:
        costs = [answer.reply.cost_nanos or 0 for answer in self.answers if answer.is_whole]
        return sum(costs) // len(costs) if costs else None

    @cached_property
    def speed(self) -> Speed:
        return Speed.of(request for answer in self.answers for request in answer.reply.requests.all())

    @property
    def shortfalls(self) -> list[str]:
        """What kept it from answering in full. Each sentence follows the model's name."""
        spent = sum(answer.reply.is_empty and answer.reply.finish == "length" for answer in self.answers)
        why_empty = f"On {spent}, it reached its token limit before it answered." if spent else ""
        unread = sum(answer.is_cut and answer.reply.prompt_was_cut for answer in self.answers)
        commonest_error = max(self.errors, key=Counter(self.errors).__getitem__, default="")
        kinds = [
            (self.empty, "gave an empty answer to {}, and lost there.", why_empty),
            (unread, "read only part of {}, left out of the result.", "Raise its server's context length."),
            (self.cut - unread, "reached its token limit on {}, left out of the result.", RAISE_THE_LIMIT),
            (len(self.errors), "failed on {}, left out of the result.", commonest_error),
        ]
        return [
            f"{said.format(_prompts(count))} {advice if self.viewer.is_owner else ''}".strip()
            for count, said, advice in kinds
            if count
        ]


@dataclass(frozen=True)
class Duel:
    first: Entrant
    second: Entrant
    wins: int
    losses: int
    ties: int
    in_doubt: int  # Prompts that the second could have won, for all that is known.
    pairs: int

    @property
    def compared(self) -> int:
        return self.wins + self.losses + self.ties

    @property
    def looks_clear(self) -> bool:
        return is_clear_lead(self.wins, self.losses, self.pairs)

    @property
    def is_clear(self) -> bool:
        return is_clear_lead(self.wins, self.losses + self.in_doubt, self.pairs)

    @property
    def score(self) -> str:
        if not self.compared:
            return f"{self.first} could not be compared with {self.second} on any prompt."
        return (
            f"{self.first} beat {self.second} on {_prompts(self.wins)}, "
            f"lost on {self.losses} and tied on {self.ties}."
        )


class Report:
    def __init__(self, entrants: Iterable[Entrant], lines: Sequence[Line], viewer: Viewer = OWNER) -> None:
        standings = {entrant.pk: Standing(entrant, viewer) for entrant in entrants}
        self._lines, self.viewer = lines, viewer
        self.winner: Entrant | None = None
        self._margins: Counter[tuple[int, int, int]] = Counter()
        for line in lines:
            self._count(line, standings)
        self.standings = sorted(standings.values(), key=lambda each: -each.percent if each.scores else 1)
        self.rated = [standing for standing in self.standings if standing.scores]
        self.decided = sum(len(line.marks) > 1 for line in lines)
        self.has_checks = any(standing.checks for standing in self.standings)
        # A model that has only failed is still in the running. One that was just added is not yet.
        self._running = [each for each in self.standings if each.scores or each.cut or each.errors]
        pairs = list(combinations([standing.entrant for standing in self._running], 2))
        self.duels = [self._duel(first, second, len(pairs)) for first, second in pairs]
        self.headline, self.reading = self._conclusion()

    def _conclusion(self) -> tuple[str, str]:
        if not self.rated:
            if self._running and not any(line.needs_judging for line in self._lines):
                return "No winner", "Too many answers failed or were cut to compare the models."
            return (
                "No verdicts yet",
                "Win rates appear once two answers to a prompt have been judged or checked.",
            )
        if not any(line.winners for line in self._lines):
            return "No winner", "Every answer that counts was wrong, empty or judged bad."
        leaders = self.duels[: len(self._running) - 1]
        unclear = [duel for duel in leaders if not duel.is_clear]
        if not unclear:
            luck = "Its lead over every other model is more than luck would explain."
            self.winner = self.rated[0].entrant
            return f"{self.winner} wins", f"{leaders[0].score} {luck}"
        duel = unclear[0]
        if duel.looks_clear or duel.in_doubt > duel.compared:
            doubt = "their answers failed, were cut, are missing or are not yet judged"
            return "No winner", f"{duel.score} {_prompts(duel.in_doubt)} could change the result: {doubt}."
        if not duel.compared:
            return "No winner", duel.score
        luck = "The difference is too small to call: luck could explain it."
        return "Too close to call", f"{duel.score} {luck}"

    def _count(self, line: Line, standings: dict[int, Standing]) -> None:
        for answer in line.answers:
            standings[answer.entrant_id].answers.append(answer)
        marks = {answer.entrant_id: int(is_good) for answer, is_good in line.marks.items()}
        for one, other in permutations(marks, 2):
            self._margins[one, other, marks[one] - marks[other]] += 1
        for one, mark in marks.items():
            if line.prompt.expected:
                standings[one].checks.append(bool(mark))
            if len(marks) > 1:
                standings[one].scores.append(
                    fmean((1 + mark - marks[other]) / 2 for other in marks if other != one)
                )

    def _duel(self, first: Entrant, second: Entrant, pairs: int) -> Duel:
        wins, losses, ties = (self._margins[first.pk, second.pk, margin] for margin in (1, -1, 0))
        in_doubt = sum(_could_have_lost(first, second, line) for line in self._lines)
        if any(line.marks and not (line.verdict or line.prompt.expected) for line in self._lines):
            # Wins over empty answers come in first, and are no fair sample of the prompts still to be judged.
            in_doubt += sum(line.needs_judging and not line.verdict for line in self._lines)
        return Duel(first, second, wins, losses, ties, in_doubt, pairs)


def _could_have_lost(first: Entrant, second: Entrant, line: Line) -> bool:
    """Whether the first might have lost this prompt to the second, had both answered in full."""
    asked = {each.entrant_id: each for each in line.answers if each.is_answered or each.has_failed}
    one, other = asked.get(first.pk), asked.get(second.pk)
    if not (one or other) or all(each and (each.is_whole or each.reply.is_empty) for each in (one, other)):
        return False
    if line.prompt.expected and ((one and line.marks.get(one)) or (other and line.marks.get(other) is False)):
        return False
    return other not in line.empty


def _prompts(count: int) -> str:
    return f"{count} prompt{pluralize(count)}"
