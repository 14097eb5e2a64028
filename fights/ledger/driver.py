"""Reads a fight round by round: a call for each turn, against the claims that were open at the time."""

from functools import cached_property

from fights.ledger import pace, reading, store
from fights.ledger.fates import ClaimHistory, Kind
from fights.ledger.turn_text import TurnText
from fights.models import Attempt, Fight, Fighter, Ledger, Question, TurnReading
from fights.modes.hot_seat import HOT_SEAT, HotSeat
from fights.record.progress import progress_of
from fights.record.stances import latest_sides
from providers.facts import ModelFacts
from providers.prompts import Prompt
from streams import json_answers
from streams.commands import queue_reply
from streams.drivers import DONE, WAITING, Driver, Outcome
from streams.json_answers import OWN_FAULTS, Tries
from streams.models import Reply, Run
from streams.reasons import Reason

LAPS_REMEMBERED = 4  # A claim that nobody has touched for so long is no longer asked about.


class LedgerDriver(Driver):
    kind = "ledger"
    pausable = True
    needs_price = True
    shows_text = False  # Its quotes have not been checked yet.

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._round: _Round | None = None

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.objects.select_related("fight").get(run=self.run)

    def advance(self) -> Outcome | None:
        asked = Reply.objects.filter(pk__in=[reply.pk for reply in self.asked])
        if failure := asked.filter(status=Reply.Status.FAILED).exclude(error_kind__in=OWN_FAULTS).first():
            return Outcome(Reason.FAILED, failure.error, resumable=True)
        ledger = self.ledger
        fight = ledger.fight = Fight.objects.select_related("run").get(pk=ledger.fight_id)
        is_over = fight.run.status == Run.Status.FINISHED
        for number in range(ledger.rounds_read + 1, pace.last_whole_round(fight) + 1):
            this_round = self._round_numbered(number)
            unread = [attempt for attempt in this_round.turns if not self._settle(this_round, attempt)]
            if unread:
                at_once = pace.spare_slots(fight, ledger) if fight.run.is_live else len(unread)
                self.asked = [self._ask(attempt) for attempt in unread[:at_once]]
                return None if self.asked else WAITING
            store.close_round(ledger, number)
        return DONE if is_over else WAITING

    def prompt(self, reply: Reply, model: ModelFacts) -> Prompt:
        attempt = Attempt.objects.select_related("turn__fighter").get(pk=reply.turn_reading.attempt_id)
        this_round, reach = self._round_numbered(attempt.turn.round), reading.reach_of(self.ledger.vendor)
        turn = this_round.turn_to_read(attempt)
        claims = this_round.open_to(attempt)
        asked = reading.agenda(claims, turn, reach, model)
        reminders = self._tries(this_round, attempt).reminders
        prompt, shortened = reading.reading_prompt(
            self.ledger.fight.topic, asked, turn, model, reach, reminders
        )
        TurnReading.objects.filter(reply=reply).update(
            asked=[each.id for each in asked],
            shortened=shortened,
            was_crowded=sum(map(turn.decides, claims)) > len(asked),
        )
        return prompt

    def on_halt(self) -> None:
        self.run.replies.filter(status=Reply.Status.QUEUED).delete()

    def _round_numbered(self, number: int) -> "_Round":
        if self._round is None or self._round.number != number:
            self._round = _Round(self.ledger, number)
        return self._round

    def _ask(self, attempt: Attempt) -> Reply:
        reply = queue_reply(self.run, self.ledger, Reply.Purpose.LEDGER)
        TurnReading.objects.create(ledger=self.ledger, attempt=attempt, reply=reply)
        return reply

    def _readings(self, attempt: Attempt) -> list[TurnReading]:
        readings = TurnReading.objects.filter(attempt=attempt).select_related("reply").defer("reply__prompt")
        return [each for each in readings.order_by("pk") if each.ledger_id == self.ledger.pk]

    def _settle(self, this_round: "_Round", attempt: Attempt) -> bool:
        """Enter the latest answer about this turn, if there is one. False if it must be asked about."""
        if not this_round.turn_to_read(attempt).words.sentences:
            return True
        latest = next(reversed(self._readings(attempt)), None)
        if latest is None or not json_answers.has_answered(latest.reply):
            return False
        if latest.result == TurnReading.Result.READ:
            return True
        tries = self._tries(this_round, attempt)
        if not latest.result:
            latest.result = TurnReading.Result.READ if tries.value else TurnReading.Result.GARBLED
            latest.discarded = tries.value.discarded if tries.value else 0
            latest.save(update_fields=["result", "discarded"])
            if not tries.must_ask:
                this_round.enter(attempt, latest, tries.value or reading.Findings())
        return not tries.must_ask

    def _tries(self, this_round: "_Round", attempt: Attempt) -> Tries[reading.Findings]:
        readings = [each for each in self._readings(attempt) if json_answers.has_answered(each.reply)]
        asked = this_round.claims_numbered(readings[-1].asked) if readings else []
        turn, reach = this_round.turn_to_read(attempt), reading.reach_of(self.ledger.vendor)
        return json_answers.tries(
            (each.reply for each in readings), lambda text: reading.check(text, asked, turn, reach)
        )


