"""Every change to a user's credits, latest first."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import BigIntegerField, CharField, F, Q, Sum, Value
from django.db.models.functions import Cast, Concat

from streams.models import PAID, Charge, Grant

PAGE_SIZE = 50


@dataclass(frozen=True)
class Entry:
    at: datetime
    what: str
    nanos: int
    balance_nanos: int


def page(user_id: UUID, number: str | None) -> tuple[Page, list[Entry]]:
    """A blind column's charge is left out until the pick, since it would give the model away."""
    grants = Grant.objects.filter(user=user_id).annotate(
        at=F("created_at"), what=F("note"), change=F("nanos")
    )
    charges = (
        Charge.objects.pooled()
        .filter(~Q(reply__concealed=True), user=user_id, cost_nanos__gt=F("absorbed_nanos"))
        .annotate(
            at=F("settled_at"),
            what=Concat(Value("pooled/"), "model_id", output_field=CharField()),
            change=Cast(-PAID, BigIntegerField()),
        )
    )
    columns = ["at", "what", "change", "id"]
    rows = grants.values_list(*columns).union(charges.values_list(*columns), all=True).order_by("-at", "-id")
    shown = Paginator(rows, PAGE_SIZE).get_page(number)
    if not shown:
        return shown, []
    latest_at, *_, latest_id = shown[0]
    so_far = Q(at__lt=latest_at) | Q(at=latest_at, id__lte=latest_id)
    total = Sum("change", filter=so_far, default=0)
    balance = grants.aggregate(total=total)["total"] + charges.aggregate(total=total)["total"]
    entries = []
    for at, what, change, _ in shown:
        unexplained = "Credits given" if change > 0 else "Credits taken back"
        entries.append(Entry(at, what or unexplained, change, balance))
        balance -= change
    return shown, entries


def concealed_nanos(user_id: UUID) -> int:
    blind = Charge.objects.pooled().filter(user=user_id, reply__concealed=True)
    return blind.aggregate(total=Sum(PAID, default=0))["total"]
