"""What each model on each connection did in a period, and in each step of it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Case, CharField, Count, Q, QuerySet, Sum, Value, When
from django.db.models.functions import Concat
from django.utils import timezone

from accounts.models import User
from judging.intervals import wilson
from providers.errors import Failure
from streams.models import PAID, Charge, Reply, Request
from streams.speed import Percentiles, Speed

ENOUGH_CALLS = 10
STEPS = {1: 24, 7: 28}  # By the period's days. Any other has 30.
# The user can fix these, so they do not count against the provider.
OWN_FAULTS = {
    Failure.BAD_KEY,
    Failure.FORBIDDEN,
    Failure.NO_CREDIT,
    Failure.BAD_REQUEST,
    Failure.TOO_LONG,
    Failure.NOT_FOUND,
    Failure.WRONG_ADDRESS,
    Failure.REFUSED_ADDRESS,
}
MEASURES = ["first_token_ms", "duration_ms", "tokens_per_second", "output_tokens"]


@dataclass
class Figures:
    """A call is one request, or several if it had to be made again."""

    requests: list[Any] = field(default_factory=list)  # Named tuples, since there may be very many.
    cost_nanos: int = 0
    unpriced: int = 0

    def add_charges(self, nanos: int, unpriced: int) -> None:
        self.cost_nanos += nanos
        self.unpriced += unpriced

    @cached_property
    def speed(self) -> Speed:
        return Speed.of(self.requests)

    @cached_property
    def first_token(self) -> Percentiles | None:
        return Percentiles.of(each.first_token_ms for each in self.requests)

    @cached_property
    def duration(self) -> Percentiles | None:
        return Percentiles.of(each.duration_ms for each in self._answered)

    @property
    def other_failures(self) -> int:
        return self.speed.failed - self.speed.rate_limited

    @property
    def causes(self) -> list[tuple[str, int]]:
        """Of the failures that were no rate limit, the commonest first."""
        kinds = Counter(each.error_kind for each in self._failed)
        del kinds[Failure.RATE_LIMITED]
        return [(kind.replace("_", " "), count) for kind, count in kinds.most_common()]

    @cached_property
    def calls(self) -> int:
        """Those that test the provider: not one that the user stopped, or that failed by their fault."""
        lost = (each for each in self._failed if each.is_last)
        return self.speed.answers + sum(each.error_kind not in OWN_FAULTS for each in lost)

    @cached_property
    def first_try(self) -> int:
        return sum(not each.was_delayed for each in self._answered)

    @property
    def first_try_rate(self) -> float | None:
        return self.first_try / self.calls if self.calls else None

    @property
    def interval(self) -> tuple[float, float] | None:
        rate = wilson({self.first_try / self.calls: self.calls}) if self.calls else None
        return (rate.low, rate.high) if rate else None

    @property
    def has_enough(self) -> bool:
        return self.calls >= ENOUGH_CALLS

    @property
    def needs_a_fix(self) -> bool:
        """More calls would tell nothing until the user has corrected a key, an address or a setting."""
        return not self.calls and self.speed.lost > 0

    @property
    def known_cost_nanos(self) -> int | None:
        return None if self.unpriced and not self.cost_nanos else self.cost_nanos

    @property
    def answer_cost_nanos(self) -> int | None:
        """Includes the cost of the calls that gave no answer."""
        return None if self.unpriced or not self.speed.answers else self.cost_nanos // self.speed.answers

    @cached_property
    def _answered(self) -> list[Any]:
        return self._with(Request.Outcome.ANSWERED)

    @cached_property
    def _failed(self) -> list[Any]:
        return self._with(Request.Outcome.FAILED)

    def _with(self, outcome: Request.Outcome) -> list[Any]:
        return [each for each in self.requests if each.outcome == outcome]


@dataclass
class Record(Figures):
    model: str = ""
    steps: dict[int, Figures] = field(default_factory=lambda: defaultdict(Figures))


class Period:
    """The last days, up to this moment."""

    def __init__(self, user: User, days: int) -> None:
        self.user, self.days = user, days
        self.start = timezone.now() - timedelta(days=days)
        self.step_count = STEPS.get(days, 30)
        self.step = timedelta(days=days) / self.step_count
        # A whole run waits for the pick: a set names its failures at once, and they must not count alone.
        concealed = Reply.objects.filter(run__owner=user, concealed=True)
        self._is_blind = Q(reply__run__in=concealed.values("run"))

    @cached_property
    def records(self) -> list[Record]:
        """The most reliable first, and last those with too few calls to tell."""
        found: dict[str, Record] = {}
        fields = ["model", "step", *MEASURES, "outcome", "error_kind", "is_last", "was_delayed"]
        for request in self._placed(self._requests, "sent_at").values_list(*fields, named=True).iterator():
            record = found.get(request.model) or found.setdefault(request.model, Record(model=request.model))
            record.requests.append(request)
            record.steps[request.step].requests.append(request)
        charges = Charge.objects.filter(user=self.user, created_at__gte=self.start).exclude(settled_at=None)
        sums = {"paid": Sum(PAID, default=0), "unpriced": Count("pk", filter=Q(cost_nanos=None))}
        grouped = self._placed(charges, "created_at").values_list("model", "step").annotate(**sums)
        for model, step, paid, unpriced in grouped:
            if charged := found.get(model):
                charged.add_charges(paid, unpriced)
                charged.steps[step].add_charges(paid, unpriced)
        return sorted(found.values(), key=_place)

    @cached_property
    def has_blind_requests(self) -> bool:
        return self._requests.filter(self._is_blind).exists()

    def start_of(self, step: int) -> datetime:
        return self.start + step * self.step

    @property
    def _requests(self) -> QuerySet[Request]:
        return Request.objects.filter(user=self.user, sent_at__gte=self.start)

    def _placed(self, rows: QuerySet[Any], moment: str) -> QuerySet[Any]:
        """With their `model` and `step`, which cost far less than to read each row's ids and times."""
        # A call that was in flight when its connection was renamed has the old name.
        name = Case(When(connection__owner=self.user, then="connection__name"), default="connection_name")
        latest_first = reversed(range(self.step_count))
        steps = (When(**{f"{moment}__gte": self.start_of(step)}, then=step) for step in latest_first)
        # A connection's test asks on purpose for what may be refused.
        counted = rows.exclude(self._is_blind).exclude(reply__purpose=Reply.Purpose.TEST)
        model = Concat(name, Value("/"), "model_id", output_field=CharField())
        return counted.annotate(model=model, step=Case(*steps))


def _place(record: Record) -> tuple[bool, float, int, str]:
    return not record.has_enough, -(record.first_try_rate or 0), -record.calls, record.model
