"""Tells a user's leaderboard, which this app cannot import, that what it counts has changed."""

from uuid import UUID

from django.db.models import QuerySet

from arena.models import Comparison
from common import jobs


def refit(owner_id: UUID) -> None:
    jobs.request_after_commit("rankings.personal", owner_id)


def refit_at_leisure(owner_id: UUID) -> None:
    """For changes that come in long runs, as a set's verdicts do. Opening the leaderboard hurries it."""
    jobs.request_after_commit("rankings.personal_at_leisure", owner_id)


def refit_if_picked(owner_id: UUID, comparisons: QuerySet[Comparison]) -> None:
    if comparisons.exclude(verdict="").exists():
        refit(owner_id)
