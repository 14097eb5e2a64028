"""Leaderboards are fitted by jobs. Whatever changes a vote or a pick requests one, by its name."""

from dataclasses import asdict
from datetime import timedelta

from django.utils import timezone

from accounts.models import User
from common import jobs
from rankings import personal, public
from rankings.models import Leaderboard
from rankings.standings import Standings

PUBLIC_JOB = "rankings.public"
PERSONAL_JOB = "rankings.personal"  # Its key is the user's id.
REST = 3  # Times as long as the fit took, so that a busy site's votes cannot occupy a worker.
LEISURELY_JOB, LONG_REST = "rankings.personal_at_leisure", 200
# For changes that nothing announces, such as one made in the database or by an upgrade.
TRUSTED_FOR = timedelta(hours=1)


def board_to_show(owner: User | None) -> Leaderboard:
    """With no owner, the public one."""
    job = (PERSONAL_JOB, str(owner.pk)) if owner else (PUBLIC_JOB, "")
    if owner and jobs.is_pending(LEISURELY_JOB, owner.pk) and jobs.withdraw(LEISURELY_JOB, owner.pk):
        jobs.request(*job)
    # Asked first, or a fit that ends in between would never be shown.
    is_behind = jobs.is_pending(*job) or bool(owner and jobs.is_pending(LEISURELY_JOB, owner.pk))
    board = Leaderboard.objects.defer("fits").filter(owner=owner).first() or Leaderboard(owner=owner)
    if not is_behind and (board.fitted_at is None or board.fitted_at < timezone.now() - TRUSTED_FOR):
        jobs.request(*job)
        is_behind = True
    board.is_behind = is_behind
    return board


def refit_public(key: str) -> None:
    _store(None, {"all": public.standings()})


def refit_personal(user_id: str) -> None:
    if owner := User.objects.filter(pk=user_id).first():
        _store(owner, personal.standings(owner))


def _store(owner: User | None, fits: dict[str, Standings]) -> None:
    Leaderboard(
        pk=owner.pk if owner else Leaderboard.PUBLIC,
        owner=owner,
        fits={which: asdict(standings) for which, standings in fits.items()},
        fitted_at=timezone.now(),
    ).save()
