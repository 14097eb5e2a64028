"""What a user spent in one month: by day, by connection and by model."""

import calendar
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from uuid import UUID

from django.db.models import Count, F, Q, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from streams.models import PAID, Charge

# Until the pick, a blind column's model and cost could tell which column it is.
BLIND = "Blind comparisons not yet picked"


@dataclass(frozen=True)
class Item:
    """One model on one day."""

    day: date
    connection: str
    model: str
    nanos: int
    calls: int
    unpriced: int
    unseen: int


@dataclass
class Total:
    name: str
    nanos: int = 0
    calls: int = 0
    unpriced: int = 0  # Calls whose price is unknown, and which the sum therefore leaves out.
    unseen: int = 0  # Calls whose end nobody saw, and which the sum counts at their worst case.

    def add(self, item: Item) -> None:
        self.nanos += item.nanos
        self.calls += item.calls
        self.unpriced += item.unpriced
        self.unseen += item.unseen


class Month:
    def __init__(self, user_id: UUID, day: date) -> None:
        self.first = day.replace(day=1)
        length = calendar.monthrange(day.year, day.month)[1]
        self.days = [day.replace(day=number) for number in range(1, length + 1)]
        self.items = _items(user_id, day)
        self.total = Total("")
        for item in self.items:
            self.total.add(item)

    @cached_property
    def by_connection(self) -> list[Total]:
        return self._costliest_first(lambda item: item.connection)

    @cached_property
    def by_model(self) -> list[Total]:
        return self._costliest_first(lambda item: item.model)

    @cached_property
    def by_day(self) -> list[Total]:
        return self._totals(lambda item: f"{item.day.day} {item.day:%B}")

    def daily_nanos(self) -> dict[tuple[date, str], int]:
        """By day and connection."""
        sums: dict[tuple[date, str], int] = defaultdict(int)
        for item in self.items:
            sums[item.day, item.connection] += item.nanos
        return sums

    def _costliest_first(self, name_of: Callable[[Item], str]) -> list[Total]:
        return sorted(self._totals(name_of), key=lambda total: (-total.nanos, -total.calls, total.name))

    def _totals(self, name_of: Callable[[Item], str]) -> list[Total]:
        totals: dict[str, Total] = {}
        for item in self.items:
            totals.setdefault(name_of(item), Total(name_of(item))).add(item)
        return list(totals.values())


def this_month() -> date:
    return timezone.localdate().replace(day=1)


def _items(user_id: UUID, day: date) -> list[Item]:
    settled = Charge.objects.filter(user=user_id, settled_at__isnull=False).in_month(day)
    rows = (
        settled.values_list(TruncDate("created_at"), "connection_name", "model_id", "reply__concealed")
        .annotate(nanos=Sum(PAID, default=0), calls=Count("pk"), unpriced=Count("pk", Q(cost_nanos=None)))
        .annotate(unseen=Count("pk", Q(is_upper_bound=True, cost_nanos__gt=F("absorbed_nanos"))))
        .order_by()
    )
    items = [
        Item(on, BLIND, BLIND, *sums) if concealed else Item(on, connection, f"{connection}/{model}", *sums)
        for on, connection, model, concealed, *sums in rows
    ]
    return sorted(items, key=lambda item: item.day)
