"""A ledger's rows, as the claims that the rules work on."""

from collections.abc import Sequence

from django.db.models import QuerySet

from fights.ledger.fates import ClaimHistory, Kind, Step
from fights.ledger.reading import Findings
from fights.models import SPOKEN, Attempt, Claim, Fight, Ledger, Move
from fights.record.queries import attempts_of
from judging.quotes import Quote


def spoken_turns(fight: Fight) -> QuerySet[Attempt]:
    spoken = attempts_of(fight).filter(reply__status__in=SPOKEN).exclude(reply__text="")
    return spoken.defer("reply__html", "reply__reasoning")


def claims_of(ledger: Ledger, *, through: int) -> list[ClaimHistory]:
    """As they stood at the end of that round."""
    moves = Move.objects.filter(claim__ledger=ledger, attempt__turn__round__lte=through)
    place = ["attempt__turn__round", "attempt__turn__fighter__seat"]
    rows = moves.order_by("claim", *place).values_list(
        "claim", "claim__gist", *place, "kind", "start", "quote", "attempt"
    )
    claims: dict[int, ClaimHistory] = {}
    for claim_id, gist, number, seat, kind, start, words, attempt_id in rows:
        step = Step(number, seat, Kind(kind), Quote(start, words), attempt_id)
        if kind == Kind.MAKES:
            claims[claim_id] = ClaimHistory(claim_id, gist, step)
        else:
            claims[claim_id].later.append(step)
    for claim in claims.values():
        # Those who speak in one round do not hear each other, so a defence answers only earlier attacks.
        claim.later.sort(key=lambda step: (step.round, step.kind == Kind.CONCEDES, step.kind == Kind.ATTACKS))
    return sorted(claims.values(), key=lambda claim: (claim.made.round, claim.made.seat, claim.id))


def save(ledger: Ledger, attempt: Attempt, findings: Findings, unread: Sequence[ClaimHistory]) -> None:
    found = [(claim_id, kind, words) for claim_id, (kind, words) in findings.moves.items()]
    found += [(claim.id, Kind.UNREAD, Quote(0, "")) for claim in unread]
    for gist, words in findings.claims:
        found.append((Claim.objects.create(ledger=ledger, gist=gist).pk, Kind.MAKES, words))
    Move.objects.bulk_create(
        Move(claim_id=claim_id, attempt=attempt, kind=kind, quote=words.text, start=words.start)
        for claim_id, kind, words in found
    )
