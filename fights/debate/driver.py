"""The round loop."""

from functools import cached_property

from django.db.models import F

from fights import orders
from fights.debate.failures import has_failed, no_verdict
from fights.debate.prompts import fighter_prompt
from fights.limits import MAX_ROUNDS
from fights.models import Attempt, Card, Fight, Fighter, Question, Reading, Turn
from fights.modes.base import Progress, Scene
from fights.orders import PlannedTurn
from fights.public import keywords, ratings
from fights.record.progress import final_card, note_verdicts, progress_of, turn_for
from fights.record.queries import speeches
from fights.record.speeches import Record
from fights.record.stances import note_positions
from fights.verdicts import scoring
from fights.verdicts.briefs import Debate
from fights.verdicts.judge import judge_prompt
from providers.catalogue.choices import ModelUnavailable, choice_for
from providers.facts import ModelFacts
from providers.prompts import Prompt
from streams.commands import queue_reply
from streams.drivers import Driver, Outcome
from streams.json_answers import OWN_FAULTS
from streams.models import Reply, Run
from streams.reasons import Reason

DESERTED = Outcome(Reason.FAILED, "Too few fighters were left to go on.")
YOUR_TURN = Outcome(Reason.YOUR_TURN, resumable=True)
CAUTIOUS_TOKENS_A_TOKEN = 1.5
UNKNOWN_SPEECH_LIMIT = 4096


