"""What one prompt adds to its set's report. A count's name is words and numbers, with spaces between."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, permutations

from arena.models import Answer, Grade
from arena.promptsets.lines import SAMPLE, Line, shares_of
from judging.marking import Verdict
from judging.panels import Stand
from providers.catalogue.identity import is_same_model, maker_of

UNKNOWN = "-"
LONGER = 1.1  # An answer is the longer one if it is this many times the other.
THOUSANDTHS = 1000  # Counts are whole, so that taking one back leaves nothing behind.


class Counts:
    """Reads the sum of many prompts' counts."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self._counts = counts
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for name in counts:
            self._by_word[name.partition(" ")[0]].append(name)

    def of(self, *words: object) -> int:
        return self._counts.get(_name(*words), 0)

    def below(self, *words: object) -> Iterator[tuple[str, int]]:
        """The rest of each name that begins so, and its count."""
        start = f"{_name(*words)} "
        names = (name for name in self._by_word[str(words[0])] if name.startswith(start))
        return ((name.removeprefix(start), self._counts[name]) for name in names)

    def scores(self, *words: object) -> Counter[float]:
        return Counter({float(score): count for score, count in self.below(*words)})

    def judged(self, *words: object) -> tuple[Counter[tuple[float, float]], Counter[float]]:
        """The judge's scores with the owner's, in the random sample, and then its scores on the rest."""
        checked: Counter[tuple[float, float]] = Counter()
        unchecked: Counter[float] = Counter()
        for scores, count in self.below(*words):
            judges, owners = scores.split()
            if owners == UNKNOWN:
                unchecked[float(judges)] = count
            else:
                checked[float(judges), float(owners)] = count
        return checked, unchecked

    def answered(self, entrant: int) -> int:
        return sum(self.of(state, entrant) for state in ("whole", "cut", "unread", "empty", "starved"))


def _name(*words: object) -> str:
    return " ".join(f"{round(word, 4):g}" if isinstance(word, float) else str(word) for word in words)


