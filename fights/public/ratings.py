"""Which votes the public leaderboard counts. The leaderboard and the ballot both go by this."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Case, CharField, Count, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Cast

from accounts.models import User
from common import jobs
from fights.models import SPOKEN, Attempt, Fight, Fighter, Vote
from providers.catalogue.identity import model_name, vouching_vendors
from providers.public_ids import public_id
from providers.vendors import HUMAN
from streams.models import Reply

# As text, since turning every row's key into a UUID would take a good share of the refit.
FIGHT_KEY = Cast("fight", CharField())
NO_RIVAL = "a rating takes two different models"


def refit() -> None:
    """By the job's name, since this app cannot import the leaderboard."""
    jobs.request_after_commit("rankings.public")


def refit_if_any(votes: QuerySet[Vote]) -> None:
    if votes.exists():
        refit()


def _conditions() -> dict[str, Any]:
    """What a fighter must meet to be rated, each under what a voter is told if it does not."""
    spoken = Attempt.objects.filter(reply__status__in=SPOKEN, reply__origin=Reply.Origin.CALLED)
    never_made_good = Attempt.objects.filter(
        ~Exists(spoken.filter(turn=OuterRef("turn"))), reply__status=Reply.Status.FAILED
    )
    fight = Fight.objects.filter(pk=OuterRef("fight"))
    humans = Fighter.objects.filter(vendor=HUMAN)
    return {
        "a person took part": ~Q(fight__in=humans.values("fight")),
        "this fight is a branch of another": Exists(fight.filter(branched_at_round=None)),
        "the fight is not public": Exists(fight.public()),
        "a model on a user's own server can claim any name": Q(vendor__in=vouching_vendors()),
        "a model was changed during the fight": Q(substituted=False),
        "a fighter left the fight": Q(left_in_round=None),
        "a turn failed and was not redone": ~Exists(never_made_good.filter(turn__fighter=OuterRef("pk"))),
        "not every fighter has spoken": Exists(
            spoken.filter(turn__fighter=OuterRef("pk")).exclude(reply__text="")
        ),
    }


def _rated_name(vendor: str, model_id: str) -> str | None:
    # A private model's id must not be shown, and its public one may be another model's too.
    return model_name(model_id) if public_id(vendor, model_id) == model_id else None


def rated_fighters() -> Iterator[tuple[str, int, str]]:
    """Each with its fight's key before it, and its model's name after."""
    # In the order that they are stored in, which makes the reading quicker.
    fighters = Fighter.objects.order_by("pk").filter(*_conditions().values())
    for fight, fighter, vendor, model_id in fighters.values_list(FIGHT_KEY, "pk", "vendor", "model_id"):
        if name := _rated_name(vendor, model_id):
            yield fight, fighter, name


def unrated_fighters(fights: Sequence[Fight]) -> dict[int, str]:
    """Why a vote for each would not be rated, by the fighter's key. One query."""
    faults = Case(*(When(~met, then=Value(why)) for why, met in _conditions().items()), default=Value(""))
    fighters = Fighter.objects.filter(fight__in=[fight.pk for fight in fights])
    unrated = {}
    rated: dict[UUID, dict[int, str]] = {fight.pk: {} for fight in fights}
    for fight, fighter, vendor, model_id, why in fighters.values_list(
        "fight", "pk", "vendor", "model_id", faults
    ):
        if not why and (name := _rated_name(vendor, model_id)):
            rated[fight][fighter] = name
        else:
            unrated[fighter] = why or "a private model has no place on the leaderboard"
    for names in rated.values():
        if len(set(names.values())) < 2:
            unrated |= dict.fromkeys(names, NO_RIVAL)
    return unrated


def rated_votes() -> Iterator[tuple[str, int | None, int]]:
    """All votes are counted from an index alone, and the few that are not rated are then taken off.

    It is one statement, so that a vote cast meanwhile is in every part or in none.
    """
    suspended = User.objects.filter(is_active=False)
    by_owners = Fight.objects.filter(votes__voter=F("owner"), owner__is_active=True)
    not_blind = Vote.objects.filter(after_reveal=True, voter__is_active=True)  # Never an owner's.
    return (
        Vote.objects.values("fight", "fighter")
        .annotate(count=Count("*"))
        .values_list(FIGHT_KEY, "fighter", "count")
        .union(
            Vote.objects.filter(voter__in=suspended).values_list(FIGHT_KEY, "fighter", Value(-1)),
            by_owners.values_list(Cast("pk", CharField()), "votes__fighter", Value(-1)),
            not_blind.values_list(FIGHT_KEY, "fighter", Value(-1)),
            all=True,
        )
        .iterator()
    )
