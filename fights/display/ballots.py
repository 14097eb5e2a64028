"""A fight's votes as one reader sees them, and what that reader is told before voting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from fights.models import Fight, Fighter
from fights.public import ratings
from fights.public.votes import Tally, tallies
from streams.viewers import Viewer


@dataclass(frozen=True)
class Ballot:
    fight: Fight
    viewer: Viewer
    tally: Tally
    unrated: Mapping[int, str]  # Why, by the fighter's key.

    @property
    def rating_note(self) -> str:
        """The same for every reader with these rights."""
        if self.rates_nobody:
            return f"Votes on this fight do not count on the leaderboard{self._because(self._choices)}."
        if self.viewer.is_owner:
            return "Your own vote shows in the tally, but does not count on the leaderboard."
        if left_out := [each for each in self._choices if each.pk in self.unrated]:
            names = " or ".join(each.name for each in left_out)
            return f"A vote for {names} does not count on the leaderboard{self._because(left_out)}."
        return ""

    @property
    def own_note(self) -> str:
        """For a reader who has seen the models of a blind fight."""
        if not self.fight.blind or self.viewer.is_blind or self.viewer.is_owner or self.rates_nobody:
            return ""
        if self.tally.mine_was_blind:
            return "You voted blind. If you change your vote now, it will not count on the leaderboard."
        return (
            "You have seen the models, so your vote shows in the tally but does not count on the leaderboard."
        )

    @property
    def _choices(self) -> list[Fighter]:
        return [each.fighter for each in self.tally.options if each.fighter and each.is_offered]

    @property
    def rates_nobody(self) -> bool:
        return all(each.pk in self.unrated for each in self._choices)

    def _because(self, fighters: list[Fighter]) -> str:
        if self.viewer.is_blind or not fighters:
            return ""  # The reason would tell something of the models.
        reasons = list(dict.fromkeys(self.unrated[each.pk] for each in fighters))
        return ": " + ", and ".join([each for each in reasons if each != ratings.NO_RIVAL] or reasons)


def ballot_of(fight: Fight, viewer: Viewer, reader: Any = None) -> Ballot:
    return ballots_of([fight], {fight.pk: viewer}, reader)[fight.pk]


def ballots_of(fights: Sequence[Fight], viewers: Mapping[UUID, Viewer], reader: Any) -> dict[UUID, Ballot]:
    counted, unrated = tallies(fights, reader), ratings.unrated_fighters(fights)
    return {
        fight.pk: Ballot(fight, viewers[fight.pk], counted[fight.pk].seen_by(viewers[fight.pk]), unrated)
        for fight in fights
    }
