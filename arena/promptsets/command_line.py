"""The `sparring eval` commands that do what a set did."""

import math
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arena.models import Entrant, PromptSet, SetJudge
from arena.promptsets.conclusions import Conclusion
from arena.promptsets.report import Report, Standing
from arena.promptsets.specs import DEFAULT_BUDGET_USD, DEFAULT_MARGIN, JUDGED_ROWS
from providers.facts import to_usd
from providers.vendors import CUSTOM

PASTED = "prompts.txt"
Option = tuple[str, object]  # True stands for a flag.


@dataclass(frozen=True)
class Commands:
    same: str
    gate: str  # It fails if the chosen model gets worse. Empty if that has no rate of its own.
    chosen: Standing | None
    is_pasted: bool
    has_custom_address: bool
    left_out: list[str]  # The set's settings that have no option.


def commands_for(report: Report, conclusion: Conclusion) -> Commands:
    terms, prompt_set = report.terms, report.terms.prompt_set
    models = list(dict.fromkeys(map(_name, terms.entrants)))
    systems = {each.system_prompt or prompt_set.system_prompt for each in terms.entrants}
    system = next(iter(systems)) if len(systems) == 1 else prompt_set.system_prompt
    chosen, gate = conclusion.will_do or conclusion.winner or next(iter(report.rated), None), ""
    # A lone model's open answers are passed or failed, and a comparison says nothing of that rate.
    is_judged = bool(terms.judge and chosen and chosen.pass_rate)
    rates = (
        [rate for rate in (chosen.accuracy, chosen.pass_rate if is_judged else None) if rate]
        if chosen
        else []
    )
    if chosen and (floor := math.floor(100 * min((rate.low for rate in rates), default=0)) / 100):
        own = chosen.entrant.system_prompt or prompt_set.system_prompt
        options = _options(prompt_set, [_name(chosen.entrant)], own, terms.judge if is_judged else None)
        gate = _command(prompt_set, [*options, ("--fail-under", floor)])
    unsupported = {
        "a model's own system prompt": len(systems) > 1,
        "temperature": any(each.temperature is not None for each in terms.entrants),
        "reasoning effort": any(each.effort for each in terms.entrants),
        "margin": prompt_set.margin != DEFAULT_MARGIN,
        "how many prompts the judge reads": bool(terms.judge and terms.judge.rows != JUDGED_ROWS),
    }
    return Commands(
        _command(prompt_set, list(_options(prompt_set, models, system, terms.judge))),
        gate,
        chosen,
        is_pasted=not prompt_set.reading.get("file"),
        has_custom_address=any(each and each.vendor == CUSTOM for each in [*terms.entrants, terms.judge]),
        left_out=[name for name, is_used in unsupported.items() if is_used],
    )


def _name(row: Entrant | SetJudge) -> str:
    """Without a site there are no connections, and a model goes by its vendor."""
    return f"{row.vendor}/{row.model_id}"


def _options(
    prompt_set: PromptSet, models: list[str], system: str, judge: SetJudge | None
) -> Iterator[Option]:
    layout, reading, budget = prompt_set.layout, prompt_set.reading, to_usd(prompt_set.budget_nanos)
    yield from (("-m", model) for model in models)
    if judge:
        yield from [("--judge", _name(judge)), ("--rubric", judge.rubric)]
    yield "--system", system
    yield "--max-tokens", prompt_set.max_tokens
    yield "--repeats", prompt_set.repeats > 1 and prompt_set.repeats
    yield "--format", reading.get("format")
    if reading.get("has_chosen_roles"):
        yield from (("--column", f"{column}={role}") for column, role in layout["roles"].items())
    for name in ("template", "numbering", "match", "check", "check_text"):
        yield f"--{name.replace('_', '-')}", layout.get(name)
    yield "--skip-unreadable", bool(reading.get("left_out"))
    yield "--as-read", bool(reading.get("was_in_doubt"))
    yield "--budget", budget != DEFAULT_BUDGET_USD and f"{budget.normalize():f}"


def _command(prompt_set: PromptSet, options: Sequence[Option]) -> str:
    file = prompt_set.reading.get("file") or PASTED
    words = ["sparring", "eval", f"./{file}" if file.startswith("-") else file]
    for name, value in options:
        if value is True:
            words.append(name)
        elif value:
            words += [f"{name}={value}"] if str(value).startswith("-") else [name, str(value)]
    return shlex.join(words)
