"""A branch: a paused copy of a fight's first rounds, which goes on by itself and shares no row with it."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.db.models import Max, Model

from accounts.storage import check_quota
from common.refusals import Conflict
from common.specs import Checks
from fights import orders
from fights.limits import MAX_ROUNDS
from fights.models import Attempt, Card, Fight, Fighter, Question, Reading, Referee, Turn
from fights.record.queries import speeches
from fights.setup.drafts import copy_terms
from streams import commands
from streams.engine.prompt_store import copy_prompts
from streams.models import Reply, Run
from streams.reasons import Reason

Row = TypeVar("Row", bound=Model)
Twins = dict[int | None, Fighter]  # The branch's fighters, by the ids of those that they were copied from.


def create_branch(fight: Fight, number: int) -> Fight:
    """It has the fight's set-up, a whole budget and clock of its own, and none of its votes."""
    with commands.locked(fight.run):
        fight.refresh_from_db(fields=["max_rounds"])
        number = _last_copied_round(fight, number)
        rounds = _rounds_of_branch(fight, number)
        branch = copy_terms(fight, branched_from=fight, branched_at_round=number, max_rounds=rounds)
        twins = _copy_cast(fight, branch, number)
        replies = _copy_speeches(fight, branch, twins) + _copy_cards(fight, branch, twins)
        questions = Question.objects.bulk_create(
            _copy(each, fight=branch, fighter=twins.get(each.fighter_id), claim=None)
            for each in fight.questions.filter(round__lte=number)
        )
        parts = copy_prompts(replies, fight.room_id, branch.room_id)
        run = branch.run
        run.status, run.wanted, run.reason = Run.Status.PAUSED, Run.Wanted.PAUSE, Reason.OWNER
        run.save()
        orders.place(each for each in orders.ordered_with(branch) if each.can_be_priced())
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
        twins[fighter.pk] = _copy(fighter, fight=branch, left_in_round=left, unsent_speech="")
    Fighter.objects.bulk_create(twins.values())
    if fight.rules.has_referee:
        missed = fight.cards.filter(round__lte=number, unscored_because=Card.Unscored.NO_REFEREE)
        _copy(Referee.objects.get(fight=fight), fight=branch, dismissed=missed.exists()).save()
    return twins


def _copy_speeches(fight: Fight, branch: Fight, twins: Twins) -> list[Reply]:
    said = speeches().filter(turn__fight=fight, turn__round__lte=branch.branched_at_round)
    attempts = list(said.select_related("turn", "reply").order_by("pk"))
    turns = Turn.objects.bulk_create(
        _copy(each.turn, fight=branch, fighter=twins[each.turn.fighter_id]) for each in attempts
    )
    replies = _copy_replies(attempts, branch)
    Attempt.objects.bulk_create(
        _copy(each, turn=turn, reply=reply)
        for each, turn, reply in zip(attempts, turns, replies, strict=True)
    )
    return replies


def _copy_cards(fight: Fight, branch: Fight, twins: Twins) -> list[Reply]:
    """A card that is not settled is left for the branch's referee."""
    cards = {
        card.pk: _copy(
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
    replies = _copy_replies(readings, branch)
    Reading.objects.bulk_create(
        _copy(each, card=cards[each.card_id], reply=reply)
        for each, reply in zip(readings, replies, strict=True)
    )
    return replies


def _copy_replies(rows: Sequence[Attempt | Reading], branch: Fight) -> list[Reply]:
    """The cost and the speed stay with the reply that was called."""
    free = dict.fromkeys(["input_tokens", "cached_tokens", "output_tokens", "cost_nanos"], 0)
    untimed = dict.fromkeys(["first_token_ms", "duration_ms", "tokens_per_second"])
    return Reply.objects.bulk_create(
        _copy(
            row.reply,
            run=branch.run,
            origin=Reply.Origin.TYPED if row.reply.is_human else Reply.Origin.COPIED,
            estimated=False,
            **free,
            **untimed,
        )
        for row in rows
    )


def _copy(row: Row, **changes: Any) -> Row:
    """Not saved, and with an id of its own."""
    kept = [field for field in row._meta.concrete_fields if not (field.primary_key or field.name in changes)]
    return type(row)(**{field.attname: getattr(row, field.attname) for field in kept}, **changes)