class Count:
    """One prompt's. Its answers come with `reply_nanos` and `reply_tokens`."""

    def __init__(self, line: Line, sample_up_to: int) -> None:
        self.line = line
        self.counts: Counter[str] = Counter()
        self.labels: set[str] = set()
        self.is_sampled = (line.prompt.draw or 0) <= sample_up_to
        for answer in line.answers:
            self._answer(answer)
        self._open() if line.prompt.is_open else self._checked()
        self._judge()
        self._standing()

    def _add(self, *words: object, count: int = 1) -> None:
        if count:
            self.counts[_name(*words)] += count

    def _answer(self, answer: Answer) -> None:
        entrant, nanos = answer.entrant_id, (vars(answer)["reply_nanos"] or 0) + answer.turns_nanos
        is_counted = answer.state != Answer.State.ASKED
        self._add(
            "cost", entrant, count=answer.replaced_nanos + (nanos if is_counted else answer.turns_nanos)
        )
        if answer.is_answered:
            self._add("whole" if answer.is_whole else answer.state, entrant)
            self._add("answered_cost", entrant, count=nanos)
            self._add("tokens", entrant, count=vars(answer)["reply_tokens"] or 0)
        self._add("marking", count=answer.state == Answer.State.MARKING)
        self._add("failed", entrant, count=answer.has_failed)
        if answer.has_failed or answer.is_cut or answer.is_empty:
            self.labels.add("lost")
        if answer.own_mark is None and answer.mark in (Verdict.UNCLEAR, Verdict.UNCHECKED):
            self._add(answer.mark, entrant)
            self.labels.add("unclear")
        if not self.line.is_compared:
            mark = self.line.mark(answer)
            if (score := self.line.judges_score(answer) if mark is None else mark) is not None:
                self._add("marked", entrant)
                self._add("correct", entrant, count=int(score))

    def _checked(self) -> None:
        scores = self.line.accuracies
        for entrant, score in scores.items():
            self._add("accuracy", entrant, score)
        self._settled("checked", scores)
        self._doubts("checked_doubt")

    def _open(self) -> None:
        line = self.line
        own = {answer.entrant_id: float(mark) for answer, mark in line.marks.items()}
        if line.is_compared and line.terms.judge:
            for pair, share in self._pairs(line.owners_scores).items():
                self._add("own", *pair, share)
            for entrant, share in line.scores.items() if line.owners_scores else ():
                self._add("share", entrant, share)
        else:
            self._settled("own", own)
        self._add("walkovers", count=bool(own) and line.is_compared and not line.verdict)
        present = sorted(pk for pk, answer in line.firsts.items() if answer.is_whole or answer.is_empty)
        if line.is_graded:
            self._passes("own", own, present)
        if line.is_graded and line.is_drawn:
            self._passes("known", line.scores, present)
        for pair in combinations(present, 2):
            self._add("open", *pair)
        if line.is_drawn or not line.terms.judge:
            self._doubts("open_doubt")
        judged, checked = self._pairs(line.judges_scores), self._pairs(line.owners_scores)
        for pair, share in judged.items():
            self._add("judged", *pair, share, checked.get(pair, UNKNOWN) if self.is_sampled else UNKNOWN)
        for pair in set(combinations(present, 2)) - judged.keys() if line.is_drawn else ():
            self._add("unjudged", *pair)
        for entrant, score in line.judges_scores.items() if line.is_graded else ():
            self._add("passes", entrant, score, own.get(entrant, UNKNOWN) if self.is_sampled else UNKNOWN)

    def _passes(self, whose: str, scores: dict[int, float], present: list[int]) -> None:
        for entrant, score in scores.items():
            self._add(f"{whose}_passes", entrant, score)
        for entrant in present:
            if entrant not in scores:
                self._add(f"{whose}_waiting", entrant)
            elif not scores[entrant] and self.line.code_mark(self.line.firsts[entrant]) is False:
                self._add(f"{whose}_failed", entrant)

    def _settled(self, word: str, scores: dict[int, float]) -> None:
        for one, other in combinations(sorted(scores), 2):
            self._add(word, one, other, (1 + scores[one] - scores[other]) / 2)
        for entrant, share in shares_of(scores).items():
            self._add("share", entrant, share)

    def _pairs(self, scores: dict[int, float]) -> dict[tuple[int, int], float]:
        """The first's share against the second.

        Two that met only the baseline are as far apart as their leads over it. On one row that share may
        lie outside 0 to 1: kept within, it would halve their gap, and a margin would be met too easily.
        """
        weight = 0.5
        if self.line.is_compared:
            scores, weight = {self.line.terms.baseline: 0.5} | scores, 1
        return {
            (one, other): 0.5 + weight * (scores[one] - scores[other])
            for one, other in combinations(sorted(scores), 2)
        }

    def _doubts(self, word: str) -> None:
        """Where the first might have lost to the second, had both answered in full."""
        line = self.line
        asked = {pk: each for pk, each in line.firsts.items() if each.is_answered or each.has_failed}
        if line.prompt.is_open:
            known = {pk for pk, each in asked.items() if each.is_whole or each.is_empty}
            best, worst = set(), {pk for pk, each in asked.items() if each.is_empty}
        else:
            known = set(line.accuracies)
            best, worst = ({pk for pk, score in line.accuracies.items() if score == end} for end in (1, 0))
        for one, other in permutations([each.pk for each in line.terms.entrants], 2):
            if (
                {one, other} & asked.keys()
                and not {one, other} <= known
                and one not in best
                and other not in worst
            ):
                self._add(word, one, other)

    def _judge(self) -> None:
        line = self.line
        if not line.is_drawn:
            return
        self._add("ungraded", count=len(line.missing_grades))
        for answer in line.answers:
            grades = line.grades_of(answer)
            for grade in grades:
                self._add("readings" if grade.state == Grade.State.READ else "ungraded")
                self._add("failed_readings", count=grade.state == Grade.State.FAILED)
                if grade.rival_id and grade.score in (0, 1):
                    self._add("chose", "first" if grade.score != grade.swapped else "second")
            if grades and all(grade.state == Grade.State.READ for grade in grades):
                self._reading(answer)

    def _reading(self, answer: Answer) -> None:
        line = self.line
        is_consistent = line.is_graded or line.both_ways(answer).stand != Stand.UNDECIDED
        judges = line.judges_score(answer)
        # An owner overrules only what they disagree with, which says nothing of how often that is.
        is_fair = not answer.repeat and (self.is_sampled or line.prompt.judged_at)
        owners = line.owners_scores.get(answer.entrant_id) if is_fair else None
        self._add("judge", "judged")
        self._add("judge", "consistent", count=is_consistent)
        if not is_consistent:
            self.labels.add("flipped")
        if owners is not None and judges is not None:
            self._add("judge", "checked")
            self._add("judge", "agreed", count=is_consistent and judges == owners)
            self._add("judge", "opposed", count=abs(judges - owners) == 1)
            if judges != owners:
                self.labels.add("disputed")
        if line.is_compared and judges is not None and (rival := line.rival_of(answer)):
            longer = (answer.characters > LONGER * rival.characters) - (
                rival.characters > LONGER * answer.characters
            )
            self._leaning("longer", longer, judges, owners)
            self._leaning("kin", self._is_kin(answer) - self._is_kin(rival), judges, owners)

    def _is_kin(self, answer: Answer) -> bool:
        """Whether its model has the judge's maker."""
        judge = self.line.terms.judge
        entrant = next(each for each in self.line.terms.entrants if each.pk == answer.entrant_id)
        assert judge
        maker = maker_of(judge.model_id, judge.vendor)
        return is_same_model(judge.model_id, entrant.model_id) or bool(
            maker and maker == maker_of(entrant.model_id, entrant.vendor)
        )

    def _leaning(self, word: str, side: int, judges: float, owners: float | None) -> None:
        """`side` is 1 if the answer has what a judge may favour, and -1 if its rival has."""
        ways = {"judge": judges - 0.5}
        if owners is not None:
            ways |= {"owner": owners - 0.5, "apart": judges - owners}
        for whose, lean in ways.items():
            if lean * side:
                self._add(word, whose, "for" if lean * side > 0 else "against")

    def _standing(self) -> None:
        line, prompt, scores = self.line, self.line.prompt, self.line.scores
        self._add("decided", count=len(scores) >= min(2, len(line.terms.entrants)))
        self._add("compared", count=line.is_compared and bool(scores))
        is_good = line.winners or (line.judges_scores if line.is_compared else any(scores.values()))
        self._add("any_good", count=bool(is_good) or any(each.against_baseline for each in line.answers))
        if line.needs_judging:
            self._add("to_judge", count=len(line.pending))
            self._add("to_sample", count=len(line.pending) * ((prompt.draw or 0) <= SAMPLE))
            self._add("never_judged", count=not line.verdict)
            self.labels.add("to_judge")
        self._add("owners_verdicts", count=len(line.sittings) - len(line.pending) if prompt.judged_at else 0)
        self._add("hidden", count=line.is_hidden and bool(line.answers))
        if len(set(scores.values())) > 1:
            self.labels.add("differ")
        if not line.is_compared and scores and not any(scores.values()):
            self.labels.add("all_wrong")
        # Outside the judge's draw, code settles only the answers that fail.
        is_fair = line.is_drawn or prompt.judged_at or not (prompt.is_open and line.terms.judge)
        for entrant, score in scores.items():
            if score < (0.5 if line.is_compared else 1):
                self.labels.add(f"missed:{entrant}")
            for category in prompt.categories if is_fair else ():
                measure = "wins" if line.is_compared else "right"
                self._add("rows_in", measure, entrant, category)
                self._add("sum_in", measure, entrant, category, count=round(score * THOUSANDTHS))
            if (before := prompt.before.get(str(entrant))) is not None:
                self._add("change", entrant, (1 + score - before) / 2)
                self.labels |= {"better"} if score > before else {"worse"} if score < before else set()
        if line.is_hidden:
            self.labels &= {"to_judge"}
        for label in self.labels:
            self._add("rows", label)
        self.labels |= {"complete"} if line.is_complete else set()
        self.labels |= {"settled"} if prompt.is_open and line.owners_scores else set()
