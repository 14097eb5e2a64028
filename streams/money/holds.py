"""Holding money for calls that are about to start. The caller holds the run's row lock."""

from functools import cache, cached_property
from uuid import UUID

from django.db.models import Max, QuerySet
from django.utils import timezone

from accounts.models import User
from providers.calling.tokens import most_prompt_tokens
from providers.facts import ModelFacts
from providers.prompts import Prompt
from streams.drivers import OVER_BUDGET, Outcome
from streams.models import Charge, Pool, Reply, Run, SiteDay
from streams.money import budgets, caps
from streams.money.meter import Cost
from streams.money.overruns import Overruns


class NoFunds(Exception):
    """The call does not fit under a cap. The engine tries again while others of the run are in flight.

    With no outcome it may fit once other holds settle, so it waits for those of other runs too.
    """

    def __init__(self, outcome: Outcome | None) -> None:
        super().__init__(outcome)
        self.outcome = outcome


def worst_case(model: ModelFacts, prompt: Prompt) -> Cost:
    return Cost.at_worst(model, most_prompt_tokens(prompt), prompt.max_tokens)


class Holds:
    """Those of one transaction. Each limit is read once, and stays locked until the transaction ends."""

    def __init__(self, run: Run, replies: list[Reply]) -> None:
        self.run = run
        self.charges: list[Charge] = []
        self._overruns = Overruns(run.room_id)
        self._billed_though_free = cache(self._read_billed_though_free)
        if any(reply.is_pooled for reply in replies):
            Pool.locked()  # Its lock must precede a balance's.

    def add(self, reply: Reply, worst: Cost) -> Charge:
        charge = Charge(user_id=self.run.owner_id, reply=reply, token_id=self.run.token_id)
        charge.use_model(reply)
        if worst.nanos is not None:
            self._price(charge, worst.nanos, worst.site_nanos)
        # After an overrun the remainder is negative, and then not even a free call starts.
        if (charge.held_nanos or 0) + self._held_nanos > self._uncommitted:
            raise NoFunds(OVER_BUDGET)
        if reply.is_pooled:
            if not self._is_active:
                raise NoFunds(caps.SUSPENDED)
            charge.day, pooled = self._day_and_pooled_caps
            self._check([*pooled, *self._monthly_caps], charge)
        elif charge.held_nanos != 0:
            self._check(self._monthly_caps, charge)
        self.charges.append(charge)
        return charge

    def save(self) -> None:
        Charge.objects.bulk_create(self.charges)
        if self._held_nanos:
            self.run.held_nanos += self._held_nanos
            self.run.save(update_fields=["held_nanos"])

    def _price(self, charge: Charge, nanos: int, site_nanos: int) -> None:
        overrun = self._overruns.of(charge)
        charge.held_nanos = nanos + (overrun.nanos or 0)
        if charge.is_pooled:
            charge.site_held_nanos = site_nanos + overrun.site_nanos
        # A model that counts as free may yet report a cost that a cap must stop.
        model = (charge.connection_id, charge.model_id)
        if not charge.held_nanos and self._monthly_caps:
            charge.held_nanos = self._billed_though_free(*model, to_site=False)
        if charge.is_pooled and not charge.site_held_nanos:
            charge.site_held_nanos = self._billed_though_free(*model, to_site=True)

    def _read_billed_though_free(self, connection_id: UUID | None, model_id: str, *, to_site: bool) -> int:
        today = timezone.localdate()
        earlier = Charge.objects.filter(connection=connection_id, model_id=model_id)
        if to_site:
            return _most(earlier.filter(day=today, site_held_nanos=0), "site_cost_nanos")
        return _most(earlier.filter(user=self.run.owner_id, held_nanos=0).in_month(today), "cost_nanos")

    def _check(self, limits: list[caps.Cap], charge: Charge) -> None:
        must_wait = False
        for cap in limits:
            needed = cap.takes_of(charge)
            if needed is None:
                raise NoFunds(caps.UNPRICED)
            if needed and needed > cap.unspent:
                raise NoFunds(cap.outcome)
            held = cap.held + sum(cap.takes_of(each) or 0 for each in self.charges)
            must_wait |= needed > max(cap.unspent - held, 0)
        if must_wait:
            raise NoFunds(None)

    @property
    def _held_nanos(self) -> int:
        return sum(charge.held_nanos or 0 for charge in self.charges)

    @cached_property
    def _uncommitted(self) -> int:
        return budgets.uncommitted(self.run)

    @cached_property
    def _is_active(self) -> bool:
        return User.objects.filter(pk=self.run.owner_id, is_active=True).exists()

    @cached_property
    def _day_and_pooled_caps(self) -> tuple[SiteDay, list[caps.Cap]]:
        return caps.locked_for_pool(self.run.owner_id)

    @cached_property
    def _monthly_caps(self) -> list[caps.Cap]:
        return caps.locked_for_month(self.run.owner_id)


def _most(charges: QuerySet[Charge], field: str) -> int:
    return charges.aggregate(most=Max(field, default=0))["most"]
