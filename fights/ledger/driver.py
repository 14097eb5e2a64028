"""Reads a fight round by round: a call for each turn, against the claims that were open at the time."""

from functools import cached_property

from fights.ledger import reading, store
from fights.ledger.fates import ClaimHistory, Kind
from fights.ledger.turn_text import TurnText
from fights.models import Attempt, Fighter, Ledger, TurnReading
from fights.modes.base import Progress
from fights.modes.hot_seat import HOT_SEAT, HotSeat
from fights.record.progress import progress_of
from providers.facts import ModelFacts
from providers.prompts import Prompt
from providers.vendors import BUILTIN
from streams import json_answers
from streams.commands import queue_reply
from streams.drivers import DONE, Driver, Outcome
from streams.json_answers import OWN_FAULTS, Tries
from streams.models import Reply, Run
from streams.reasons import Reason


def reach_of(vendor: str) -> reading.Reach:
    return reading.GUIDED if vendor == BUILTIN else reading.FULL


class LedgerDriver(Driver):
    kind = "ledger"
    pausable = True
    needs_price = True
    shows_text = False  # Its quotes have not been checked yet.

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._claims: dict[int, list[ClaimHistory]] = {}

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.objects.select_related("fight").get(run=self.run)

    @cached_property
    def fighters(self) -> list[Fighter]:
        return list(self.ledger.fight.fighters.all())

    @cached_property
    def progress(self) -> Progress:
        return progress_of(self.ledger.fight, self.fighters)

    @cached_property
    def reach(self) -> reading.Reach:
        return reach_of(self.ledger.vendor)

    def advance(self) -> Outcome | None:
        asked = Reply.objects.filter(pk__in=[reply.pk for reply in self.asked])
        if failure := asked.filter(status=Reply.Status.FAILED).exclude(error_kind__in=OWN_FAULTS).first():
            return Outcome(Reason.FAILED, failure.error, resumable=True)
        ledger = self.ledger
        for number in range(ledger.rounds_read + 1, ledger.last_round + 1):
            turns = store.spoken_turns(ledger.fight).filter(turn__round=number)
            self.asked = [self._ask(attempt) for attempt in turns if not self._settle(attempt)]
            if self.asked:
                return None
            ledger.rounds_read = number
            ledger.save(update_fields=["rounds_read"])
        return DONE

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        turn_reading = TurnReading.objects.select_related("attempt__turn__fighter", "attempt__reply").get(
            reply=reply
        )
        attempt, seat = turn_reading.attempt, turn_reading.attempt.turn.fighter.seat
        prompt, turn_reading.shortened = reading.reading_prompt(
            self.ledger.fight.topic,
            reading.agenda(self._before(attempt), seat, self.reach),
            seat,
            TurnText(attempt.reply.text),
            model,
            self.reach,
            self._tries(attempt).reminders,
        )
        TurnReading.objects.filter(pk=turn_reading.pk).update(shortened=turn_reading.shortened)
        return prompt

    def on_halt(self) -> None:
        self.run.replies.filter(status=Reply.Status.QUEUED).delete()

    def _ask(self, attempt: Attempt) -> Reply:
        reply = queue_reply(self.run, self.ledger, Reply.Purpose.LEDGER)
        TurnReading.objects.create(ledger=self.ledger, attempt=attempt, reply=reply)
        return reply

    def _settle(self, attempt: Attempt) -> bool:
        """Enter the latest answer about this turn, if there is one. False if it must be asked about."""
        if not TurnText(attempt.reply.text).sentences:
            return True
        latest = self.ledger.readings.filter(attempt=attempt).select_related("reply").order_by("pk").last()
        if latest is None or not json_answers.has_answered(latest.reply):
            return False
        if latest.result == TurnReading.Result.READ:
            return True
        tries = self._tries(attempt)
        if not latest.result:
            latest.result = TurnReading.Result.READ if tries.value else TurnReading.Result.GARBLED
            latest.discarded = tries.value.discarded if tries.value else 0
            latest.save(update_fields=["result", "discarded"])
            if not tries.must_ask:
                self._enter(attempt, tries.value or reading.Findings(), shortened=latest.shortened)
        return not tries.must_ask

    def _tries(self, attempt: Attempt) -> Tries[reading.Findings]:
        turn, seat = TurnText(attempt.reply.text), attempt.turn.fighter.seat
        asked = reading.agenda(self._before(attempt), seat, self.reach)
        readings = self.ledger.readings.filter(attempt=attempt).select_related("reply").order_by("pk")
        return json_answers.tries(
            (each.reply for each in readings), lambda text: reading.check(text, asked, seat, turn, self.reach)
        )

    def _enter(self, attempt: Attempt, findings: reading.Findings, *, shortened: bool) -> None:
        claims, seat = self._before(attempt), attempt.turn.fighter.seat
        asked = reading.agenda(claims, seat, self.reach)
        if shortened:  # The answer may lie in the part that the model never saw.
            findings.moves = {key: move for key, move in findings.moves.items() if move[0] != Kind.IGNORES}
        # A claim that there was no room to ask about keeps the fate that earlier silences gave it.
        unread = [
            claim
            for claim in claims
            if claim.id not in findings.moves
            and claim.options(seat)
            and (claim in asked or (claim.is_owed_by(seat) and not claim.silences))
        ]
        store.save(self.ledger, attempt, findings, unread)

    def _before(self, attempt: Attempt) -> list[ClaimHistory]:
        """The claims of this turn's speaker and of its opponents, as far as it could have heard them."""
        number, speaker = attempt.turn.round, attempt.turn.fighter
        if number not in self._claims:
            self._claims = {number: store.claims_of(self.ledger, through=number - 1)}
        scene = self.ledger.fight.rules.scene(self.progress, number, speaker.seat)
        seats = {
            seat
            for seat in scene.seats
            if seat == speaker.seat
            or len(scene.seats) == 2
            or self._are_opposed(speaker, self.fighters[seat])
        }
        claims = self._claims[number]
        return [each for each in claims if each.made.round >= scene.first_round and each.made.seat in seats]

    def _are_opposed(self, one: Fighter, other: Fighter) -> bool:
        if self.ledger.fight.mode == HotSeat.slug:
            return HOT_SEAT in (one.seat, other.seat)
        return not one.position or one.position.casefold() != other.position.casefold()
