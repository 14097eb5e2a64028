"""Whether a run passes. Answers that were lost can never be the reason that it does."""

from dataclasses import dataclass

from client.evaluation.earlier_runs import EarlierRun, Row, scores_in
from client.failures import COULD_NOT_RUN, FELL_SHORT
from client.site import Export
from judging.intervals import is_clear_lead

PASSED = 0
RATES = {"accuracy": "accuracy", "pass_rate": "pass rate"}
ROUNDING = 1e-9
WHOLE_SET = "The set"


@dataclass(frozen=True)
class Check:
    entry: str
    name: str
    status: int  # As the command would exit for it alone.
    sentence: str


def check(export: Export, fail_under: float | None, earlier: EarlierRun | None) -> list[Check]:
    if export["status"] != "finished":
        why = export["pause_detail"] or "It was stopped."
        return [Check(WHOLE_SET, "finishes", COULD_NOT_RUN, f"It did not finish. {why}")]
    checks, scores = [], scores_in(export)
    held_to = earlier.names_for(export) if earlier else {}
    for entry in export["entries"]:
        name = entry["name"]
        if not entry["answers"] + entry["empty"]:
            checks.append(
                Check(
                    name,
                    "answers",
                    COULD_NOT_RUN,
                    f"It gave no whole answer. {_error_of(export, name)}".strip(),
                )
            )
            continue
        if fail_under is not None:
            checks += _rates(export, entry, fail_under)
        if earlier and name in held_to:
            checks.append(
                _change(name, earlier.scores[held_to[name]], scores.get(name, {}), lost_by(export, entry))
            )
    return checks


def exit_status(checks: list[Check]) -> int:
    """One model that surely fell short decides it, whatever became of the others."""
    statuses = {each.status for each in checks}
    return FELL_SHORT if FELL_SHORT in statuses else max(statuses, default=PASSED)


def lost_by(export: Export, entry: Export) -> int:
    """Its answers that failed, were cut or were never asked for, which its rates leave out."""
    return export["prompts"] * export["repeats"] - entry["answers"] - entry["empty"]


def percent(rate: float) -> str:
    return f"{100 * rate:.2f}".rstrip("0").rstrip(".") + "%"


def _lost_shares(export: Export, entry: Export) -> dict[str, float]:
    """By rate: accuracy covers the prompts that have a right answer, and the pass rate the rest."""
    asked_open = export["open_prompts"] * export["repeats"]
    asked_keyed = export["prompts"] * export["repeats"] - asked_open
    keyed = (answer for line in export["lines"] if not line["open"] for answer in line["answers"])
    lost_keyed = asked_keyed - sum(each["entry"] == entry["name"] and bool(each["result"]) for each in keyed)
    lost_open = max(lost_by(export, entry) - lost_keyed, 0)
    return {"accuracy": lost_keyed / (asked_keyed or 1), "pass_rate": lost_open / (asked_open or 1)}


def _rates(export: Export, entry: Export, least: float) -> list[Check]:
    checks, lost, judge = [], _lost_shares(export, entry), export["judge"]
    for key, words in RATES.items():
        if (rate := entry[key]) is None:
            if lost[key] == 1 and (judge or key == "accuracy"):
                sentence = f"Every answer for its {words} was lost. {_error_of(export, entry['name'])}"
                checks.append(Check(entry["name"], f"has its {words}", COULD_NOT_RUN, sentence.strip()))
            continue
        known = 1 - lost[key]
        if key == "pass_rate" and judge and judge["failed"]:
            known *= judge["judged"] / (judge["judged"] + judge["failed"])
        said = f"Its {words} is {percent(rate)}"
        if rate < least - ROUNDING:
            status, sentence = FELL_SHORT, f"{said}, which is below {percent(least)}."
        elif rate * known < least - ROUNDING:
            status = COULD_NOT_RUN
            sentence = (
                f"{said}, but {percent(1 - known)} of its answers were lost or unmarked, and could take it "
                f"below {percent(least)}. {_error_of(export, entry['name'])}"
            )
        else:
            status, sentence = PASSED, f"{said}, and must be at least {percent(least)}."
        checks.append(Check(entry["name"], f"{words} of at least {percent(least)}", status, sentence.strip()))
    if export["open_prompts"] and judge and judge["failed"] and not judge["judged"]:
        checks.append(Check(entry["name"], "is judged", COULD_NOT_RUN, "The judge gave no verdict."))
    unrated = "It has no accuracy or pass rate. Run one model at a time, or give each row a rubric."
    return checks or [Check(entry["name"], "has a rate", COULD_NOT_RUN, unrated)]


def _change(name: str, before: dict[Row, float], now: dict[Row, float], lost: int) -> Check:
    """By the same sign test as a rerun's report, on the rows that have a mark in both runs."""
    changes = [now[row] - before[row] for row in now.keys() & before.keys()]
    better, worse = sum(each > 0 for each in changes), sum(each < 0 for each in changes)
    said = f"Of {len(changes):,} prompts, {worse:,} got worse and {better:,} better"
    if not changes:
        status, sentence = COULD_NOT_RUN, "No prompt has a mark both in this run and in the earlier one."
    elif is_clear_lead(worse, better) and sum(changes) < 0:
        status, sentence = FELL_SHORT, f"{said}. That is more than noise."
    elif lost and is_clear_lead(
        worse + min(lost, sum(before[row] > 0 for row in before.keys() - now.keys())), better
    ):
        status, sentence = COULD_NOT_RUN, f"{said}, but its {lost:,} lost answers could hide a regression."
    else:
        status, sentence = PASSED, f"{said}. That shows no regression beyond noise."
    return Check(name, "no regression", status, sentence)


def _error_of(export: Export, name: str) -> str:
    answers = (each for line in export["lines"] for each in line["answers"] if each["entry"] == name)
    return next(filter(None, (each["error"] for each in answers)), "")
