"""What is left of a budget and of a time limit.

What was ordered with a run has its share set aside, and gets what the run leaves once that has finished.
"""

from uuid import UUID

from django.db.models import F, Q, Sum

from streams.limits import MAX_BUDGET_NANOS, MAX_SECONDS
from streams.models import Run


def money_left(room_id: UUID, budget_nanos: int = MAX_BUDGET_NANOS, *, run: Run | None = None) -> int:
    """The budget covers all of the room's runs. With `run`, that run's own budget must hold too."""
    runs = Run.objects.filter(room=room_id)
    used = runs.aggregate(used=Sum(F("spent_nanos") + F("held_nanos"), default=0))["used"]
    left = min(budget_nanos, MAX_BUDGET_NANOS) - int(used)
    return max(0, min(left, uncommitted(run)) if run else left)


def uncommitted(run: Run) -> int:
    """What the run may still hold. After an overrun it is negative."""
    main, others = _budget_sharers(run)
    taken = sum(max(each.committed_nanos, each.budget_nanos if _keeps_share(each) else 0) for each in others)
    allowed = min(main.budget_nanos, MAX_BUDGET_NANOS) - taken
    if run.ordered_with_id and main.status != Run.Status.FINISHED:
        allowed = min(allowed, run.budget_nanos)
    return allowed - run.committed_nanos


def seconds_left(run: Run) -> float:
    """The hard limit covers a run and the orders that follow it. Its own limit covers it alone."""
    others = [] if run.alongside else [each for each in _budget_sharers(run)[1] if not each.alongside]
    taken = sum(max(each.elapsed_ms / 1000, each.max_seconds if _keeps_share(each) else 0) for each in others)
    # An order keeps its whole share, though the run before it may end a moment after its deadline.
    allowed = (max if run.ordered_with_id else min)(MAX_SECONDS - taken, run.max_seconds)
    return allowed - run.elapsed_ms / 1000


def _budget_sharers(run: Run) -> tuple[Run, list[Run]]:
    """The run whose budget it is, and all that share it but this one."""
    main_id = run.ordered_with_id or run.pk
    others = list(Run.objects.filter(Q(pk=main_id) | Q(ordered_with=main_id)).exclude(pk=run.pk))
    return next((each for each in others if each.pk == main_id), run), others


def _keeps_share(run: Run) -> bool:
    return run.ordered_with_id is not None and run.status != Run.Status.FINISHED
