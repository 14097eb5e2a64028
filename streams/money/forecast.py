"""Rehearses a run's calls against the limits, as the engine will hold and settle them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from django.db.models import Sum

from common.refusals import Conflict
from providers.calling.tokens import likely_prompt_tokens
from providers.catalogue.choices import Choice
from providers.events import Usage
from providers.prompts import Prompt
from providers.vendors import BUILTIN
from streams.figures import dollars, dollars_at_least
from streams.limits import MAX_BUDGET_NANOS, MAX_BUDGET_USD, MAX_SECONDS
from streams.models import Charge, Reply, Room
from streams.money import caps
from streams.money.holds import worst_case
from streams.money.meter import Cost
from streams.money.overruns import Overruns
from streams.reasons import Reason

HELD_FOR_LIKELY_INPUT = 1.5  # A hold counts a prompt's tokens on the high side.
USUAL_TOKENS_PER_SECOND, BUILTIN_TOKENS_PER_SECOND = 50, 10
TIMED_CALLS = 20
NAMES = {
    Reason.BUDGET: "The budget",
    Reason.CREDITS: "Your credit",
    Reason.MONTHLY_CAP: "Your monthly cap",
    Reason.DAILY_CAP: "The site's daily limit for pooled models",
    Reason.TIME: "The time limit",
}


@dataclass(frozen=True)
class PlannedCall:
    """Its model has a price."""

    model: Choice
    likely: Usage
    hold: Cost
    worst_nanos: int

    @classmethod
    def of_prompt(cls, model: Choice, prompt: Prompt, usual_output: int) -> "PlannedCall":
        likely = Usage(likely_prompt_tokens(prompt), min(usual_output, prompt.max_tokens))
        hold = worst_case(model.facts, prompt)
        return cls(model, likely, hold, hold.nanos or 0)

    @classmethod
    def of_size(cls, model: Choice, likely: Usage, max_tokens: int, worst_nanos: int = 0) -> "PlannedCall":
        """For a call whose prompt depends on answers yet to come."""
        hold = Cost.at_worst(model.facts, int(likely.input_tokens * HELD_FOR_LIKELY_INPUT), max_tokens)
        return cls(model, likely, hold, max(worst_nanos, hold.nanos or 0))

    @property
    def cost(self) -> Cost:
        price, site_price = self.model.facts.price, self.model.facts.site_price
        assert price
        return Cost(price.cost(self.likely), site_price.cost(self.likely) if site_price else 0)

    def against(self, limit: Reason, cost: Cost) -> int:
        """How much of a cost of this call's the limit counts."""
        if limit == Reason.DAILY_CAP:
            return cost.site_nanos
        return 0 if limit == Reason.CREDITS and not self.model.connection.is_pooled else cost.nanos or 0


@dataclass(frozen=True)
class Wave:
    """Calls that start together."""

    number: int  # Of their round, or of their prompt.
    calls: Sequence[PlannedCall]
    set_aside: int = 0  # Of the budget, for what was ordered with the run.


@dataclass
class Forecast:
    likely_nanos: int = 0  # Up to where it will probably end.
    worst_nanos: int = 0  # The most that the limits allow.
    full_likely_nanos: int = 0  # Were there no limits.
    full_worst_nanos: int = 0
    seconds: float = 0
    limit: Reason | None = None  # None if it will probably get to its last call.
    number: int = 0  # Of the wave in which that limit is met.
    can_start: bool = True
    advice: list[str] = field(default_factory=list)

    @property
    def ending(self) -> str:
        assert self.limit
        verb = "end" if self.limit in (Reason.BUDGET, Reason.TIME) else "pause"
        return f"{NAMES[self.limit]} will probably {verb} it"

    @property
    def minutes(self) -> int:
        return round(self.seconds / 60)

    def require_start(self, **link: str) -> None:
        if not self.can_start:
            raise Conflict("no_funds", " ".join(["No call can start.", *self.advice]), **link)


def forecast(
    room: Room,
    waves: Iterable[Wave],
    money_left: int,
    seconds_left: float = MAX_SECONDS,
    *,
    budget_advice: str = "Raise the budget by {more}.",
) -> Forecast:
    """The first wave's holds must be those of its real prompts, since they decide whether it may start."""
    waves = [wave for wave in waves if wave.calls]
    funds = {Reason.BUDGET: money_left}
    funds |= {cap.outcome.reason: max(cap.unspent, 0) for cap in caps.as_they_stand(room.owner_id)}
    rehearsal = _Rehearsal(room, funds, seconds_left)
    for wave in waves:
        rehearsal.play(wave)
    result, calls = rehearsal.result, [call for wave in waves for call in wave.calls]
    result.full_worst_nanos = sum(call.worst_nanos for call in calls)
    pooled = sum(call.worst_nanos for call in calls if call.model.connection.is_pooled)
    result.worst_nanos = min(
        result.full_worst_nanos - max(pooled - funds[Reason.CREDITS], 0),
        money_left,
        funds.get(Reason.MONTHLY_CAP, money_left),
    )
    result.advice = [rehearsal.advice(limit, budget_advice) for limit in rehearsal.limits_met]
    return result


