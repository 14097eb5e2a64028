"""The sentences that a report opens with."""

from dataclasses import dataclass, replace

from django.template.defaultfilters import pluralize

from arena.promptsets.duels import Basis, Duel
from arena.promptsets.report import Report, Standing
from judging.intervals import Rate
from streams.figures import dollars

NO_WINNER, TOO_CLOSE = "No winner", "Too close to call"


@dataclass(frozen=True)
class Conclusion:
    headline: str
    reading: str
    basis: Basis = Basis.DIRECT
    winner: Standing | None = None
    will_do: Standing | None = None  # A cheaper entrant that is within the margin of the best.


def conclude(report: Report) -> Conclusion:
    is_alone = len(report.entries) == 1
    if not report.rated or not (is_alone or (report.decided and report.duels)):
        return _too_early(report)
    said = _alone(report, report.rated[0]) if is_alone else _compared(report)
    return replace(said, reading=said.reading + _unasked(report))


def _compared(report: Report) -> Conclusion:
    if not report.counts.of("any_good"):
        return Conclusion(NO_WINNER, "Every answer that counts was wrong, empty or judged bad.")
    best, duels = report.running[0], report.duels[: len(report.running) - 1]
    bases = {duel.basis for duel in duels}
    basis = next(
        each for each in (Basis.OPINION, Basis.CORRECTED, Basis.DIRECT) if each in bases | {Basis.DIRECT}
    )
    if basis == Basis.OPINION and (objection := _objection(report)):
        return Conclusion(NO_WINNER, objection, basis)
    unclear = [duel for duel in duels if not duel.is_clear]
    cheaper = _cheaper(report, best, basis)
    if not unclear:
        said = [_lead(report, duels[0]), _score(report, duels[0], named=False)]
        said += ["Its lead over every other model is more than luck would explain."] * (len(duels) > 1)
        said += [_within(report, cheaper, best)] if cheaper else []
        return Conclusion(_headline(f"{best} wins", basis), " ".join(said), basis, best, cheaper)
    duel = unclear[0]
    if cheaper:
        headline = _headline(f"{cheaper} will do, and costs less", basis)
        said = [
            _within(report, cheaper, best),
            _score(report, report.duel(cheaper, _rival_of(report, cheaper, best))),
        ]
        return Conclusion(headline, " ".join(said), basis, will_do=cheaper)
    return Conclusion(*_undecided(report, duel, basis), basis)


def _unasked(report: Report) -> str:
    prompt_set = report.terms.prompt_set
    asked = max(each.asked for each in report.standings) // prompt_set.repeats
    if not prompt_set.started_at or asked >= prompt_set.size:
        return ""
    return f" Only {asked:,} of its {_prompts(prompt_set.size)} {pluralize(asked, 'has,have')} been asked."


def _too_early(report: Report) -> Conclusion:
    unasked = [each for each in report.entries.values() if not each.asked]
    if unasked and len(unasked) == len(report.entries) - 1:
        return Conclusion("No result yet", f"{unasked[0]} has yet to answer.")
    if report.running and not (report.counts.of("to_judge") or report.counts.of("ungraded")):
        return Conclusion(NO_WINNER, "Too many answers failed or were cut to compare the models.")
    return Conclusion("No verdicts yet", "A result appears once answers have been judged or checked.")


def _alone(report: Report, standing: Standing) -> Conclusion:
    basis, said = standing.passing[1] if standing.passing else Basis.DIRECT, []
    if basis == Basis.OPINION and (objection := _objection(report)):
        return Conclusion("No result", objection, basis)
    if standing.accuracy:
        said.append(f"got {_percent(standing.accuracy)} right")
    if standing.pass_rate:
        said.append(f"passed {_percent(standing.pass_rate)}")
    rate = standing.accuracy or standing.pass_rate
    assert rate
    headline = (
        f"{standing} got {rate.value:.0%} right"
        if standing.accuracy
        else _headline(f"{standing} passed {rate.value:.0%}", basis)
    )
    reading = (
        f"On {_prompts(report.decided)}, it {' and '.join(said)}, at {_cost(standing)} for 1,000 prompts."
    )
    if lost := standing.cut + standing.failed:
        reading += f" That leaves out {lost:,} answer{pluralize(lost)} that failed or had been cut."
    return Conclusion(headline, reading, basis)


def _objection(report: Report) -> str:
    """Why the judge's opinion is not worth passing on."""
    audit, who = report.audit, "you" if report.viewer.is_owner else "the set's owner"
    if audit and (audit.is_contradicted or (audit.is_poor and audit.is_steady)):
        share = f"{audit.agreed} of {audit.checked}"
        return f"The judge agreed with {who} on only {share} verdicts, so its opinion is set aside."
    if audit and audit.consistent < audit.judged / 2:
        flips = audit.judged - audit.consistent
        return (
            f"The judge changed its mind on {flips:,} of {audit.judged:,} pairs "
            "when the answers changed places."
        )
    return ""


