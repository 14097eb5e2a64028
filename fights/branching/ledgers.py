"""A branch starts from what its fight's live ledger had read, so that no round is paid for twice."""

from common.rows import copy
from fights.branching.rows import copy_replies
from fights.ledger import pace, store
from fights.models import Attempt, Claim, Fight, Move, TurnReading
from streams.models import Reply


def copy_ledger(
    fight: Fight, branch: Fight, attempts: dict[int, Attempt]
) -> tuple[dict[int | None, Claim], list[Reply]]:
    """The copied claims, by the ids of the originals, and the copied answers of the ledger's model."""
    ledger = branch.ledgers.first()
    source = ledger and fight.ledgers.filter(follows=True, model_id=ledger.model_id).last()
    if not (ledger and source):
        return {}, []
    latest = branch.latest_round()
    # The branch finishes a round that was cut short, so its ledger has that round still to read.
    whole = latest if pace.all_have_spoken(fight, latest) else latest - 1
    ledger.rounds_read = last = min(source.rounds_read, whole)
    ledger.save(update_fields=["rounds_read"])
    claims: dict[int | None, Claim] = {
        each.pk: copy(each, ledger=ledger) for each in source.claims.filter(round__lte=last).order_by("pk")
    }
    Claim.objects.bulk_create(claims.values())
    Move.objects.bulk_create(
        copy(each, claim=claims[each.claim_id], attempt=attempts[each.attempt_id])
        for each in Move.objects.filter(claim__ledger=source, attempt__turn__round__lte=last).order_by("pk")
        if each.attempt_id in attempts
    )
    read = source.readings.filter(attempt__turn__round__lte=last).select_related("reply").order_by("pk")
    readings = [each for each in read if each.attempt_id in attempts]
    replies = copy_replies(readings, ledger.run)
    TurnReading.objects.bulk_create(
        copy(
            each,
            ledger=ledger,
            attempt=attempts[each.attempt_id],
            reply=reply,
            asked=[claims[claim_id].pk for claim_id in each.asked],
        )
        for each, reply in zip(readings, replies, strict=True)
    )
    return claims, replies


def settle_fates(branch: Fight) -> None:
    """The claims were copied with the fates that later rounds gave them."""
    if ledger := branch.ledgers.first():
        for number in range(1, ledger.rounds_read + 1):
            store.close_round(ledger, number)
