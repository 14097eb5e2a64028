"""Asking for a memo, with a fight or after it."""

from collections.abc import Sequence

from accounts.storage import check_quota
from common.refusals import Conflict, Invalid
from fights.memos import prompt
from fights.memos.driver import NOBODY_SPOKE, MemoDriver
from fights.memos.material import LEDGER_TOKENS, Material
from fights.models import Fight, LedgerKeeper, Memo, MemoWriter
from fights.orders import AT_HARD_LIMIT, Order, PlannedTurn, planned_call, stop_if_paused
from fights.record.queries import speeches
from fights.setup.memo_cast import suggested_writer
from fights.verdicts import panels
from fights.verdicts.briefs import evidence_tokens
from fights.verdicts.driver import unfinished_panels
from providers.calling.context import cautious_tokens
from providers.catalogue.choices import Choice, resolve_or_none
from providers.catalogue.required_prices import require_price
from providers.models import NamesModel
from streams import commands
from streams.json_answers import TRIES
from streams.models import Run
from streams.money.budgets import money_left
from streams.money.forecast import Forecast, Wave, forecast

INSTRUCTION_TOKENS = cautious_tokens(prompt.BRIEFING + prompt.REQUEST) + 900  # With the schema.
TOKENS_A_SPEAKER = 120
LIKELY_POINT_TOKENS = 70


class MemoOrder(Order):
    kind = MemoDriver.kind
    name = "the memo"
    role = "Memo"

    def models(self) -> list[MemoWriter]:
        return list(MemoWriter.objects.filter(fight=self.fight))

    def waves(self, models: Sequence[Choice], turns: Sequence[PlannedTurn]) -> list[Wave]:
        return [_wave(self.fight, model, turns) for model in models]

    def share(self, turns: Sequence[PlannedTurn]) -> int:
        """Nothing follows it that could make up for a wasted try."""
        return super().share(turns) * TRIES

    def place(self, run: Run) -> None:
        _add(self.fight, run, self.models()[0])

    def is_needless(self, run: Run) -> bool:
        """Further rounds may end before anyone has spoken."""
        written = self.fight.memos.exclude(points=None)
        return bool(written) and written.filter(last_round=Material(self.fight).last_round).exists()


def usual_writer(fight: Fight) -> Choice | None:
    """The last one if it can still be called, or else one that suits the fighters."""

    def usable(names: list[str]) -> list[Choice]:
        models = (resolve_or_none(fight.owner, each) for each in names)
        return [each for each in models if each and each.facts.price]

    earlier = usable([each.model for each in fight.memos.reverse()[:1]])
    fighting = usable([each.model for each in fight.fighters.all()])
    return earlier[0] if earlier else suggested_writer(fight.owner, fighting) if fighting else None


def price(fight: Fight, model: Choice) -> Forecast:
    turns = [PlannedTurn(each.round, each.seat, each.tokens) for each in Material(fight).said]
    wave = _wave(fight, model, turns)
    return forecast(fight.room, [wave], money_left(fight.room_id), budget_advice=AT_HARD_LIMIT)


def require_writable(fight: Fight) -> None:
    if fight.run.status != Run.Status.FINISHED:
        raise Conflict("not_finished", "A memo can be written once the fight has finished.")
    if not speeches().filter(turn__fight=fight).exists():
        raise Conflict("nothing_to_do", NOBODY_SPOKE)


def begin(fight: Fight, model: Choice | None = None) -> Memo:
    """It costs on top of the fight's budget, under the hard limit."""
    if not (model := model or usual_writer(fight)):
        raise Invalid("required", "Pick a model to write the memo.", field="model")
    require_price(model)
    # Giving the fight more rounds takes the same lock, and is refused while a memo is unfinished.
    with commands.locked(fight.run):
        require_writable(fight)
        commands.require_vault(fight.room, [model])
        if earlier := unfinished_memo(fight):
            stop_if_paused(earlier.run, "The memo is being written.")
        price(fight, model).require_start()
        budget = money_left(fight.room_id)
        run = Run.objects.create(
            room=fight.room, owner=fight.owner, kind=MemoDriver.kind, budget_nanos=budget
        )
        memo = _add(fight, run, model)
        commands.start(run)
    return memo


def resume(fight: Fight) -> None:
    """If it waits for a paused panel, that goes on, and the memo follows."""
    with commands.locked(fight.run):
        if not (memo := unfinished_memo(fight)):
            raise Conflict("not_paused", "The memo is not paused, so it cannot be resumed.")
        commands.require_vault(fight.room, [memo])
        if unfinished_panels(fight).exists():
            panels.resume(fight)
        commands.resume(memo.run)


def stop(fight: Fight) -> None:
    if memo := unfinished_memo(fight):
        commands.stop(memo.run)


def unfinished_memo(fight: Fight) -> Memo | None:
    """One that was ordered does not count until its fight has ended."""
    return fight.memos.filter(run__status__in=[*Run.LIVE, Run.Status.PAUSED]).select_related("run").last()


def _add(fight: Fight, run: Run, model: NamesModel) -> Memo:
    memo = Memo(fight=fight, run=run)
    memo.use_model(model)
    memo.save()
    check_quota(fight.owner_id, memo)
    return memo


def _wave(fight: Fight, model: Choice, turns: Sequence[PlannedTurn]) -> Wave:
    positions = list(fight.fighters.values_list("position", flat=True))
    count = len(positions)
    reads = INSTRUCTION_TOKENS + count * TOKENS_A_SPEAKER + sum(each.tokens for each in turns)
    reads += cautious_tokens("".join([fight.topic, fight.criteria, *positions]))
    reads += evidence_tokens(fight, len(turns))
    if fight.ledgers.exists() or LedgerKeeper.objects.filter(fight=fight).exists():
        reads += LEDGER_TOKENS
    writes = prompt.most_points(count) * LIKELY_POINT_TOKENS
    return Wave(1, [planned_call(model, reads, writes, prompt.answer_tokens(model.facts, count))])
