"""A fight's transcript, round by round, as the page and the exports show it."""

from collections.abc import Collection
from dataclasses import dataclass, field

from fights.models import Attempt, Card, Fight, Fighter, Question
from fights.modes.base import Progress
from fights.modes.tournament import Tournament, bracket
from fights.record.queries import attempts_of, cards_of
from fights.record.self_judging import self_judged_cards
from streams.models import Reply

TIE_BREAKS = {"scores": " on summed scores", "seed": " as the better seed"}
SELF_JUDGED = "Self-judged: the referee was the same model as a fighter, and models favour their own words."
CUT_SHORT = "The referee was cut short, so do not rely on this card."


@dataclass(frozen=True)
class ShownTurn:
    attempt: Attempt
    match: tuple[int, ...]
    opponent: Fighter | None  # Where several matches share a round.

    @property
    def is_far_corner(self) -> bool:
        return self.match[1:] == (self.attempt.turn.fighter.seat,)


@dataclass(frozen=True)
class ShownCard:
    card: Card
    advances: Fighter | None
    how: str
    is_self_judged: bool

    @property
    def ruling(self) -> str:
        card = self.card
        if not card.scores:
            verdict = f"Unscored: {card.get_unscored_because_display()}. No score is guessed."
        elif not card.deciding:
            verdict = ""
        else:
            scores = [f"{first:g} to {second:g}" for (first, _), (second, _) in card.marks]
            verdict = (
                f"{card.winner or 'A draw: neither'} won both readings. "
                f"The scores were {', then '.join(scores)} with the speakers in each other's places."
            )
        return (
            f"{verdict} {self.advances} advances{TIE_BREAKS.get(self.how, '')}." if self.advances else verdict
        )

    @property
    def caveats(self) -> list[str]:
        # Release 0.1 scored cards that were cut short.
        was_cut = self.card.scores and any(each.reply.was_cut for each in self.card.counted_readings)
        return [SELF_JUDGED] * self.is_self_judged + [CUT_SHORT] * bool(was_cut)

    @property
    def sides(self) -> list[tuple[Fighter, float, list[str]]]:
        card = self.card
        return list(zip([card.first, card.second], card.scores or [], card.reasons, strict=False))


@dataclass
class Round:
    number: int
    questions: list[Question] = field(default_factory=list)
    turns: list[ShownTurn] = field(default_factory=list)
    cards: list[ShownCard] = field(default_factory=list)
    is_folded: bool = False  # It is on another page of a long fight, so nothing of it has been read.

    @property
    def replies(self) -> list[Reply]:
        readings = [reading for shown in self.cards for reading in shown.card.readings.all()]
        return [turn.attempt.reply for turn in self.turns] + [reading.reply for reading in readings]


def rounds_of(
    fight: Fight, fighters: list[Fighter], progress: Progress, numbers: range, shown: Collection[int]
) -> list[Round]:
    rounds = {number: Round(number, is_folded=number not in shown) for number in numbers}
    for question in fight.questions.filter(round__in=shown):
        rounds[question.round].questions.append(question)
    for attempt in attempts_of(fight).filter(turn__round__in=shown):
        number, seat = attempt.turn.round, attempt.turn.fighter.seat
        match = fight.rules.scene(progress, number, seat).seats
        rivals = [fighters[each] for each in match if each != seat]
        rounds[number].turns.append(
            ShownTurn(attempt, match, rivals[0] if len(match) < len(fighters) else None)
        )
    if fight.rules.has_referee:
        stages = bracket(progress) if isinstance(fight.rules, Tournament) else []
        matches = {(each.rounds[-1], *each.pair): each for stage in stages for each in stage}
        self_judged = self_judged_cards([fight])
        for card in cards_of(fight).filter(round__in=shown):
            decided = matches.get((card.round, card.first.seat, card.second.seat))
            advances = fighters[decided.advances] if decided and decided.advances is not None else None
            how = decided.how if decided else ""
            rounds[card.round].cards.append(ShownCard(card, advances, how, card in self_judged))
    for each in rounds.values():
        each.turns.sort(key=lambda turn: turn.match)
    return list(rounds.values())