def _cheaper(report: Report, best: Standing, basis: Basis) -> Standing | None:
    """The cheapest that is sure to be within the margin of every other."""
    if basis == Basis.OPINION and report.audit and not report.audit.is_steady:
        return None
    margin, dearest = report.terms.prompt_set.margin, max(each.nanos_a_thousand or 0 for each in report.rated)
    for standing in sorted(report.rated, key=lambda each: each.nanos_a_thousand or 0):
        cost = standing.nanos_a_thousand or 0
        if cost >= (dearest if standing == best else best.nanos_a_thousand or 0):
            break
        if all(
            report.duel(standing, other).most_behind <= margin
            for other in report.running
            if other != standing
        ):
            is_winner = standing == best and all(
                duel.is_clear for duel in report.duels[: len(report.running) - 1]
            )
            return None if is_winner else standing
    return None


def _within(report: Report, cheaper: Standing, best: Standing) -> str:
    other = _rival_of(report, cheaper, best)
    margin, behind = report.terms.prompt_set.margin, max(report.duel(cheaper, other).most_behind, 0)
    return (
        f"{cheaper} is within {margin} point{pluralize(margin)} of {other} "
        f"(with 95% confidence, at most {behind:.1f} behind), "
        f"and costs {_cost(cheaper)} for 1,000 prompts against {_cost(other)}."
    )


def _rival_of(report: Report, cheaper: Standing, best: Standing) -> Standing:
    dearer = (each for each in report.rated if (each.nanos_a_thousand or 0) > (cheaper.nanos_a_thousand or 0))
    return best if best != cheaper else next(dearer)


def _undecided(report: Report, duel: Duel, basis: Basis) -> tuple[str, str]:
    first, second = report.entries[duel.first], report.entries[duel.second]
    score = _score(report, duel)
    if duel.looks_clear or duel.in_doubt > duel.compared:
        doubt = "their answers failed, were cut, are missing or are not yet judged"
        return NO_WINNER, f"{score} {_prompts(duel.in_doubt)} could change the result: {doubt}."
    if not duel.lead:
        return NO_WINNER, score
    gap = f" The gap is {_points(duel.lead)}." if duel.lead.low <= 0 else " Luck could explain that."
    is_free = not (first.nanos_a_thousand or second.nanos_a_thousand)
    costs = (
        "Both are free." if is_free else f"For 1,000 prompts they cost {_cost(first)} and {_cost(second)}."
    )
    return _headline(TOO_CLOSE.lower(), basis) if basis == Basis.OPINION else TOO_CLOSE, (
        f"{score}{gap} {costs} It takes more prompts to tell which is better."
    )


def _lead(report: Report, duel: Duel) -> str:
    first, second = report.entries[duel.first], report.entries[duel.second]
    assert duel.lead
    assert duel.rate
    share = f"a win rate of {duel.rate.value:.0%}, " if report.measure == "win_rate" else ""
    if first.nanos_a_thousand == second.nanos_a_thousand == 0:
        return f"{first} is ahead of {second} by {_points(duel.lead)}, {share}and both are free."
    return (
        f"{first} is ahead of {second} by {_points(duel.lead)}, {share}"
        f"and costs {_cost(first)} for 1,000 prompts against {_cost(second)}."
    )


def _score(report: Report, duel: Duel, *, named: bool = True) -> str:
    """Not `named` where the sentence before has named both."""
    first, second = report.entries[duel.first], report.entries[duel.second]
    if not duel.compared:
        return f"{first} could not be compared with {second} on any prompt."
    if duel.basis == Basis.CORRECTED:
        whose = "your" if report.viewer.is_owner else "the owner's"
        return f"That rests on {_prompts(duel.compared)}, with the judge's verdicts corrected by {whose} own."
    won = f"{first} beat {second}" if named else "It won"
    return f"{won} on {_prompts(duel.wins)}, lost on {duel.losses:,} and tied on {duel.ties:,}."


def _headline(said: str, basis: Basis) -> str:
    return f"In the judge's opinion, {said}" if basis == Basis.OPINION else said


def _points(lead: Rate) -> str:
    places = 1 if lead.high - lead.low < 10 else 0
    value, low, high = (
        f"{round(each, places) + 0.0:.{places}f}".replace("-", "−") for each in vars(lead).values()
    )
    return f"{value} point{pluralize(value)} (95% interval: {low} to {high})"


def _percent(rate: Rate) -> str:
    return f"{rate.value:.0%} (95% interval: {100 * rate.low:.0f} to {100 * rate.high:.0f})"


def _cost(standing: Standing) -> str:
    return dollars(standing.nanos_a_thousand or 0)


def _prompts(count: int) -> str:
    return f"{count:,} prompt{pluralize(count)}"
