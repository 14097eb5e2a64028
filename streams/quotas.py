"""How much one user may run, so that nobody takes the workers from everyone else."""

import math
import time

from django.conf import settings
from django.core.cache import cache
from django.urls import reverse

from accounts.models import User
from accounts.storage import check_quota
from common.refusals import Conflict, RateLimited
from streams.models import Run

HOUR = 3600


def admit(run: Run) -> None:
    """Count a run that is about to be queued, or refuse it. The caller holds the run's row lock."""
    if run.ordered_with_id:  # It was admitted with the run that it is part of.
        return
    check_quota(run.owner_id, run)
    if not (settings.RUNS_AT_ONCE or settings.RUNS_PER_HOUR):
        return
    # One user's requests take turns. The weaker lock does not hold up rows that only point at the user.
    list(User.objects.select_for_update(no_key=True).filter(pk=run.owner_id).values("pk"))
    if settings.RUNS_AT_ONCE:
        _check_at_once(run, settings.RUNS_AT_ONCE)
    if settings.RUNS_PER_HOUR:
        _count_start(run, settings.RUNS_PER_HOUR)


def _check_at_once(run: Run, limit: int) -> None:
    others = Run.objects.live().filter(owner=run.owner_id, ordered_with=None).exclude(pk=run.pk)
    if others.exclude(wanted=Run.Wanted.STOP).count() >= limit:
        raise Conflict(
            "too_many_runs",
            f"This site lets you run {limit} at a time, counting fights and unanswered messages. "
            "Wait for one to end, or pause or stop one, then try again.",
            link=reverse("home"),
            link_text="See yours",
        )


def _count_start(run: Run, limit: int) -> None:
    # Not a count of rows, which deleting a chat would lower.
    key, now = f"run-starts:{run.owner_id}", time.time()
    starts = [moment for moment in cache.get(key, []) if moment > now - HOUR]
    if len(starts) >= limit:
        wait = math.ceil(starts[-limit] + HOUR - now)
        raise RateLimited(
            "too_fast",
            f"This site lets you start {limit} an hour, counting fights and messages. "
            f"Nothing was sent. Try again in {math.ceil(wait / 60)} min.",
            retry_after=wait,
        )
    cache.set(key, [*starts, now], HOUR)
