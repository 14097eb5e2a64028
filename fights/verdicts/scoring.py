"""Takes a card from the first call to the referee until it is settled."""

from fights.models import Card, Reading, Referee
from fights.verdicts import referee
from streams import json_answers
from streams.commands import queue_reply
from streams.json_answers import Tries
from streams.models import Reply, Run


def advance_card(card: Card, judge: Referee, run: Run) -> list[Reply]:
    """Queues the readings that the card still needs, or settles it and returns none."""
    orders = {swapped: tries_at(card, swapped) for swapped in ([False, True] if card.deciding else [False])}
    for swapped, tries in orders.items():
        if tries.value and (latest := card.readings.filter(swapped=swapped).last()) and not latest.marks:
            latest.marks = tries.value
            latest.save(update_fields=["marks"])
    missing = [swapped for swapped, tries in orders.items() if tries.value is None]
    if missing and not (judge.dismissed or any(tries.is_hopeless for tries in orders.values())):
        return [_ask(card, swapped, judge, run) for swapped in missing]
    if not missing:
        marks = [tries.value for tries in orders.values() if tries.value]
        card.first_score, card.second_score, leader = referee.combine(marks)
        card.winner = (card.first, card.second)[leader] if card.deciding and leader is not None else None
    card.settled = True
    card.save()
    return []


def tries_at(card: Card, swapped: bool) -> Tries[referee.Marks]:
    """The marks are in the card's order, whichever the referee was shown."""
    order = -1 if swapped else 1

    def read(text: str) -> referee.Marks | None:
        marks = referee.read_marks(text, [card.first.name, card.second.name][::order])
        return marks and marks[::order]

    readings = card.readings.filter(swapped=swapped).select_related("reply").defer("reply__prompt")
    return json_answers.tries((reading.reply for reading in readings), read)


def _ask(card: Card, swapped: bool, judge: Referee, run: Run) -> Reply:
    reply = queue_reply(run, judge, Reply.Purpose.CARD)
    Reading.objects.create(card=card, swapped=swapped, reply=reply)
    return reply
