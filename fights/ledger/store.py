"""A ledger's rows, as the threads that the rules work on."""

from collections.abc import Sequence

from django.db.models import QuerySet

from fights.ledger.fates import Kind, Step, Thread
from fights.ledger.quotes import Quote
from fights.ledger.reading import Findings
from fights.models import SPOKEN, Attempt, Claim, Fight, Ledger, Move
from fights.record.queries import attempts_of


def spoken_turns(fight: Fight) -> QuerySet[Attempt]:
    spoken = attempts_of(fight).filter(reply__status__in=SPOKEN).exclude(reply__text="")
    return spoken.defer("reply__html", "reply__reasoning")


def threads_of(ledger: Ledger, *, through: int) -> list[Thread]:
    """As they stood at the end of that round."""
    moves = Move.objects.filter(claim__ledger=ledger, attempt__turn__round__lte=through)
    place = ["attempt__turn__round", "attempt__turn__fighter__seat"]
    rows = moves.order_by("claim", *place).values_list(
        "claim", "claim__gist", *place, "kind", "start", "quote", "attempt"
    )
    threads: dict[int, Thread] = {}
    for claim_id, gist, number, seat, kind, start, words, attempt_id in rows:
        step = Step(number, seat, Kind(kind), Quote(start, words), attempt_id)
        if kind == Kind.MAKES:
            threads[claim_id] = Thread(claim_id, gist, step)
        else:
            threads[claim_id].later.append(step)
    for thread in threads.values():
        # Those who speak in one round do not hear each other, so a defence answers only earlier attacks.
        thread.later.sort(
            key=lambda step: (step.round, step.kind == Kind.CONCEDES, step.kind == Kind.ATTACKS)
        )
    return sorted(threads.values(), key=lambda thread: (thread.made.round, thread.made.seat, thread.id))


def save(ledger: Ledger, attempt: Attempt, findings: Findings, unread: Sequence[Thread]) -> None:
    found = [(claim_id, kind, words) for claim_id, (kind, words) in findings.moves.items()]
    found += [(thread.id, Kind.UNREAD, Quote(0, "")) for thread in unread]
    for gist, words in findings.claims:
        found.append((Claim.objects.create(ledger=ledger, gist=gist).pk, Kind.MAKES, words))
    Move.objects.bulk_create(
        Move(claim_id=claim_id, attempt=attempt, kind=kind, quote=words.text, start=words.start)
        for claim_id, kind, words in found
    )
