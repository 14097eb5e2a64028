"""Which model, by how much, how sure, and at what cost. It reads only the set's tally."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean

from django.template.defaultfilters import pluralize

from arena.models import Entrant
from arena.promptsets.audit import Audit
from arena.promptsets.counts import THOUSANDTHS, Counts
from arena.promptsets.duels import Basis, Duel, judged_estimate
from arena.promptsets.lines import Terms
from arena.promptsets.marks import tally_of
from judging.intervals import Rate, is_clear_lead, mean, paired, wilson
from streams.speed import Speed
from streams.viewers import OWNER, Viewer

RAISE_THE_LIMIT = "Press Run again, and raise Max tokens."


@dataclass(frozen=True)
class Change:
    """Against the set that this is a rerun of, on the rows that count in both."""

    better: int
    worse: int
    rows: int
    points: Rate
    is_real: bool  # More than noise.


@dataclass(frozen=True)
class Category:
    name: str
    rows: int
    percents: list[float | None]  # In the order of the standings.


class Standing:
    def __init__(self, report: "Report", entrant: Entrant) -> None:
        self._report, self._counts, self.entrant = report, report.counts, entrant
        self.pk, self.name = entrant.pk, report.names[entrant.pk]
        self.hue = report.terms.entrants.index(entrant)
        self.whole, self.failed, self.correct, self.marked, self.unclear, self.cost_nanos = (
            self._counts.of(word, self.pk)
            for word in ("whole", "failed", "correct", "marked", "unclear", "cost")
        )
        self.empty = self._counts.of("empty", self.pk) + self._counts.of("starved", self.pk)
        self.cut = self._counts.of("cut", self.pk) + self._counts.of("unread", self.pk)
        self.asked = self._counts.answered(self.pk) + self.failed
        self.speed = Speed(**report.tally.speeds.get(str(self.pk), {}))

    def __str__(self) -> str:
        return self.name

    @property
    def model(self) -> str | None:
        return self._report.viewer.model_name(self.entrant)

    @cached_property
    def accuracy(self) -> Rate | None:
        """On the rows that have a key."""
        return wilson(scores) if (scores := self._counts.scores("accuracy", self.pk)) else None

    @cached_property
    def passing(self) -> tuple[Rate, Basis] | None:
        """On the rows that are judged as pass or fail."""
        checked, unchecked = self._counts.judged("passes", self.pk)
        own, known = (
            self._counts.scores(f"{whose}_passes", self.pk) - self._early_fails(whose)
            for whose in ("own", "known")
        )
        unchecked -= self._early_fails("known")
        if not (self._counts.of("readings") and (checked or unchecked)) or own.total() >= known.total():
            return (wilson(own), Basis.DIRECT) if own else None
        estimate, basis = judged_estimate(checked, unchecked)
        return estimate.rate() if basis == Basis.CORRECTED else wilson(known), basis

    def _early_fails(self, whose: str) -> Counter[float]:
        """Code fails its answers all at once, so they count only in step with the verdicts on the others."""
        failed, waiting = (self._counts.of(f"{whose}_{word}", self.pk) for word in ("failed", "waiting"))
        judged = self._counts.scores(f"{whose}_passes", self.pk).total() - failed
        return Counter({0.0: round(failed * waiting / (judged + waiting))} if waiting else {})

    @property
    def pass_rate(self) -> Rate | None:
        return self.passing[0] if self.passing else None

    @cached_property
    def win_rate(self) -> Rate | None:
        """Against all the others. With a judge it is against the baseline, whose own is against the rest."""
        report = self._report
        if not report.is_against_baseline:
            return wilson(scores) if (scores := self._counts.scores("share", self.pk)) else None
        rivals = (
            report.names.keys() - {self.pk} if self.pk == report.terms.baseline else [report.terms.baseline]
        )
        rates = [rate for rival in rivals if (rate := Duel.of(self._counts, self.pk, rival, 1).rate)]
        return (
            Rate(*map(fmean, zip(*(vars(rate).values() for rate in rates), strict=True))) if rates else None
        )

    @property
    def quality(self) -> Rate | None:
        return getattr(self, self._report.measure)

    @property
    def nanos_a_thousand(self) -> int | None:
        """For 1,000 prompts, asked once each."""
        answered = self._counts.answered(self.pk)
        return 1000 * self._counts.of("answered_cost", self.pk) // answered if answered else None

    @cached_property
    def change(self) -> Change | None:
        if not (scores := self._counts.scores("change", self.pk)):
            return None
        better, worse = (
            sum(n for score, n in scores.items() if (score - 0.5) * side > 0) for side in (1, -1)
        )
        points = Rate(*(200 * each - 100 for each in vars(paired(scores).rate()).values()))
        is_real = is_clear_lead(*sorted([better, worse], reverse=True)) and (mean(scores) > 0.5) == (
            better > worse
        )
        return Change(better, worse, scores.total(), points, is_real)

    @property
    def shortfalls(self) -> list[str]:
        """What kept it from answering in full. Each sentence follows the model's name."""
        spent, unread, unchecked = (
            self._counts.of(word, self.pk) for word in ("starved", "unread", "unchecked")
        )
        why_empty = f"On {spent:,}, it reached its token limit before it answered." if spent else ""
        kinds = [
            (self.empty, "gave an empty answer to {}, and lost there.", why_empty),
            (
                self.unclear,
                "gave no clear final answer to {}, which counts as wrong.",
                "You can overrule any mark.",
            ),
            (unread, "read only part of {}, left out of the result.", "Raise its server's context length."),
            (self.cut - unread, "reached its token limit on {}, left out of the result.", RAISE_THE_LIMIT),
            (
                unchecked,
                "could not be checked on {}, left out of the result.",
                "Make the pattern or schema simpler.",
            ),
            (
                self.failed,
                "failed on {}, left out of the result.",
                self._report.tally.errors.get(str(self.pk), ""),
            ),
        ]
        is_owner = self._report.viewer.is_owner
        noun = "prompt" if self._report.terms.prompt_set.repeats == 1 else "repeat"
        return [
            f"{said.format(f'{count:,} {noun}{pluralize(count)}')} {advice if is_owner else ''}".strip()
            for count, said, advice in kinds
            if count
        ]


