"""What a fight's orders add to its estimate."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from fights.debate.driver import FightDriver
from fights.models import Fight
from fights.orders import LIKELY_SHARE, Order, PlannedTurn
from streams.limits import MAX_SECONDS
from streams.money.forecast import Forecast, Wave, forecast


@dataclass(frozen=True)
class Extra:
    order: Order
    likely_nanos: int
    share_nanos: int  # In the round in which the fight will probably end.


@dataclass
class Extras:
    fight: Fight
    driver: FightDriver
    ordered: list[Order]
    max_rounds: int
    after_round: int
    speech_tokens: int  # Of a likely speech.

    @property
    def seconds_left(self) -> float:
        """What they leave the fight of the hour."""
        taken = sum(each.seconds for each in self.ordered if not each.alongside)
        return MAX_SECONDS - taken - self.fight.run.elapsed_ms / 1000

    def sharing(self, waves: Iterable[Wave]) -> Iterator[Wave]:
        """The fight's own waves, with what is set aside meanwhile. That grows about evenly."""
        if not self.ordered:
            yield from waves
            return
        first, last = self.after_round + 1, self._last_round
        least, most = (
            sum(each.share(self._turns(number)) for each in self.ordered) for number in (first, last)
        )
        for wave in waves:
            yield replace(
                wave, set_aside=least + (most - least) * (wave.number - first) // max(last - first, 1)
            )

    def add_to(self, whole: Forecast, money_left: int) -> list[Extra]:
        extras = []
        for order in self.ordered:
            end = whole.number if whole.limit else self._last_round
            likely = self._forecast(order, self._turns(end, longest_from=end + 1), money_left)
            worst = self._forecast(order, self._turns(self._last_round, longest_from=1), money_left)
            whole.likely_nanos = min(whole.likely_nanos + likely.full_likely_nanos, money_left)
            whole.full_likely_nanos += likely.full_likely_nanos
            whole.worst_nanos = min(whole.worst_nanos + worst.worst_nanos, money_left)
            whole.full_worst_nanos += worst.full_worst_nanos
            whole.seconds += 0 if order.alongside else likely.seconds
            extras.append(Extra(order, likely.full_likely_nanos, order.share(self._turns(end))))
        return extras

    def _forecast(self, order: Order, turns: list[PlannedTurn], money_left: int) -> Forecast:
        return forecast(self.fight.room, order.waves(order.choices(), turns), money_left)

    def _turns(self, last_round: int, longest_from: int = 0) -> list[PlannedTurn]:
        """Speeches to come are of a likely length, but run to their limits in the last round."""
        usual = int(self.speech_tokens / LIKELY_SHARE)
        return self.driver.turns_through(self.after_round) + [
            turn
            if turn.round >= (longest_from or last_round)
            else replace(turn, tokens=min(turn.tokens, usual))
            for turn in self._longest_turns
            if turn.round <= last_round
        ]

    @cached_property
    def _longest_turns(self) -> list[PlannedTurn]:
        progress = replace(self.driver.progress, max_rounds=self.max_rounds, verdicts={})
        return [
            self.driver.longest_turn(number, seat)
            for number, seats, _ in self.fight.rules.rehearse(progress)
            for seat in seats
            if number > self.after_round
        ]

    @property
    def _last_round(self) -> int:
        return self.fight.rules.total_rounds(replace(self.driver.progress, max_rounds=self.max_rounds))