class FightDriver(Driver):
    """A fight's settings change only while no worker holds it, so one claim reads them once."""

    kind = "fight"
    pausable = True
    needs_price = True

    @cached_property
    def fight(self) -> Fight:
        return Fight.objects.get(run=self.run)

    @cached_property
    def fighters(self) -> list[Fighter]:
        return list(self.fight.fighters.all())

    @cached_property
    def progress(self) -> Progress:
        return progress_of(self.fight, self.fighters)

    @cached_property
    def record(self) -> Record:
        return Record(self.fight)

    def advance(self) -> Outcome | None:
        self._note_sides()
        if failure := self._failure():
            return Outcome(Reason.FAILED, failure.error, resumable=True)
        mode = self.fight.rules
        for number in range(
            self.fight.latest_round() or 1, min(mode.total_rounds(self.progress), MAX_ROUNDS) + 1
        ):
            if not mode.can_go_on(self.progress, number):
                return DESERTED
            self.set_shares_aside(number)
            yet_to_speak = self._yet_to_speak(number)
            if yet_to_speak and all(fighter.is_human for fighter in yet_to_speak):
                return YOUR_TURN
            self.asked = self._ask_speakers(number, yet_to_speak) or self._ask_referee(number)
            if self.asked:
                return None
            if mode.needs_verdicts and (outcome := self._without_a_verdict(number)):
                return outcome
        seat = mode.winner(self.progress)
        Fight.objects.filter(pk=self.fight.pk).update(winner=None if seat is None else self.fighters[seat])
        return Outcome(mode.end_reason)

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        row: Attempt | Reading
        if reply.purpose == Reply.Purpose.SPEECH:
            row = Attempt.objects.select_related("turn__fighter").get(reply=reply)
            prompt, row.shortened = self.speech_prompt(
                row.turn.round, self.fighters[row.turn.fighter.seat], model
            )
        else:
            row = Reading.objects.select_related("card__first", "card__second").get(reply=reply)
            prompt, row.shortened = self._referee_prompt(row, model)
        if row.shortened:
            type(row).objects.filter(pk=row.pk).update(shortened=True)
        return prompt

    def on_halt(self) -> None:
        ratings.refit_if_any(self.fight.votes.all())  # A turn may have failed since they were cast.
        self._note_sides()
        # Calls that never began are deleted. Resume queues them again.
        self.run.replies.filter(status=Reply.Status.QUEUED).delete()
        Turn.objects.filter(fight=self.fight, attempts=None).delete()
        Card.objects.filter(fight=self.fight, settled=False, readings=None).delete()
        next_round = self.fight.latest_round() + 1
        # If a round was deleted just now, the questions for the one after it move up.
        to_all = Question.objects.filter(fight=self.fight, fighter=None)
        to_all.filter(round=next_round + 1).update(round=F("round") - 1)
        if self.run.status == Run.Status.FINISHED:
            self._on_finish(next_round - 1)

    def _on_finish(self, last_round: int) -> None:
        for order, run in orders.unfinished(self.fight):
            if run.status == Run.Status.DRAFT and order.is_needless(run):
                run.delete()
            else:
                orders.set_aside(order, run, self.turns_through(last_round))
        # Further rounds that ended before anyone spoke leave the earlier verdict standing.
        if (card := final_card(self.fight)) and card.winner_id:
            Fight.objects.filter(pk=self.fight.pk).update(winner=card.winner_id)

    def set_shares_aside(self, number: int) -> None:
        """Keep enough for what was ordered, in case this round is the last."""
        for order, run in orders.unfinished(self.fight):
            coming = [
                self.longest_turn(number, seat) for seat in self.fight.rules.speakers(self.progress, number)
            ]
            asked = [
                PlannedTurn(number, each.seat, each.tokens) for each in self.record.questions(number, number)
            ]
            orders.set_aside(order, run, self.turns_through(number - 1) + asked + coming)

    def turns_through(self, number: int) -> list[PlannedTurn]:
        said = self.record.through(number, Scene(tuple(range(len(self.fighters)))))
        return [PlannedTurn(each.round, each.seat, each.tokens) for each in said]

    def longest_turn(self, number: int, seat: int) -> PlannedTurn:
        return PlannedTurn(number, seat, int(self._speech_limits[seat] * CAUTIOUS_TOKENS_A_TOKEN))

    @cached_property
    def _speech_limits(self) -> list[int]:
        def limit(fighter: Fighter) -> int:
            try:
                return fighter.token_limit(choice_for(fighter, self.run.owner_id).facts)
            except ModelUnavailable:
                return UNKNOWN_SPEECH_LIMIT

        return [limit(each) for each in self.fighters]

    def _note_sides(self) -> None:
        if note_positions(self.fight):
            keywords.index(self.fight)

    def _failure(self) -> Reply | None:
        asked = Reply.objects.filter(pk__in=[reply.pk for reply in self.asked])
        unfinished = asked.exclude(status=Reply.Status.DONE)
        failed = filter(has_failed, unfinished.exclude(purpose=Reply.Purpose.CARD, error_kind__in=OWN_FAULTS))
        return next((reply for reply in failed if not self._has_more_room_now(reply)), None)

    def _has_more_room_now(self, reply: Reply) -> bool:
        """A model that turned out to reason is asked again, with the tokens that such a model gets."""
        if not reply.is_empty or reply.purpose != Reply.Purpose.SPEECH:
            return False
        try:
            model = choice_for(reply, self.run.owner_id).facts
        except ModelUnavailable:
            return False
        return Reply.objects.filter(pk=reply.pk).starved_below(self.prompt(reply, model).max_tokens).exists()

    def _without_a_verdict(self, number: int) -> Outcome | None:
        card = self.fight.cards.filter(round=number, settled=False).first()
        if card is None:
            return None
        if self.fight.referee.dismissed:
            return Outcome(Reason.STOPPED)
        return Outcome(Reason.FAILED, no_verdict(card), resumable=True)

    def _yet_to_speak(self, number: int) -> list[Fighter]:
        spoken = speeches().filter(turn__fight=self.fight, turn__round=number)
        done = set(spoken.values_list("turn__fighter__seat", flat=True))
        seats = self.fight.rules.speakers(self.progress, number)
        return [self.fighters[seat] for seat in seats if seat not in done]

    def _ask_speakers(self, number: int, fighters: list[Fighter]) -> list[Reply]:
        """A human who shares the round speaks when these have."""
        replies = []
        for fighter in fighters:
            if not fighter.is_human:
                turn = turn_for(self.fight, self.progress, number, fighter)
                replies.append(queue_reply(self.run, fighter, Reply.Purpose.SPEECH))
                Attempt.objects.create(turn=turn, reply=replies[-1])
        return replies

    def _ask_referee(self, number: int) -> list[Reply]:
        replies = []
        for owed in self.fight.rules.scorings(self.progress, number):
            card, _ = Card.objects.get_or_create(
                fight=self.fight,
                round=number,
                first=self.fighters[owed.first],
                defaults={"second": self.fighters[owed.second], "deciding": owed.deciding},
            )
            if not card.has_outcome:
                replies += scoring.advance_card(card, self.fight.referee, self.run)
            if card.settled and card.deciding:
                note_verdicts(self.progress, self.fighters, [card])
        return replies

    def speech_prompt(self, number: int, fighter: Fighter, model: ModelFacts) -> tuple[Prompt, bool]:
        mode = self.fight.rules
        scene = mode.scene(self.progress, number, fighter.seat)
        said = self.record.through(number - 1, scene) + self.record.questions(number, number)
        said = [each for each in said if each.put_to in (None, fighter.seat)]
        company = [self.fighters[seat] for seat in scene.seats]
        is_last = mode.is_last_turn(self.progress, number, fighter.seat)
        return fighter_prompt(
            self.fight, company, fighter, said, model, is_last=is_last, evidence=self.record.evidence
        )

    def _referee_prompt(self, reading: Reading, model: ModelFacts) -> tuple[Prompt, bool]:
        card = reading.card
        said = self.record.through(
            card.round, self.fight.rules.scene(self.progress, card.round, card.first.seat)
        )
        pair = [card.second, card.first] if reading.swapped else [card.first, card.second]
        reminders = scoring.tries_at(card, reading.swapped).reminders
        debate = Debate(self.fight.topic, pair, said, self.fight.criteria, evidence=self.record.evidence)
        return judge_prompt(debate, model, reminders)
