"""Asking for a panel, with a fight or after it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from accounts.storage import check_quota
from common.refusals import Conflict
from common.specs import Checks
from fights.models import Fight, Judge, JudgeReading, Panel
from fights.modes import Mode
from fights.modes.base import Scene
from fights.modes.tournament import Tournament
from fights.orders import Order, PlannedTurn, planned_call, stop_if_paused
from fights.record.speeches import OWNER, Record
from fights.verdicts.briefs import evidence_tokens
from fights.verdicts.driver import TOO_FEW_SPOKE, PanelDriver, fix_scope, unfinished_panels
from fights.verdicts.judge import MARK_TOKENS, MAX_CRITERIA, answer_tokens
from fights.verdicts.readings import Asking, askings_of, speakers_before
from providers.calling.context import cautious_tokens
from providers.catalogue.choices import Choice, choice_for
from providers.catalogue.required_prices import require_price, require_prices
from providers.models import NamesModel
from streams import commands
from streams.models import Run
from streams.money.budgets import money_left
from streams.money.forecast import Forecast, Wave, forecast

MAX_JUDGES = 5
INSTRUCTION_TOKENS, TOKENS_A_SPEAKER = 450, 260  # For its side, and its part of the request and schema.
NO_TOURNAMENTS = "A tournament has no panel, because its referee decides each match."
AT_HARD_LIMIT = "That is under the fight's hard limit, which cannot be raised. Pick fewer or cheaper judges."


@dataclass(frozen=True)
class PanelSpec:
    judges: Sequence[Choice]
    criteria: str = ""

    def __post_init__(self) -> None:
        with Checks() as checks:
            if not self.judges:
                checks.fail("model", "required", "Pick at least one judge.")
            check_panel(checks, "model", self.judges, self.criteria)


def check_panel(checks: Checks, field: str, judges: Sequence[Choice], criteria: str) -> None:
    if len(judges) > MAX_JUDGES:
        checks.fail(field, "too_many_judges", f"A panel has at most {MAX_JUDGES} judges.")
    for judge in judges:
        with checks.on(field):
            require_price(judge)
    checks.text("criteria", criteria, MAX_CRITERIA)


def can_have_panel(mode: Mode) -> bool:
    return not isinstance(mode, Tournament)


class PanelOrder(Order):
    kind = PanelDriver.kind
    name = "the panel"
    role = "Judge"

    def models(self) -> list[Judge]:
        return ordered_judges(self.fight)

    def waves(self, models: Sequence[Choice], turns: Sequence[PlannedTurn]) -> list[Wave]:
        return [_wave(self.fight, [*models, *models], self.fight.criteria, turns)]

    def place(self, run: Run) -> None:
        if not self.fight.panels.filter(run=None).update(run=run, criteria=self.fight.criteria):
            _seat(
                Panel(fight=self.fight, run=run, is_ordered=True, criteria=self.fight.criteria), self.models()
            )

    def is_needless(self, run: Run) -> bool:
        """Further rounds may end before anyone has spoken."""
        earlier = self.fight.panels.filter(is_ordered=True).exclude(run=run).last()
        if earlier is None:
            return False
        now = Panel(fight=self.fight)
        fix_scope(now)
        return earlier.last_round == now.last_round and not _missing(earlier)


def ordered_judges(fight: Fight) -> list[Judge]:
    panel = fight.panels.filter(is_ordered=True).last()
    return list(panel.judges.all()) if panel else []


def order_with(draft: Fight, judges: Sequence[NamesModel]) -> None:
    """In place of any that the draft had."""
    draft.panels.all().delete()
    if judges:
        _seat(Panel(fight=draft, is_ordered=True), judges)


def price(fight: Fight, spec: PanelSpec) -> Forecast:
    panel = Panel(fight=fight, criteria=spec.criteria)
    fix_scope(panel)
    return _price(panel, [*spec.judges, *spec.judges])


def price_again(panel: Panel) -> Forecast:
    """Of the readings that it lacks."""
    judges = [each.judge for each in _missing(panel)]
    require_prices(judges, panel.fight.owner_id)
    return _price(panel, [choice_for(judge, panel.fight.owner_id) for judge in judges])


def require_judgeable(fight: Fight) -> None:
    if not can_have_panel(fight.rules):
        raise Conflict("tournament", NO_TOURNAMENTS)
    if fight.run.status != Run.Status.FINISHED:
        raise Conflict("not_finished", "A panel can judge a fight once it has finished.")
    panel = Panel(fight=fight)
    fix_scope(panel)
    if len(panel.seats) < 2:
        raise Conflict("nothing_to_do", TOO_FEW_SPOKE)


def begin(fight: Fight, spec: PanelSpec) -> Panel:
    # Giving the fight more rounds takes the same lock, and is refused while a panel is unfinished.
    with commands.locked(fight.run):
        require_judgeable(fight)
        commands.require_vault(fight.room, spec.judges)
        for unfinished in unfinished_panels(fight):
            stop_if_paused(unfinished, "A panel is reading this fight.")
        price(fight, spec).require_start()
        run = _new_run(fight)
        panel = Panel(fight=fight, run=run, criteria=spec.criteria)
        fix_scope(panel)
        _seat(panel, spec.judges)
        commands.start(run)
    return panel


def resume(fight: Fight) -> None:
    """Go on after a pause, or ask again for the readings that the latest panel lacks."""
    with commands.locked(fight.run):
        panel, run = _latest(fight)
        if run.is_live:
            return
        require_judgeable(fight)
        if not panel.last_round:
            fix_scope(panel)
        missing = _missing(panel)
        if run.status == Run.Status.FINISHED:
            if not missing:
                raise Conflict("nothing_to_do", "Every judge has given both readings.")
            price_again(panel).require_start()
        commands.require_vault(fight.room, [each.judge for each in missing])
        if run.status == Run.Status.PAUSED:
            commands.resume(run)
            return
        wasted = [reading.pk for each in missing for reading in each.readings]
        JudgeReading.objects.filter(pk__in=wasted).update(set_aside=True)
        panel.run = run = _new_run(fight)
        panel.save()
        commands.start(run)


def stop(fight: Fight) -> None:
    commands.stop(_latest(fight)[1])


def _latest(fight: Fight) -> tuple[Panel, Run]:
    panel = fight.panels.select_related("run").last()
    if panel is None or panel.run is None or panel.run.status == Run.Status.DRAFT:
        raise Conflict("no_panel", "No panel has begun to read this fight.")
    return panel, panel.run


def _missing(panel: Panel) -> list[Asking]:
    return [each for each in askings_of(panel, speakers_before(panel)) if not each.tries.value]


def _seat(panel: Panel, models: Iterable[NamesModel]) -> None:
    panel.save()
    for model in models:
        judge = Judge(panel=panel)
        judge.use_model(model)
        judge.save()
    check_quota(panel.fight.owner_id, panel)


def _new_run(fight: Fight) -> Run:
    return Run.objects.create(
        room=fight.room,
        owner_id=fight.owner_id,
        kind=PanelDriver.kind,
        budget_nanos=money_left(fight.room_id),
    )


def _price(panel: Panel, readers: Sequence[Choice]) -> Forecast:
    fight = panel.fight
    everyone = Scene(tuple(range(fight.fighters.count())))
    said = Record(fight).through(panel.last_round or fight.latest_round(), everyone)
    wave = _wave(
        fight, readers, panel.criteria, [PlannedTurn(each.round, each.seat, each.tokens) for each in said]
    )
    return forecast(fight.room, [wave], money_left(fight.room_id), budget_advice=AT_HARD_LIMIT)


def _wave(fight: Fight, readers: Sequence[Choice], criteria: str, turns: Sequence[PlannedTurn]) -> Wave:
    """A call for each of `readers`."""
    count = max(len({each.seat for each in turns} - {OWNER}), 2)
    brief = "".join([fight.topic, criteria, *fight.fighters.values_list("position", flat=True)])
    reads = INSTRUCTION_TOKENS + count * TOKENS_A_SPEAKER + cautious_tokens(brief)
    reads += sum(each.tokens for each in turns)
    reads += evidence_tokens(fight, len(turns))
    calls = [
        planned_call(each, reads, count * MARK_TOKENS, answer_tokens(each.facts, count)) for each in readers
    ]
    return Wave(1, calls)
