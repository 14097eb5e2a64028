"""A ledger's rows, as the claims that the rules work on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet

from fights.ledger.fates import ANSWERED, ClaimHistory, Kind, Step
from fights.ledger.reading import Findings
from fights.ledger.turn_text import TurnText
from fights.models import SPOKEN, Attempt, Claim, Fight, Ledger, Move, Question
from fights.record.progress import progress_of
from fights.record.queries import attempts_of
from judging.quotes import Quote
from providers.vendors import HUMAN


def spoken_turns(fight: Fight) -> QuerySet[Attempt]:
    spoken = attempts_of(fight).filter(reply__status__in=SPOKEN).exclude(reply__text="")
    return spoken.defer("reply__html", "reply__reasoning")


def histories(claims: QuerySet[Claim], *, through: int) -> list[ClaimHistory]:
    """As they stood at the end of that round, in the order in which they were made."""
    moves = Move.objects.filter(claim__in=claims, attempt__turn__round__lte=through)
    place = ["attempt__turn__round", "attempt__turn__fighter__seat"]
    rows = moves.order_by("claim", *place).values_list(
        "claim", "claim__gist", *place, "kind", "start", "quote", "attempt", "lead_in"
    )
    found: dict[int, ClaimHistory] = {}
    for claim_id, gist, number, seat, kind, start, words, attempt_id, lead_in in rows:
        step = Step(number, seat, Kind(kind), Quote(start, words), attempt_id, lead_in)
        if kind == Kind.MAKES:
            found[claim_id] = ClaimHistory(claim_id, gist, step)
        else:
            found[claim_id].later.append(step)
    presses = Question.objects.filter(claim__in=claims).values_list("claim", "round", "fighter__seat")
    for claim_id, number, seat in presses:
        if claim_id in found:
            found[claim_id].presses.append((number, seat))
    for claim in found.values():
        # Those who speak in one round do not hear each other, so a defence answers only earlier attacks.
        claim.later.sort(key=lambda step: (step.round, step.kind == Kind.CONCEDES, step.kind == Kind.ATTACKS))
    return sorted(found.values(), key=lambda claim: (claim.made.round, claim.made.seat, claim.id))


def save(
    ledger: Ledger, attempt: Attempt, turn: TurnText, findings: Findings, unread: Sequence[ClaimHistory]
) -> None:
    number = attempt.turn.round
    found = [(claim_id, kind, words) for claim_id, (kind, words) in findings.moves.items()]
    found += [(claim.id, Kind.UNREAD, Quote(0, "")) for claim in unread]
    for gist, words in findings.claims:
        claim = Claim.objects.create(ledger=ledger, gist=gist, round=number, moved_in=number)
        found.append((claim.pk, Kind.MAKES, words))
    Move.objects.bulk_create(
        Move(
            claim_id=claim_id,
            attempt=attempt,
            kind=kind,
            quote=words.text,
            start=words.start,
            lead_in="" if kind == Kind.IGNORES else turn.lead_in(words),
        )
        for claim_id, kind, words in found
    )


def close_round(ledger: Ledger, number: int) -> None:
    """Readers get a round whole, or a claim could look dodged until the turn that answers it was read."""
    attempts = list(attempts_of(ledger.fight).filter(turn__round=number).values_list("pk", flat=True))
    moves = Move.objects.filter(attempt__in=attempts).values_list("claim", "claim__ledger")
    moved = Claim.objects.filter(pk__in={claim_id for claim_id, owner in moves if owner == ledger.pk})
    by_fate = defaultdict(list)
    for claim in histories(moved, through=number):
        by_fate[claim.fate].append(claim.id)
    for fate, claim_ids in by_fate.items():
        Claim.objects.filter(pk__in=claim_ids).update(fate=fate, moved_in=number)
    if answered := [claim_id for fate in ANSWERED for claim_id in by_fate[fate]]:
        _withdraw_questions(ledger.fight, answered)
    ledger.rounds_read = number
    ledger.save(update_fields=["rounds_read"])


def _withdraw_questions(fight: Fight, claim_ids: list[int]) -> None:
    """The owner may have pressed a point while the turn that answers it was being written or read.

    The caller holds the lock of the ledger's run. The step that opens a model's round takes that lock too
    (`alongside.follow`), so no round opens between the check and the deletion.
    """
    waiting = Question.objects.filter(claim__in=claim_ids, round__gt=fight.latest_round())
    # A person's round is stored only once they have spoken, so they may be typing the answer now.
    for question in waiting.exclude(fighter__vendor=HUMAN):
        if not _decides_who_speaks(fight, question.round):
            question.delete()


def _decides_who_speaks(fight: Fight, number: int) -> bool:
    """Whether this round went to a pressed fighter out of turn. Only its question records that."""
    progress = progress_of(fight, list(fight.fighters.all()))
    others = {each: seat for each, seat in progress.pressed.items() if each != number}
    speakers = fight.rules.speakers
    return speakers(progress, number) != speakers(replace(progress, pressed=others), number)
