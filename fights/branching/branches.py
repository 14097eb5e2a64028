"""Which rounds a branch gets, and the copying of its cast, speeches, cards and questions."""

from django.db.models import Max

from accounts.storage import check_quota
from common.refusals import Conflict
from common.rows import copy
from common.specs import Checks
from fights import orders
from fights.branching.ledgers import copy_ledger, settle_fates
from fights.branching.rows import copy_replies
from fights.limits import MAX_ROUNDS
from fights.models import Attempt, Card, Fight, Fighter, Question, Reading, Referee, Turn
from fights.record.queries import speeches
from fights.setup.drafts import copy_terms
from streams import commands
from streams.engine.prompt_store import copy_prompts
from streams.models import Reply, Run
from streams.reasons import Reason

Twins = dict[int | None, Fighter]  # The branch's fighters, by the ids of those that they were copied from.


def create_branch(fight: Fight, number: int) -> Fight:
    """It has the fight's set-up, a whole budget and clock of its own, and none of its votes."""
    with commands.locked(fight.run):
        fight.refresh_from_db(fields=["max_rounds"])
        number = _last_copied_round(fight, number)
        rounds = _rounds_of_branch(fight, number)
        branch = copy_terms(fight, branched_from=fight, branched_at_round=number, max_rounds=rounds)
        twins = _copy_cast(fight, branch, number)
        orders.place(each for each in orders.ordered_with(branch) if each.can_be_priced())
        attempts = _copy_speeches(fight, branch, twins)
        claims, read = copy_ledger(fight, branch, attempts)
        replies = [*(each.reply for each in attempts.values()), *_copy_cards(fight, branch, twins), *read]
        questions = Question.objects.bulk_create(
            copy(each, fight=branch, fighter=twins.get(each.fighter_id), claim=claims.get(each.claim_id))
            for each in fight.questions.filter(round__lte=number)
        )
        settle_fates(branch)
        parts = copy_prompts(replies, fight.room_id, branch.room_id)
        run = branch.run
        run.status, run.wanted, run.reason = Run.Status.PAUSED, Run.Wanted.PAUSE, Reason.OWNER
        run.save()
        check_quota(fight.owner_id, branch, *twins.values(), *replies, *questions, *parts)
        return branch


def _last_copied_round(fight: Fight, wanted: int) -> int:
    """A round in which nobody got a word out is left for the branch to fight."""
    require_speeches(fight)
    latest = fight.latest_round()
    with Checks() as checks:
        checks.number("round", wanted, 1, latest, f"This fight has only reached round {latest}.")
    if Attempt.objects.filter(turn__fight=fight, turn__round=wanted, reply__status__in=Reply.LIVE).exists():
        raise Conflict(
            "still_running", f"Round {wanted} is still being spoken. Wait, or pick an earlier one."
        )
    said = speeches().filter(turn__fight=fight, turn__round__lte=wanted)
    return said.aggregate(last=Max("turn__round"))["last"]


def require_speeches(fight: Fight) -> None:
    if not speeches().filter(turn__fight=fight, turn__round=1).exists():
        raise Conflict(
            "nothing_to_do", "Nothing has been said in this fight yet, so there is nothing to branch."
        )


def _rounds_of_branch(fight: Fight, number: int) -> int:
    """A branch from the last round gets a turn more for everyone, if its mode can be given more rounds."""
    if number < fight.max_rounds or fight.rules.end_reason != Reason.MAX_ROUNDS:
        return fight.max_rounds
    return min(number + fight.rules.lap(fight.fighters.count()), MAX_ROUNDS)


def _copy_cast(fight: Fight, branch: Fight, number: int) -> Twins:
    """Whoever left in a later round is back."""
    twins: Twins = {}
    for fighter in fight.fighters.all():
        left = fighter.left_in_round if (fighter.left_in_round or 0) <= number else None
        twins[fighter.pk] = copy(fighter, fight=branch, left_in_round=left, unsent_speech="")
    Fighter.objects.bulk_create(twins.values())
    if fight.rules.has_referee:
        missed = fight.cards.filter(round__lte=number, unscored_because=Card.Unscored.NO_REFEREE)
        copy(Referee.objects.get(fight=fight), fight=branch, dismissed=missed.exists()).save()
    return twins


def _copy_speeches(fight: Fight, branch: Fight, twins: Twins) -> dict[int, Attempt]:
    """The copies, by the ids of the originals."""
    said = speeches().filter(turn__fight=fight, turn__round__lte=branch.branched_at_round)
    attempts = list(said.select_related("turn", "reply").order_by("pk"))
    turns = Turn.objects.bulk_create(
        copy(each.turn, fight=branch, fighter=twins[each.turn.fighter_id]) for each in attempts
    )
    replies = copy_replies(attempts, branch.run)
    copies = {
        each.pk: copy(each, turn=turn, reply=reply)
        for each, turn, reply in zip(attempts, turns, replies, strict=True)
    }
    Attempt.objects.bulk_create(copies.values())
    return copies


def _copy_cards(fight: Fight, branch: Fight, twins: Twins) -> list[Reply]:
    """A card that is not settled is left for the branch's referee."""
    cards = {
        card.pk: copy(
            card,
            fight=branch,
            first=twins[card.first_id],
            second=twins[card.second_id],
            winner=twins.get(card.winner_id),
        )
        for card in fight.cards.filter(round__lte=branch.branched_at_round, settled=True)
    }
    Card.objects.bulk_create(cards.values())
    readings = list(Reading.objects.filter(card__in=cards, set_aside=False).select_related("reply"))
    replies = copy_replies(readings, branch.run)
    Reading.objects.bulk_create(
        copy(each, card=cards[each.card_id], reply=reply)
        for each, reply in zip(readings, replies, strict=True)
    )
    return replies
