"""Takes a card from the first call to the referee until it is settled."""

from dataclasses import replace

from django.db.models import QuerySet

from fights.models import Card, Reading, Referee
from fights.verdicts.judge import read_opinion
from judging.opinions import Opinion, top_scorer
from judging.panels import BothWays
from streams import json_answers
from streams.commands import queue_reply
from streams.json_answers import Tries
from streams.models import Reply, Run


def advance_card(card: Card, judge: Referee, run: Run) -> list[Reply]:
    """Queues the readings that the card still needs, or records its outcome and returns none."""
    orders = {swapped: tries_at(card, swapped) for swapped in ([False, True] if card.deciding else [False])}
    for swapped, tries in orders.items():
        if tries.value and (latest := _readings(card).filter(swapped=swapped).last()) and not latest.marks:
            latest.marks = list(zip(tries.value.scores, tries.value.reasons, strict=True))
            latest.save(update_fields=["marks"])
    missing = [swapped for swapped, tries in orders.items() if tries.value is None]
    if missing and not (judge.dismissed or any(tries.is_hopeless for tries in orders.values())):
        return [_ask(card, swapped, judge, run) for swapped in missing]
    if missing:
        card.unscored_because = Card.Unscored.NO_REFEREE if judge.dismissed else _fault_of(card, missing)
    else:
        both = BothWays(orders[False].value, orders[True].value if card.deciding else None)
        card.first_score, card.second_score = both.scores
        card.winner = None if both.winner is None else (card.first, card.second)[both.winner]
    card.settled = not (missing and card.fight.rules.needs_verdicts)
    card.save()
    return []


def tries_at(card: Card, swapped: bool) -> Tries[Opinion]:
    """The opinion is in the card's order, whichever the referee was shown."""

    def read(text: str) -> Opinion | None:
        opinion = read_opinion(text, [card.first.name, card.second.name], swapped=swapped)
        # Readers see a card's scores as its result, so a winner that they contradict does not count.
        if opinion and (leader := top_scorer(opinion.scores)) is not None:
            return replace(opinion, winner=leader)
        return opinion

    readings = _readings(card).filter(swapped=swapped)
    return json_answers.tries((reading.reply for reading in readings), read)


def begin_afresh(cards: QuerySet[Card]) -> None:
    """Of these, the unsettled cards will be read again from the start."""
    unsettled = cards.filter(settled=False)
    Reading.objects.filter(card__in=unsettled).update(set_aside=True)
    unsettled.update(unscored_because="")


def _readings(card: Card) -> QuerySet[Reading]:
    return card.readings.filter(set_aside=False).select_related("reply").defer("reply__prompt")


def _fault_of(card: Card, orders: list[bool]) -> Card.Unscored:
    replies = [reading.reply for reading in _readings(card).filter(swapped__in=orders)]
    if any(reply.prompt_was_cut for reply in replies):
        return Card.Unscored.PROMPT_CUT
    return Card.Unscored.ANSWER_CUT if any(reply.was_cut for reply in replies) else Card.Unscored.INVALID


def _ask(card: Card, swapped: bool, judge: Referee, run: Run) -> Reply:
    reply = queue_reply(run, judge, Reply.Purpose.CARD)
    Reading.objects.create(card=card, swapped=swapped, reply=reply)
    return reply
