"""The public leaderboard, from readers' votes on public fights."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from django.db.models import CharField, Count, Exists, F, OuterRef, QuerySet, Value
from django.db.models.functions import Cast

from accounts.models import User
from fights.models import SPOKEN, Attempt, Fight, Fighter, Vote
from providers.catalogue.identity import model_name, vouching_vendors
from providers.public_ids import public_id
from rankings.contests import Contests
from rankings.standings import Standings, rate
from streams.models import Reply

# As text, since turning every row's key into a UUID would take a good share of the refit.
FIGHT_KEY = Cast("fight", CharField())


def standings() -> Standings:
    lineups: dict[str, list[tuple[int, str]]] = defaultdict(list)
    fighters = _rated_fighters().values_list(FIGHT_KEY, "pk", "vendor", "model_id")
    for fight, fighter, vendor, model_id in fighters:
        # A private model's id must not be shown, and its public one may be another model's too.
        if public_id(vendor, model_id) == model_id:
            lineups[fight].append((fighter, model_name(model_id)))
    votes: Counter[tuple[str, int | None]] = Counter()
    for fight, choice, count in _vote_counts():
        votes[fight, choice] += count

    tally, rated_votes = Contests(), 0
    for fight, lineup in lineups.items():
        entrants = [(model, votes[fight, fighter]) for fighter, model in lineup]
        if tally.add(entrants, draws=votes[fight, None]):
            rated_votes += votes[fight, None] + sum(count for _, count in entrants)
    result = rate(tally)
    result.votes = rated_votes
    return result


def _rated_fighters() -> QuerySet[Fighter]:
    """Those that one believable model spoke for, with no turn that failed and was never made good."""
    spoken = Attempt.objects.filter(reply__status__in=SPOKEN, reply__origin=Reply.Origin.CALLED)
    never_made_good = Attempt.objects.filter(
        ~Exists(spoken.filter(turn=OuterRef("turn"))), reply__status=Reply.Status.FAILED
    )
    # In the order that they are stored in, which makes the reading quicker.
    return Fighter.objects.order_by("pk").filter(
        Exists(Fight.objects.public().filter(pk=OuterRef("fight"))),
        Exists(spoken.filter(turn__fighter=OuterRef("pk")).exclude(reply__text="")),
        ~Exists(never_made_good.filter(turn__fighter=OuterRef("pk"))),
        vendor__in=vouching_vendors(),
        substituted=False,
        left_in_round=None,
    )


def _vote_counts() -> Iterator[tuple[str, int | None, int]]:
    """All votes are counted from an index alone, and the few that are not rated are then taken off.

    It is one statement, so that a vote cast meanwhile is in every part or in none.
    """
    suspended = User.objects.filter(is_active=False)
    by_owners = Fight.objects.filter(votes__voter=F("owner"), owner__is_active=True)
    return (
        Vote.objects.values("fight", "fighter")
        .annotate(count=Count("*"))
        .values_list(FIGHT_KEY, "fighter", "count")
        .union(
            Vote.objects.filter(voter__in=suspended).values_list(FIGHT_KEY, "fighter", Value(-1)),
            by_owners.values_list(Cast("pk", CharField()), "votes__fighter", Value(-1)),
            all=True,
        )
        .iterator()
    )
