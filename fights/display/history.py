"""What happened in a fight, for one viewer. The page, its print, the exports and the moderators read this.

A new kind of event is a property here, or a field of `Round`. Its words are written once, beside it.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from fights.display.exhibits import ShownExhibits
from fights.display.lineup import Member, lineup_of, referee_of
from fights.display.memo.sheet import Sheet, sheet_of
from fights.display.rounds import SELF_JUDGED, Round, ShownCard, ShownMatch, ShownQuestion, ShownTurn
from fights.ledger.book import Book, book_of
from fights.models import Card, Fight, Fighter, Question
from fights.modes.base import Progress
from fights.modes.tournament import Match, Tournament, bracket
from fights.public.votes import Tally, tally
from fights.record.progress import final_card, progress_of
from fights.record.queries import attempts_of, cards_of
from fights.record.self_judging import self_judged_cards
from fights.verdicts.verdict import PanelVerdict, standing, verdicts_of
from streams.models import Run
from streams.reasons import Reason
from streams.viewers import Viewer

ENDINGS: dict[str, str] = {
    Reason.MAX_ROUNDS: "The last round is over",
    Reason.BUDGET: "The budget ended it",
    Reason.TIME: "Time is up",
    Reason.STOPPED: "Stopped by its owner",
    Reason.DECIDED: "The bracket is decided",
    Reason.FAILED: "Too few fighters were left",
}


@dataclass(frozen=True)
class Result:
    winner: Fighter | None
    instead: str  # What stands in a winner's place.
    explanation: str


class History:
    def __init__(self, fight: Fight, viewer: Viewer) -> None:
        self.exhibits = ShownExhibits(fight, viewer)
        self.fight, self.viewer = fight, replace(viewer, hides_reasoning=self.exhibits.are_withheld)
        # Read before the turns, so that a round which begins in between is sent again rather than never.
        self.latest_round = fight.latest_round()
        self.is_judged = fight.rules.has_referee and not viewer.is_blind  # As far as this viewer may know.
        self.is_over = fight.run.status == Run.Status.FINISHED

    @cached_property
    def fighters(self) -> list[Fighter]:
        return list(self.fight.fighters.all())

    @cached_property
    def lineup(self) -> list[Member]:
        return lineup_of(self.fight, self.viewer)

    @cached_property
    def referee(self) -> Member | None:
        return referee_of(self.fight, self.viewer) if self.fight.rules.has_referee else None

    @property
    def lineup_may_change(self) -> bool:
        takes_a_side = any(not each.position for each in self.fighters)
        return takes_a_side or any(each and each.has_changed for each in [*self.lineup, self.referee])

    @cached_property
    def progress(self) -> Progress:
        return progress_of(self.fight, self.fighters)

    @cached_property
    def stages(self) -> list[list[Match]]:
        return bracket(self.progress) if self.is_judged and isinstance(self.fight.rules, Tournament) else []

    @cached_property
    def matches(self) -> list[ShownMatch]:
        """Those of a tournament that are decided."""
        return [
            ShownMatch(number, match, [self.fighters[seat] for seat in match.pair], self.fighters[advances])
            for number, stage in enumerate(self.stages, 1)
            for match in stage
            if (advances := match.advances) is not None
        ]

    @property
    def ending(self) -> str:
        return ENDINGS.get(self.fight.run.reason, "") if self.is_over else ""

    @cached_property
    def result(self) -> Result | None:
        if not self.is_judged:
            return None
        card = final_card(self.fight) if self.is_over else None
        unscored = card and card.get_unscored_because_display()
        if winner := self.fight.winner:
            if card and card.winner_id:
                why = "One referee's verdict is weak evidence: it often turns when the models change sides."
            elif unscored:
                why = f"The final is unscored: {unscored}. It went to the better seed."
            else:
                how = "to a tie-break" if card else "by walkover"
                why = f"The final had no clear verdict, so it went {how}."
            return Result(winner, "", why)
        if card and not card.scores:
            return Result(None, "No verdict", f"The deciding card is unscored: {unscored}.")
        return Result(None, "A draw", "Neither fighter won both of the referee's readings.") if card else None

    @property
    def self_judged(self) -> str:
        """The warning, if a model scored its own words on a deciding card."""
        return SELF_JUDGED if any(card.deciding for card in self._self_judged_cards) else ""

    @cached_property
    def branched_from(self) -> Fight | None:
        return (
            Fight.objects.known_to(self.viewer).filter(pk=self.fight.branched_from_id).first()
            if self.fight.branched_from_id
            else None
        )

    @cached_property
    def branches(self) -> list[Fight]:
        return list(
            Fight.objects.known_to(self.viewer)
            .filter(branched_from=self.fight)
            .select_related("run")
            .order_by("created_at")
        )

    @cached_property
    def verdicts(self) -> list[PanelVerdict]:
        return verdicts_of(self.fight, self.viewer)

    @property
    def verdict(self) -> PanelVerdict | None:
        return standing(self.verdicts)

    @cached_property
    def memo(self) -> Sheet | None:
        return sheet_of(self.fight, self.viewer)

    @cached_property
    def tally(self) -> Tally:
        return tally(self.fight).seen_by(self.viewer)

    @cached_property
    def book(self) -> Book | None:
        return book_of(self.fight)

    @cached_property
    def rounds(self) -> list[Round]:
        """Every round in which anything happened."""
        numbers = self.numbers_from(1)
        return [each for each in self.some_rounds(numbers, numbers) if not each.is_empty]

    def numbers_from(self, first: int) -> range:
        # One more than there are: it holds questions that wait, and clears a round that a pause took back.
        return range(max(min(first, self.latest_round), 1), self.latest_round + 2)

    def some_rounds(self, numbers: range, shown: Collection[int]) -> list[Round]:
        """Those that are not to be shown come folded, and nothing of them is read."""
        rounds = {number: Round(number, is_folded=number not in shown) for number in numbers}
        for turn in self._turns(shown):
            rounds[turn.attempt.turn.round].turns.append(turn)
        for question in self.fight.questions.filter(round__in=shown):
            rounds[question.round].questions.append(self._question(question, rounds[question.round]))
        for card in self._cards(shown):
            rounds[card.card.round].cards.append(card)
        for number, event in self._events():
            if number in shown:
                rounds[number].events.append(event)
        return list(rounds.values())

    def _turns(self, shown: Collection[int]) -> list[ShownTurn]:
        attempts = list(attempts_of(self.fight).filter(turn__round__in=shown))
        last_tries = {attempt.turn_id: attempt for attempt in attempts}
        turns = []
        for attempt in attempts:
            seat, reply = attempt.turn.fighter.seat, self.viewer.see(attempt.reply)
            match = self.fight.rules.scene(self.progress, attempt.turn.round, seat).seats
            rivals = [self.fighters[each] for each in match if each != seat]
            opponent = rivals[0] if len(match) < len(self.fighters) else None
            was_redone = last_tries[attempt.turn_id] != attempt
            turns.append(
                ShownTurn(attempt, reply, self.lineup[seat], match, opponent, was_redone, self.exhibits)
            )
        return sorted(turns, key=lambda turn: turn.match)

    def _question(self, question: Question, shown: Round) -> ShownQuestion:
        turns = [turn for turn in shown.turns if question.fighter_id in (None, turn.fighter.pk)]
        if any(turn.is_speech for turn in turns):
            return ShownQuestion(question, is_answered=True)
        if shown.number < self.latest_round:
            note = "Nobody answered it."
        elif self.is_over:
            note = "The fight ended before it was answered."
        else:
            hearers = f"{question.fighter} hears" if question.fighter else "The fighters hear"
            note = "" if shown.turns else f"{hearers} it in round {shown.number}."
        return ShownQuestion(question, is_answered=False, note=note)

    def _cards(self, shown: Collection[int]) -> list[ShownCard]:
        if not self.is_judged:
            return []
        decided = {(each.match.rounds[-1], each.fighters[0]): each for each in self.matches}
        return [
            ShownCard(
                card,
                self.viewer,
                decided.get((card.round, card.first)),
                card in self._self_judged_cards,
                self.fight.run,
            )
            for card in cards_of(self.fight).filter(round__in=shown)
        ]

    def _events(self) -> list[tuple[int, str]]:
        """What no speech or card tells, each with its round."""
        events = [
            (each.left_in_round, f"{each} left the fight.") for each in self.fighters if each.left_in_round
        ]
        for each in self.matches:
            if each.match.how == "bye" and self.latest_round:
                events.append((1, f"{each.advances} has a bye."))
            elif each.match.how == "walkover":
                events.append((min(each.walkover_round, self.latest_round), each.walkover))
        return events

    @cached_property
    def _self_judged_cards(self) -> set[Card]:
        return self_judged_cards([self.fight]) if self.is_judged else set()
