"""A judge reads twice, the second time with the labels reversed. A panel counts only votes that held."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

from judging.opinions import Opinion


class Stand(StrEnum):
    DECIDED = "decided"
    TIE = "tie"
    UNDECIDED = "undecided"  # It changed its winner.
    UNREAD = "unread"  # A reading is missing.


class Agreement(StrEnum):
    UNANIMOUS = "unanimous"
    SPLIT = "split"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class BothWays:
    """One judge's readings. Both count the entrants in the order of the first."""

    first: Opinion | None
    second: Opinion | None

    @property
    def opinions(self) -> list[Opinion]:
        return [each for each in (self.first, self.second) if each]

    @property
    def stand(self) -> Stand:
        if not (self.first and self.second):
            return Stand.UNREAD
        if self.first.winner != self.second.winner:
            return Stand.UNDECIDED
        return Stand.TIE if self.first.winner is None else Stand.DECIDED

    @property
    def winner(self) -> int | None:
        return self.opinions[0].winner if self.stand == Stand.DECIDED else None

    @property
    def scores(self) -> list[float]:
        return [fmean(each) for each in zip(*(opinion.scores for opinion in self.opinions), strict=True)]

    @property
    def favoured_place(self) -> int | None:
        """The place in the order shown that it chose both times, though another entrant stood there."""
        if self.first and self.second and self.stand == Stand.UNDECIDED:
            return self.first.winner if self.first.winner == self.second.reversed().winner else None
        return None

    def may_yet_choose(self, choice: int | None) -> bool:
        return self.stand == Stand.UNREAD and all(each.winner == choice for each in self.opinions)


@dataclass(frozen=True)
class Decision:
    winner: int | None
    agreement: Agreement
    hangs_on_unread: bool = False  # Someone leads, but the missing readings could undo that.


def decide(judges: Sequence[BothWays]) -> Decision:
    """The winner has more votes than any other entrant or a tie, whatever the missing readings would say."""
    votes = Counter(judge.winner for judge in judges if judge.stand in (Stand.DECIDED, Stand.TIE))
    if not votes.keys() - {None}:
        return Decision(None, Agreement.UNDECIDED)
    leader, lead = votes.most_common(1)[0]
    rivals = {None, *(each.winner for judge in judges for each in judge.opinions)} - {leader}
    if leader is None or any(votes[rival] == lead for rival in rivals):
        return Decision(None, Agreement.SPLIT)
    if any(votes[rival] + sum(judge.may_yet_choose(rival) for judge in judges) >= lead for rival in rivals):
        return Decision(None, Agreement.UNDECIDED, hangs_on_unread=True)
    return Decision(leader, Agreement.UNANIMOUS if lead == len(judges) else Agreement.SPLIT)