class _Rehearsal:
    """It plays on past the first limit, to find what the whole run would need."""

    def __init__(self, room: Room, funds: dict[Reason, int], seconds_left: float) -> None:
        self.funds, self.seconds_left = funds, seconds_left
        self.result = Forecast()
        self.spent: Counter[Reason] = Counter()
        self.needed: Counter[Reason] = Counter()  # For every call to start.
        self.limits_met: dict[Reason, int] = {}  # And the hold that did not fit.
        self.calls_made = 0
        self.overrun = Overruns(room.pk).of
        self.pace = cache(partial(seconds_a_token, room))

    def play(self, wave: Wave) -> None:
        result, is_over = self.result, self.result.limit is not None
        refused = []
        for call in wave.calls:
            holds = {limit: self._hold(call, limit) for limit in self.funds}
            holds[Reason.BUDGET] += wave.set_aside
            short = {limit: hold for limit, hold in holds.items() if hold and hold > self._left(limit)}
            if short:
                refused.append((call, holds, short))
            else:
                self._settle(call, holds, is_made=not is_over)
        for call, holds, _ in refused:
            self._settle(call, holds, is_made=False)
        if is_over:
            return
        result.number = wave.number
        if refused:
            self.limits_met = min(refused, key=lambda each: each[1][Reason.BUDGET])[2]
            result.limit, result.can_start = next(iter(self.limits_met)), self.calls_made > 0
            return
        result.seconds += self._seconds(wave)
        if result.seconds > self.seconds_left:
            result.limit, result.seconds = Reason.TIME, max(self.seconds_left, 0)

    def advice(self, limit: Reason, budget_advice: str) -> str:
        if limit == Reason.DAILY_CAP:  # With no figures: what the site pays is not for users to see.
            return f"{NAMES[limit]} has too little left. Wait until tomorrow, or use a key of your own."
        left, needed = self.funds[limit], self.needed[limit]
        state = f"It needs about {dollars_at_least(needed)} to finish, with room for a call's worst case"
        if not self.result.can_start:
            first = dollars_at_least(self.limits_met[limit])
            state = f"The first call could cost {first}, it needs about {dollars_at_least(needed)} to finish"
        if limit == Reason.BUDGET and needed > MAX_BUDGET_NANOS:
            budget_advice = f"No budget can pass ${MAX_BUDGET_USD}, so shorten it or use a cheaper model."
        remedy = {
            Reason.BUDGET: budget_advice,
            Reason.CREDITS: "Ask the site's staff for {more} more, or use a cheaper model or your own key.",
            Reason.MONTHLY_CAP: "Raise the cap in Settings by {more}, or use a cheaper model.",
        }[limit].format(more=dollars_at_least(needed - left))
        return f"{state}, and {NAMES[limit].lower()} has {dollars(left)} left. {remedy}"

    def _hold(self, call: PlannedCall, limit: Reason) -> int:
        return call.against(limit, call.hold) + call.against(limit, self.overrun(call.model))

    def _left(self, limit: Reason) -> int:
        return self.funds[limit] - self.spent[limit]

    def _settle(self, call: PlannedCall, holds: dict[Reason, int], *, is_made: bool) -> None:
        cost = call.cost
        for limit, hold in holds.items():
            self.needed[limit] = max(self.needed[limit], self.spent[limit] + hold)
            self.spent[limit] += call.against(limit, cost)
        self.result.full_likely_nanos += cost.nanos or 0
        if is_made:
            self.result.likely_nanos += cost.nanos or 0
            self.calls_made += 1

    def _seconds(self, wave: Wave) -> float:
        sharing = Counter(call.model.connection_id for call in wave.calls)
        return max(
            call.likely.output_tokens
            * self.pace(call.model)
            * math.ceil(sharing[call.model.connection_id] / call.model.connection.max_parallel)
            for call in wave.calls
        )


def seconds_a_token(room: Room, model: Choice) -> float:
    """By its owner's latest calls to it, if there are any."""
    calls = Charge.objects.latest_named().filter(
        user=room.owner_id,
        connection=model.connection_id,
        model_id=model.model_id,
        reply__status=Reply.Status.DONE,
        reply__output_tokens__gt=0,
        reply__duration_ms__isnull=False,
    )
    timed = calls[:TIMED_CALLS].aggregate(ms=Sum("reply__duration_ms"), tokens=Sum("reply__output_tokens"))
    if timed["tokens"]:
        return timed["ms"] / 1000 / timed["tokens"]
    return 1 / (BUILTIN_TOKENS_PER_SECOND if model.vendor == BUILTIN else USUAL_TOKENS_PER_SECOND)
