"""Tells the public leaderboard, which this app cannot import, that what it counts has changed."""

from django.db.models import QuerySet

from common import jobs
from fights.models import Vote


def refit() -> None:
    jobs.request_after_commit("rankings.public")


def refit_if_any(votes: QuerySet[Vote]) -> None:
    if votes.exists():
        refit()