class _Round:
    """The turns of one round, and the claims as they stood before it."""

    def __init__(self, ledger: Ledger, number: int) -> None:
        self.ledger, self.fight, self.number = ledger, ledger.fight, number
        self.fighters = list(self.fight.fighters.all())
        self.sides = latest_sides(self.fighters, through=number)
        self.progress = progress_of(self.fight, self.fighters)
        self.turns = list(store.spoken_turns(self.fight).filter(turn__round=number))
        self.words = {attempt.pk: TurnText(attempt.reply.text) for attempt in self.turns}
        since = number - LAPS_REMEMBERED * self.fight.rules.lap(len(self.fighters))
        pressed = Question.objects.filter(fight=self.fight, round=number).values("claim")
        recent, put = ledger.claims.filter(moved_in__gte=since), ledger.claims.filter(pk__in=pressed)
        found = [*store.histories(recent, through=number - 1), *store.histories(put, through=number - 1)]
        self.claims = {claim.id: claim for claim in found}

    def turn_to_read(self, attempt: Attempt) -> reading.TurnToRead:
        speaker, words = attempt.turn.fighter, self.words[attempt.pk]
        return reading.TurnToRead(self.number, speaker.seat, words, self.fighters, self.sides[speaker])

    def claims_numbered(self, claim_ids: list[int]) -> list[ClaimHistory]:
        return [self.claims[claim_id] for claim_id in claim_ids]

    def open_to(self, attempt: Attempt) -> list[ClaimHistory]:
        """The claims of this turn's speaker and of its opponents that it had heard, and could act on."""
        speaker = attempt.turn.fighter
        scene = self.fight.rules.scene(self.progress, self.number, speaker.seat)
        seats = {
            seat
            for seat in scene.seats
            if seat == speaker.seat
            or len(scene.seats) == 2
            or self._are_opposed(speaker, self.fighters[seat])
        }
        return [
            each
            for each in self.claims.values()
            if each.made.round >= scene.first_round and each.made.seat in seats and each.options(speaker.seat)
        ]

    def enter(self, attempt: Attempt, answer: TurnReading, findings: reading.Findings) -> None:
        turn = self.turn_to_read(attempt)
        if answer.shortened:  # The reply to a claim may lie in the part that the model never saw.
            findings.moves = {key: move for key, move in findings.moves.items() if move[0] != Kind.IGNORES}
        # A claim that there was no room to ask about keeps the fate that an earlier silence gave it.
        unread = [
            claim
            for claim in self.open_to(attempt)
            if claim.id not in findings.moves
            and claim.is_owed_by(turn.seat)
            and (claim.id in answer.asked or turn.decides(claim))
        ]
        # A silence that tells nothing new is not kept, or a long fight's rows would be mostly those.
        findings.moves = {
            claim_id: move
            for claim_id, move in findings.moves.items()
            if move[0] != Kind.IGNORES or turn.decides(self.claims[claim_id])
        }
        store.save(self.ledger, attempt, turn.words, findings, unread)

    def _are_opposed(self, one: Fighter, other: Fighter) -> bool:
        if self.fight.mode == HotSeat.slug:
            return HOT_SEAT in (one.seat, other.seat)
        return not one.position or one.position.casefold() != other.position.casefold()
