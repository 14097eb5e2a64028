"""What is left of a budget."""

from uuid import UUID

from django.db.models import F, Sum

from streams.limits import MAX_BUDGET_NANOS
from streams.models import Run


def money_left(room_id: UUID, budget_nanos: int = MAX_BUDGET_NANOS, *, run: Run | None = None) -> int:
    """The budget covers all of the room's runs. With `run`, that run's own budget must hold too."""
    runs = Run.objects.filter(room=room_id)
    used = runs.aggregate(used=Sum(F("spent_nanos") + F("held_nanos"), default=0))["used"]
    left = min(budget_nanos, MAX_BUDGET_NANOS) - int(used)
    return max(0, min(left, run.uncommitted_nanos) if run else left)