class Report:
    def __init__(self, terms: Terms, viewer: Viewer = OWNER) -> None:
        self.terms, self.viewer, self.tally = terms, viewer, tally_of(terms)
        self.counts, self.names = Counts(self.tally.counts or {}), terms.names(viewer)
        self.audit = Audit(self.counts) if terms.judge else None
        self.is_against_baseline = bool(self.counts.of("readings")) and len(terms.entrants) > 1
        self.decided = self.counts.of("decided")
        entered = [Standing(self, entrant) for entrant in terms.entrants]
        self.entries = {each.pk: each for each in entered}  # The baseline comes first.
        self.measure = self._measure(entered)
        self.standings = sorted(entered, key=self._place)
        self.rated = [standing for standing in self.standings if standing.quality]
        # A model that has only failed is still in the running. One that was just added is not yet.
        self.running = [each for each in self.standings if each.quality or each.cut or each.failed]
        pairs = list(combinations(self.running, 2))
        self.duels = [Duel.of(self.counts, one.pk, other.pk, len(pairs)) for one, other in pairs]

    def duel(self, first: Standing, second: Standing) -> Duel:
        return Duel.of(self.counts, first.pk, second.pk, max(len(self.duels), 1))

    @property
    def named_duels(self) -> list[tuple[Standing, Standing, Duel]]:
        return [(self.entries[each.first], self.entries[each.second], each) for each in self.duels]

    @property
    def has_marks(self) -> bool:
        return any(standing.marked for standing in self.standings)

    @property
    def changed(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.change]

    @cached_property
    def splits(self) -> list[tuple[str, list[Category]]]:
        """By category: the share that was right, and the win rate. Each is given only if it has rows."""
        found = [
            (title, self._categories(word)) for word, title in [("right", "Right"), ("wins", "Win rate")]
        ]
        return [(title, categories) for title, categories in found if categories]

    def _categories(self, measure: str) -> list[Category]:
        rows = [Counter(dict(self.counts.below("rows_in", measure, each.pk))) for each in self.standings]

        def percent(standing: Standing, name: str, count: int) -> float | None:
            return (
                100 * self.counts.of("sum_in", measure, standing.pk, name) / THOUSANDTHS / count
                if count
                else None
            )

        return [
            Category(
                name,
                max(each[name] for each in rows),
                [
                    percent(standing, name, each[name])
                    for standing, each in zip(self.standings, rows, strict=True)
                ],
            )
            for name in sorted({name for each in rows for name in each}, key=str.casefold)
        ]

    def _measure(self, entered: list[Standing]) -> str:
        """The name of the rate that covers the set."""
        has = [name for name in ("accuracy", "pass_rate") if any(getattr(each, name) for each in entered)]
        is_mixed = len(has) > 1 and len(entered) > 1
        return "win_rate" if self.counts.of("compared") or is_mixed or not has else has[0]

    def _place(self, standing: Standing) -> tuple[float, float]:
        """By the rows that they share. Against the baseline, the baseline itself is even."""
        rate = standing.win_rate or standing.quality
        if not rate:
            return 1, 0
        is_even = self.is_against_baseline and standing.pk == self.terms.baseline
        return -0.5 if is_even else -rate.value, standing.nanos_a_thousand or 0
