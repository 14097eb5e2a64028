"""Casting and counting votes."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, F, OuterRef

from accounts.models import User
from common.refusals import Conflict, Invalid
from fights.models import Fight, Fighter, Vote
from fights.public import ratings, reveals
from fights.public.publishing import changing
from fights.record.queries import speeches
from streams.models import Run
from streams.viewers import Viewer

DRAW = "draw"
Mine = dict[tuple[UUID, int | None], bool]  # By fight and fighter, whether the reader's vote was blind.


@dataclass(frozen=True)
class Option:
    fighter: Fighter | None  # None is a draw.
    votes: int
    offset: float  # Its place and share in the bar, in per cent.
    share: float
    is_mine: bool
    is_open: bool  # Its fighter has spoken, or for a draw two have.

    @property
    def name(self) -> str:
        return self.fighter.name if self.fighter else DRAW

    @property
    def is_offered(self) -> bool:
        """Release 0.1 took votes for the silent, and their voters can still withdraw them."""
        return self.is_open or self.is_mine


@dataclass(frozen=True)
class Tally:
    options: list[Option]
    mine_was_blind: bool = False

    def seen_by(self, viewer: Viewer) -> "Tally":
        if not viewer.is_blind:
            return self
        return Tally([replace(each, votes=0, offset=0, share=0) for each in self.options])

    @property
    def total(self) -> int:
        return sum(option.votes for option in self.options)

    @property
    def counts(self) -> dict[str, int]:
        return {option.name: option.votes for option in self.options}

    @property
    def is_contest(self) -> bool:
        return bool(self.total) or any(each.is_open for each in self.options if each.fighter is None)


def vote(fight: Fight, voter: User, name: str) -> None:
    """An empty name withdraws the vote."""
    if name.strip():
        cast(fight, voter, chosen(fight, name))
    else:
        withdraw(fight, voter)


def chosen(fight: Fight, name: str) -> Fighter | None:
    """`name` is a fighter's or "draw", in any letter case."""
    options = {each.name.casefold(): each for each in fight.fighters.all()} | {DRAW: None}
    try:
        return options[name.strip().casefold()]
    except KeyError:
        message = "This fight has no fighter of that name. Your vote is as it was."
        raise Invalid("unknown_choice", message, field="fighter") from None


def require_open(fight: Fight, fighter: Fighter | None) -> None:
    if fight.run.status == Run.Status.DRAFT:
        raise Conflict("not_started", "This fight has not started, so there is nothing to vote on yet.")
    spoke = _speakers([fight])
    if fighter and fighter.pk not in spoke:
        raise Conflict("has_not_spoken", f"{fighter} has not spoken, so it cannot have argued better.")
    if fighter is None and len(spoke) < 2:
        raise Conflict("has_not_spoken", "A draw needs two fighters who have spoken.")


def cast(fight: Fight, voter: User, fighter: Fighter | None, *, has_seen: bool = False) -> None:
    """`has_seen` says that the voter had looked behind a blind fight as a visitor."""
    require_open(fight, fighter)
    with changing(fight, keeps_access=True):
        if fight.votes.filter(voter=voter, fighter=fighter).exists():
            return  # A blind vote that is sent twice stays one.
        is_blind = fight.blind and voter.pk != fight.owner_id
        after_reveal = is_blind and (has_seen or bool(reveals.seen_by(voter, [fight.pk])))
        choice = {"fighter": fighter, "after_reveal": after_reveal}
        Vote.objects.update_or_create(fight=fight, voter=voter, defaults=choice)
        _recount(fight)


def withdraw(fight: Fight, voter: User) -> None:
    with changing(fight, keeps_access=True):
        withdrawn, _ = fight.votes.filter(voter=voter).delete()
        if withdrawn:
            reveals.record(voter, [fight.pk])  # What the vote showed them stays seen.
        _recount(fight)


def forget_voter(instance: User, **kwargs: Any) -> None:
    """An account's votes go with it, by a cascade that would leave the counts as they were."""
    Fight.objects.filter(votes__voter=instance, vote_count__gt=0).update(vote_count=F("vote_count") - 1)


def tally(fight: Fight, reader: Any = None) -> Tally:
    return tallies([fight], reader)[fight.pk]


def tallies(fights: Sequence[Fight], reader: Any = None) -> dict[UUID, Tally]:
    """Three queries at most, provided that the fighters have been prefetched."""
    votes = Vote.objects.filter(fight__in=[fight.pk for fight in fights])
    counts: dict[UUID, dict[int | None, int]] = defaultdict(dict)
    for fight_id, fighter_id, count in votes.values_list("fight", "fighter").annotate(Count("pk")):
        counts[fight_id][fighter_id] = count
    is_signed_in = reader is not None and reader.is_authenticated
    own = votes.filter(voter=reader).values_list("fight", "fighter", "after_reveal") if is_signed_in else []
    mine: Mine = {(fight_id, fighter_id): not after_reveal for fight_id, fighter_id, after_reveal in own}
    spoke = _speakers(fights)
    return {fight.pk: _tally(fight, counts[fight.pk], mine, spoke) for fight in fights}


def _speakers(fights: Sequence[Fight]) -> set[int]:
    has_spoken = Exists(speeches().filter(turn__fighter=OuterRef("pk")))
    fighters = Fighter.objects.filter(has_spoken, fight__in=[fight.pk for fight in fights])
    return set(fighters.values_list("pk", flat=True))


def _tally(
    fight: Fight,
    counts: dict[int | None, int],
    mine: Mine,
    spoke: Container[int],
) -> Tally:
    fighters: list[Fighter | None] = list(fight.fighters.all())
    heard = sum(each.pk in spoke for each in fighters if each)
    fighters.insert(1 if len(fighters) == 2 else len(fighters), None)  # A draw lies between two corners.
    total, offset, options = sum(counts.values()), 0.0, []
    for fighter in fighters:
        key = fighter.pk if fighter else None
        count = counts.get(key, 0)
        share = 100 * count / total if total else 0
        is_open = fighter.pk in spoke if fighter else heard > 1
        options.append(Option(fighter, count, offset, share, (fight.pk, key) in mine, is_open))
        offset += share
    return Tally(options, any(mine.get((fight.pk, key)) for key in counts))


def _recount(fight: Fight) -> None:
    fight.vote_count = fight.votes.count()
    fight.save(update_fields=["vote_count"])
    ratings.refit()
