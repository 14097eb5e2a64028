"""A ledger that is kept as its fight runs, out of the fight's budget, and what any ledger may cost."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import attrgetter

from fights.ledger import reading
from fights.ledger.driver import LedgerDriver
from fights.models import Fight, Ledger, LedgerKeeper
from fights.modes.tournament import Tournament
from fights.orders import Order, PlannedTurn, planned_call
from fights.record.speeches import OWNER
from providers.calling.context import cautious_tokens
from providers.catalogue.choices import Choice
from providers.models import UsesModel
from streams.limits import MAX_SECONDS
from streams.models import Run
from streams.money.forecast import PlannedCall, Wave

INSTRUCTION_TOKENS = 750
CLAIM_TOKENS = 260  # An earlier claim, in a prompt and its schema.
LIKELY_MOVE_TOKENS, LIKELY_NEW_CLAIM_TOKENS = 25, 55  # In an answer.


class LedgerOrder(Order):
    kind = LedgerDriver.kind
    name = "the ledger"
    role = "Ledger"
    seconds = MAX_SECONDS
    alongside = True
    reads_exhibits = False

    def __init__(self, fight: Fight, ledger: Ledger | None = None) -> None:
        super().__init__(fight)
        self.ledger = ledger or fight.ledgers.filter(follows=True).last()

    def models(self) -> Sequence[UsesModel]:
        if self.ledger:
            return [self.ledger]
        return list(LedgerKeeper.objects.filter(fight=self.fight, fight__ledgers=None))

    def waves(self, models: Sequence[Choice], turns: Sequence[PlannedTurn]) -> Iterable[Wave]:
        rounds_read = self.ledger.rounds_read if self.ledger else 0
        return [wave for model in models for wave in planned_waves(self.fight, model, turns, rounds_read)]

    def place(self, run: Run) -> None:
        if self.ledger:
            self.ledger.spent_earlier_nanos, self.ledger.run = self.ledger.spent_nanos, run
            self.ledger.save(update_fields=["spent_earlier_nanos", "run"])
        else:
            ledger = Ledger(fight=self.fight, run=run, follows=True)
            ledger.use_model(self.fight.ledger_keeper)
            ledger.save()


def planned_waves(
    fight: Fight, model: Choice, turns: Sequence[PlannedTurn], rounds_read: int = 0
) -> Iterator[Wave]:
    reach, facts = reading.reach_of(model.vendor), model.facts
    opponents = 1 if isinstance(fight.rules, Tournament) else fight.fighters.count() - 1
    most = min(opponents * reach.new + reach.older, reach.most_for(facts))
    fixed = INSTRUCTION_TOKENS + min(cautious_tokens(fight.topic), reading.TOPIC_TOKENS)

    @cache
    def call(tokens: int, earlier: int) -> PlannedCall:
        writes = earlier * LIKELY_MOVE_TOKENS + reach.new * LIKELY_NEW_CLAIM_TOKENS
        max_tokens = reading.answer_tokens(facts, earlier + reach.new)
        return planned_call(model, fixed + tokens + earlier * CLAIM_TOKENS, writes, max_tokens)

    claims = 0
    for number, in_round in groupby((each for each in turns if each.seat != OWNER), attrgetter("round")):
        speeches = list(in_round)
        if number > rounds_read:
            yield Wave(number, [call(each.tokens, min(claims, most)) for each in speeches])
        claims += len(speeches) * reach.new
