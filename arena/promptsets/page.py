"""What a set's pages show."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from arena.models import Answer, Grade, PromptSet, SetPrompt
from arena.promptsets import chain, charts
from arena.promptsets.command_line import commands_for
from arena.promptsets.conclusions import Conclusion, conclude
from arena.promptsets.counts import Counts
from arena.promptsets.duels import ENOUGH_CHECKED
from arena.promptsets.estimate import TRIAL_ROWS, estimate
from arena.promptsets.forms import AddModelForm, ColumnsForm, SettingsForm, StartForm
from arena.promptsets.lines import Line, Terms
from arena.promptsets.listing import ALL, DIFFER, listing, outcome_of
from arena.promptsets.marks import tally_of
from arena.promptsets.progress import answers_planned, progress_of
from arena.promptsets.prompts import request_for
from arena.promptsets.report import Report
from arena.promptsets.specs import MAX_MODELS
from common.http import whole_number
from common.text import storable
from providers.catalogue.choices import ModelUnavailable, choice_for
from providers.facts import to_usd
from providers.prompts import Prompt
from streams.reasons import Reason
from streams.viewers import SeenReply
from vault import unlock_lease

MAX_PAGE = 10_000
NOTED_ROWS = 200


@dataclass(frozen=True)
class Results:
    report: Report
    conclusion: Conclusion
    bars: list[tuple[str, list[charts.Bar]]]
    scatter: charts.Scatter | None
    enough: int = ENOUGH_CHECKED


@dataclass(frozen=True)
class Card:
    """An answer on a page."""

    answer: Answer
    name: str  # Empty while it is blind.
    reply: SeenReply
    conversation: list[tuple[SeenReply, str]]  # Its earlier turns, each with what it was asked next.
    result: str
    whose: str
    grades: list[Grade]


def results(report: Report) -> Results:
    return Results(report, conclude(report), charts.bars(report), charts.scatter(report))


def cards(line: Line, answers: Iterable[Answer], *, blind: bool = False) -> list[Card]:
    names, found = line.terms.names(line.reader), []
    for answer in answers:
        viewer = line.viewer_of(answer).blinded(blind)
        turns = (
            [SeenReply(turn.reply, viewer) for turn in answer.turns.all()] if line.prompt.follow_ups else []
        )
        name, result = ("", ("", "")) if viewer.is_blind else (names[answer.entrant_id], line.result(answer))
        grades = [] if blind or line.is_hidden or not viewer.is_owner else line.grades_of(answer)
        conversation = list(zip(turns, line.prompt.follow_ups, strict=False))
        found.append(Card(answer, name, SeenReply(answer.reply, viewer), conversation, *result, grades))
    return found


def progress(prompt_set: PromptSet, report: Report | None = None) -> dict[str, Any]:
    """Counts only, since a running set's page asks every second."""
    terms = report.terms if report else Terms.of(prompt_set)
    tally = report.tally if report else tally_of(terms)
    counts = Counts(tally.counts or {})
    status, run = chain.standing(terms, counts)
    return {
        "set": prompt_set,
        "judge": terms.judge,
        "run": run,
        "status": status,
        "is_running": status == chain.RUNNING,
        "progress": progress_of(terms, counts, tally.at_start, run)
        if run and status == chain.RUNNING
        else None,
        "marking": counts.of("marking"),
        "to_judge": counts.of("to_judge"),
        "to_sample": counts.of("to_sample") if terms.judge else 0,
        "done": sum(counts.answered(entrant.pk) for entrant in terms.entrants),
        "total": answers_planned(terms) * len(terms.entrants),
        "spent": prompt_set.spent_nanos(),
    }


def whole(prompt_set: PromptSet, asked: Mapping[str, Any]) -> dict[str, Any]:
    """`asked` has the filter, the search and the page of its list of prompts."""
    report = Report(Terms.of(prompt_set))
    terms, counts, context = report.terms, report.counts, progress(prompt_set, report)
    show, category, query = (storable(asked.get(name, ""))[:200] for name in ("show", "category", "q"))
    listed = listing(terms, counts, show, category, query, whole_number(asked.get("page"), MAX_PAGE) or 1)
    context |= {
        "report": report,
        "checked": prompt_set.size - prompt_set.open_rows,
        "has_hidden": bool(counts.of("hidden")),
        "listing": listed,
        "rows": [(line, outcome_of(line)) for line in listed.lines],
        "categories": sorted({each.name for _, split in report.splits for each in split}, key=str.casefold),
        "category": category,
        "query": query,
    }
    if context["is_running"]:
        return context
    context |= {
        "results": results(report)
        if context["done"] or any(each.failed for each in report.standings)
        else None,
        "estimate": estimate(terms, counts, prompt_set.budget_nanos) if prompt_set.size else None,
        "start_form": StartForm(initial={"budget_usd": f"{to_usd(prompt_set.budget_nanos):f}"}),
        "add_form": AddModelForm(user=prompt_set.owner, auto_id="add_%s"),
        "is_vault_open_again": getattr(context["run"], "reason", "") == Reason.VAULT_LOCKED
        and unlock_lease.is_unlocked(prompt_set.owner_id),
        "can_add": len(terms.entrants) < MAX_MODELS,
    }
    if prompt_set.started_at:
        shown = context["status"] == chain.FINISHED and context["results"]
        return context | {"commands": shown and commands_for(report, shown.conclusion)}
    first = prompt_set.prompts.first()
    return context | {
        "first_prompt": first,
        "first_request": first and _first_request(terms, first),
        "columns_form": ColumnsForm(None, prompt_set) if prompt_set.layout else None,
        "settings_form": SettingsForm(
            initial={name: getattr(prompt_set, name) for name in SettingsForm.base_fields}
        ),
        "trial_rows": TRIAL_ROWS if prompt_set.size > TRIAL_ROWS and not context["done"] else 0,
    }


def for_note(prompt_set: PromptSet) -> dict[str, Any]:
    report = Report(Terms.of(prompt_set))
    show = ALL if prompt_set.size <= NOTED_ROWS or not report.counts.of("rows", DIFFER) else DIFFER
    listed = listing(report.terms, report.counts, show, size=NOTED_ROWS)
    rows = [(line, outcome_of(line)) for line in listed.lines]
    return progress(prompt_set, report) | {
        "results": results(report),
        "report": report,
        "listing": listed,
        "rows": rows,
    }


def _first_request(terms: Terms, first: SetPrompt) -> tuple[str, Prompt] | None:
    """With whom it goes to."""
    prompt_set, entrant = terms.prompt_set, terms.entrants[0]
    with suppress(ModelUnavailable):
        model = choice_for(entrant, prompt_set.owner_id).facts
        return terms.names()[entrant.pk], request_for(prompt_set, entrant, first, model)
    return None
