from uuid import UUID

from django.conf import settings
from django.db import models

from rankings.standings import Standings


class Leaderboard(models.Model):
    """The last fit of the public leaderboard, or of one user's. Pages read it, and workers write it."""

    PUBLIC = UUID(int=0)

    id = models.UUIDField(primary_key=True)  # Its owner's, or PUBLIC.
    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    fits = models.JSONField(default=dict)
    fitted_at = models.DateTimeField(null=True)

    is_behind = False  # Whether a newer fit is on its way. Set by `refits.board_to_show`.

    def __str__(self) -> str:
        return f"Leaderboard of {self.owner or 'the site'}"

    def standings(self, which: str = "all") -> Standings:
        return Standings.from_json(self.fits.get(which, {}))
