"""What a set still has to do, what that will cost, and whether a limit will end it first.

It rehearses a sample of the prompts, each of which stands for many, so it is as quick for any size of set.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from uuid import UUID

from django.db.models import Exists, OuterRef, Sum

from arena.models import Answer, Entrant, SetJudge, SetPrompt
from arena.promptsets.counts import Counts
from arena.promptsets.lines import Terms
from arena.promptsets.prompts import Shown, judge_prompt, request_for
from providers.calling.tokens import likely_prompt_tokens
from providers.catalogue.choices import Choice, ModelUnavailable, choice_for
from providers.catalogue.required_prices import unpriced_among
from providers.events import Usage
from providers.models import UsesModel
from streams.money.budgets import money_left
from streams.money.forecast import Forecast, PlannedCall, Wave, forecast, seconds_a_token
from streams.money.meter import Cost

ANSWERING, JUDGING = "prompt_set", "set_judge"  # The kinds of a set's runs.
USUAL_ANSWER_TOKENS = 400
USUAL_REASONING_TOKENS = 1500
USUAL_VERDICT_TOKENS = 120
REHEARSED_ROWS, REHEARSED_VERDICTS = 40, 10
TRIAL_ROWS = 10
NO_PRICE = "Its price is unknown."
TO_ASK = [Answer.State.DUE, Answer.State.FAILED, Answer.State.AGAIN]


@dataclass(frozen=True)
class Calls(PlannedCall):
    """Calls that are alike, and go one after another."""

    total: Cost = field(default=Cost(0))

    @classmethod
    def like(cls, call: PlannedCall, times: float, measured_nanos: float | None) -> "Calls":
        nanos, site_nanos = call.cost.nanos or 0, call.cost.site_nanos
        if measured_nanos is not None:
            nanos, site_nanos = round(measured_nanos), round(site_nanos * measured_nanos / (nanos or 1))
        before = max(times - 1, 0)
        hold = Cost(
            (call.hold.nanos or 0) + round(before * nanos), call.hold.site_nanos + round(before * site_nanos)
        )
        total = Cost(round(times * nanos), round(times * site_nanos))
        return cls(
            call.model, call.likely, hold, max(round(times * call.worst_nanos), total.nanos or 0), total
        )

    @property
    def cost(self) -> Cost:
        return self.total


@dataclass
class Share:
    """What one entrant, or the judge, has left to do."""

    row: UsesModel
    name: str
    calls: int
    model: Choice | None = None
    problem: str = ""
    usual_tokens: int = 0
    is_measured: bool = False  # Its likely cost is that of its own answers in this set.
    seconds: float = 0  # With one slot.
    planned: list[tuple[int, Calls]] = field(default_factory=list)  # With their prompt's place in the order.

    @property
    def likely(self) -> int:
        return sum(calls.cost.nanos or 0 for _, calls in self.planned)

    @property
    def worst(self) -> int:
        return sum(calls.worst_nanos for _, calls in self.planned)


@dataclass(frozen=True)
class Estimate:
    answering: list[Share]
    judging: Share | None
    forecast: Forecast
    judge_nanos: int  # Set aside from what the answers may spend.
    trial_nanos: int

    @property
    def shares(self) -> list[Share]:
        return [*self.answering, *filter(None, [self.judging])]

    @property
    def calls(self) -> int:
        return sum(share.calls for share in self.shares)

    @property
    def likely(self) -> int:
        return self.forecast.full_likely_nanos

    @property
    def worst(self) -> int:
        return self.forecast.full_worst_nanos

    @property
    def is_measured(self) -> bool:
        return all(share.is_measured for share in self.shares)

    @property
    def unpriced(self) -> list[Choice]:
        return unpriced_among(share.model for share in self.shares if share.model)


def answers_left(terms: Terms, counts: Counts, entrant: Entrant) -> int:
    return terms.prompt_set.size * terms.prompt_set.repeats - counts.answered(entrant.pk)


def estimate(
    terms: Terms, counts: Counts, budget_nanos: int, *, only_judge: bool = False, is_new_judge: bool = False
) -> Estimate:
    prompt_set = terms.prompt_set
    shares = [_answering(terms, counts, entrant, only_judge) for entrant in terms.entrants]
    answering = [share for share in shares if share.calls]
    judging = _judging(terms, counts, terms.judge, shares, is_new_judge) if terms.judge else None
    left = money_left(prompt_set.room_id, budget_nanos)
    needed = judging.likely + (judging.planned[0][1].hold.nanos or 0) if judging and judging.planned else 0
    set_aside = min(needed, left // 2) if answering else 0
    by_number = defaultdict(list)
    for number, calls in (each for share in answering for each in share.planned):
        by_number[number].append(calls)
    waves = [Wave(number, calls, set_aside) for number, calls in sorted(by_number.items())]
    waves += [Wave(number, [calls]) for number, calls in (judging.planned if judging else ())]
    expected = forecast(prompt_set.room, waves, left, math.inf)
    expected.seconds = _seconds(answering) + _seconds([judging] if judging else [])
    trial = (
        sum(share.likely for share in answering) * TRIAL_ROWS / max(prompt_set.size * prompt_set.repeats, 1)
    )
    if judging:
        drawn = min(prompt_set.open_rows, terms.judge.rows if terms.judge else 0) * prompt_set.repeats
        trial += judging.likely * TRIAL_ROWS * prompt_set.open_rows / prompt_set.size / drawn
    return Estimate(answering, judging, expected, set_aside, round(trial))


def _share(terms: Terms, row: UsesModel, name: str, calls: int, usual: int) -> Share:
    try:
        model = choice_for(row, terms.prompt_set.owner_id)
    except ModelUnavailable as error:
        return Share(row, name, calls, problem=str(error), usual_tokens=usual)
    usual = USUAL_REASONING_TOKENS if model.facts.reasoning else usual
    return Share(row, name, calls, model, "" if model.facts.price else NO_PRICE, usual)


def _answering(terms: Terms, counts: Counts, entrant: Entrant, only_judge: bool) -> Share:
    left, answered = 0 if only_judge else answers_left(terms, counts, entrant), counts.answered(entrant.pk)
    if not (left or terms.judge):
        return Share(entrant, "", 0)
    share = _share(terms, entrant, terms.names()[entrant.pk], left, USUAL_ANSWER_TOKENS)
    if answered:
        share.usual_tokens, share.is_measured = round(counts.of("tokens", entrant.pk) / answered), True
    if not left or not share.model or share.problem or not (prompts := _rehearsed(terms, entrant)):
        return share
    measured = counts.of("answered_cost", entrant.pk) / answered if answered else None
    calls = [_calls_for(terms, entrant, prompt, share.model, share.usual_tokens) for prompt in prompts]
    _plan(terms, share, [prompt.lot for prompt in prompts], calls, measured)
    share.calls = round(left * fmean(map(len, calls)))
    return share


def _rehearsed(terms: Terms, entrant: Entrant) -> list[SetPrompt]:
    """Prompts that it has yet to answer, spread evenly."""
    prompt_set = terms.prompt_set
    step = max(math.ceil((prompt_set.size - entrant.asked_up_to) / REHEARSED_ROWS), 1)
    lots = [*range(entrant.asked_up_to + 1, prompt_set.size + 1, step), prompt_set.size]
    answered = entrant.answers.filter(prompt=OuterRef("pk"), repeat=prompt_set.repeats - 1)
    fresh = prompt_set.prompts.filter(~Exists(answered), lot__in=lots).defer("counts")
    again = entrant.answers.filter(state__in=TO_ASK).order_by().values_list("prompt", flat=True)
    found = {*fresh, *SetPrompt.objects.filter(pk__in=list(again[:REHEARSED_VERDICTS])).defer("counts")}
    return sorted(found, key=lambda prompt: prompt.lot) or list(prompt_set.prompts.order_by("lot")[:1])


def _calls_for(
    terms: Terms, entrant: Entrant, prompt: SetPrompt, model: Choice, usual: int
) -> list[PlannedCall]:
    request = request_for(terms.prompt_set, entrant, prompt, model.facts)
    calls = [PlannedCall.of_prompt(model, request, usual)]
    for turn in range(1, len(prompt.follow_ups) + 1):
        longer = request_for(terms.prompt_set, entrant, prompt, model.facts, [""] * turn)
        said = calls[0].likely.output_tokens
        likely = Usage(likely_prompt_tokens(longer) + turn * said, said)
        worst = Cost.at_worst(
            model.facts, likely.input_tokens + turn * request.max_tokens, request.max_tokens
        )
        calls.append(PlannedCall.of_size(model, likely, request.max_tokens, worst.nanos or 0))
    return calls


def _judging(
    terms: Terms, counts: Counts, judge: SetJudge, shares: Sequence[Share], is_new: bool
) -> Share | None:
    prompt_set, size = terms.prompt_set, len(terms.entrants)
    done = 0 if is_new else counts.of("readings")
    is_open_ended = is_new or any(share.calls for share in shares)
    if not (is_open_ended or counts.of("ungraded")):
        return None
    drawn = prompt_set.prompts.filter(draw__lte=min(judge.rows, REHEARSED_VERDICTS)).defer("counts")
    prompts = list(drawn.order_by("draw"))
    readings = [size if prompt.is_pass_or_fail or size == 1 else 2 * (size - 1) for prompt in prompts]
    planned = round(fmean(readings or [0]) * min(judge.rows, prompt_set.open_rows) * prompt_set.repeats)
    left = max(planned - done if is_open_ended else 0, 0 if is_new else counts.of("ungraded"))
    if not left:
        return None
    share = _share(terms, judge, judge.model, left, USUAL_VERDICT_TOKENS)
    if not share.model or share.problem:
        return share
    calls, usual = [], round(fmean(each.usual_tokens for each in shares))
    longest = max(
        (prompt_set.max_tokens or each.model.facts.default_max_tokens for each in shares if each.model),
        default=usual,
    )
    for prompt in prompts:
        shown = [Shown("", [])] * (1 if prompt.is_pass_or_fail or size == 1 else 2)
        request, _ = judge_prompt(prompt_set, judge, prompt, shown, share.model.facts)
        texts, tokens = len(shown) * (1 + len(prompt.follow_ups)), likely_prompt_tokens(request)
        likely = Usage(tokens + texts * min(usual, longest), min(share.usual_tokens, request.max_tokens))
        worst = Cost.at_worst(share.model.facts, tokens + texts * longest, request.max_tokens)
        calls.append([PlannedCall.of_size(share.model, likely, request.max_tokens, worst.nanos or 0)])
    runs = prompt_set.room.runs.filter(kind=JUDGING, created_at__gte=judge.chosen_at) if done else None
    measured = (
        runs.aggregate(spent=Sum("spent_nanos", default=0))["spent"] / done if runs is not None else None
    )
    share.is_measured = measured is not None
    _plan(terms, share, [prompt_set.size] * len(calls), calls, measured)
    return share


def _plan(
    terms: Terms, share: Share, numbers: list[int], calls: list[list[PlannedCall]], measured: float | None
) -> None:
    """The first stands for itself alone, since its hold decides whether the set can start."""
    assert share.model
    pace = seconds_a_token(terms.prompt_set.room, share.model)
    rest = list(zip(numbers, calls, strict=True))[1:] or [(numbers[0], calls[0])]
    weighed = [(numbers[0], calls[0], 1.0), *((*each, (share.calls - 1) / len(rest)) for each in rest)]
    for number, turns, times in weighed:
        for call in turns if times else ():
            each = None if measured is None else measured / len(turns)
            share.planned.append((number, Calls.like(call, times, each)))
            share.seconds += times * call.likely.output_tokens * pace


def _seconds(shares: list[Share]) -> float:
    by_connection: Counter[UUID] = Counter()
    for share in shares:
        if share.model:
            slots = min(share.model.connection.max_parallel, max(share.calls, 1))
            by_connection[share.model.connection_id] += round(share.seconds / slots)
    return max(by_connection.values(), default=0)
