"""A set as JSON and as a spreadsheet. Both are made a few prompts at a time."""

import csv
import hashlib
import io
import json
from collections.abc import Iterator
from typing import Any

from django.db.models import Prefetch

from arena.models import Answer, AnswerTurn, PromptSet
from arena.promptsets import chain
from arena.promptsets.conclusions import conclude
from arena.promptsets.lines import Line, Terms, each_line
from arena.promptsets.marks import tally_of
from arena.promptsets.report import Report, Standing
from common.downloads import inert_cell
from judging.intervals import Rate
from streams.exports import FORMAT, reply_export
from streams.figures import exact_dollars
from streams.models import Reply
from streams.speed import Speed
from streams.viewers import OWNER, SeenReply, Viewer

HIDDEN = "(hidden until judged)"
COLUMNS = [
    *["number", "prompt", "expected", "match", "model", "answer", "result", "status", "error"],
    *["input_tokens", "output_tokens", "cost_usd", "first_token_ms", "duration_ms"],
    *["tokens_per_second", "cut", "requests", "failed_requests", "earlier_answer"],
    *["entry", "repeat", "category", "taken", "marked_by", "earlier_turns"],
]


def summary(prompt_set: PromptSet, viewer: Viewer = OWNER) -> dict[str, Any]:
    """All of the export but its `lines`. It is as quick for any size of set."""
    terms = Terms.of(prompt_set)
    report = Report(terms, viewer)
    status, run = chain.standing(terms, report.counts)
    said = conclude(report) if status in (chain.PAUSED, chain.FINISHED) else None
    winner, will_do = (said.winner, said.will_do) if said else (None, None)
    exported = {
        "title": prompt_set.title,
        "status": status,
        "prompts": prompt_set.size,
        "repeats": prompt_set.repeats,
        "winner": winner and winner.model,
        "winner_entry": winner and winner.name,
        "within_margin": will_do and will_do.name,
        "margin": prompt_set.margin / 100,
        "basis": said and said.basis,
        "headline": said and said.headline,
        "conclusion": said and said.reading,
        "entries": [_entry(standing, viewer) for standing in report.entries.values()],
        "judge": _judge(report),
    }
    if not viewer.is_owner:
        return exported
    return exported | {
        "id": str(prompt_set.pk),
        "rerun_of": prompt_set.previous_id and str(prompt_set.previous_id),
        "pause_reason": run.reason if run and status == chain.PAUSED else None,
        "pause_detail": run.detail if run and status == chain.PAUSED else None,
        "questions": prompt_set.reading.get("questions", []),
        "columns": prompt_set.layout.get("roles", {}),
        "budget_usd": exact_dollars(prompt_set.budget_nanos),
        "cost_usd": exact_dollars(prompt_set.spent_nanos()),
    }


def lines(
    prompt_set: PromptSet, viewer: Viewer = OWNER, start: int = 0, end: int | None = None
) -> Iterator[dict[str, Any]]:
    """One for each prompt after the first `start`, up to the one numbered `end`."""
    return map(_line, whole_lines(prompt_set, viewer, start, end))


def json_pieces(prompt_set: PromptSet, viewer: Viewer = OWNER, *, with_lines: bool = True) -> Iterator[str]:
    head = json.dumps({"format": FORMAT, **summary(prompt_set, viewer)}, ensure_ascii=False, indent=1)
    if not with_lines:
        yield head
        return
    yield head.removesuffix("\n}") + ',\n "lines": ['
    for index, line in enumerate(lines(prompt_set, viewer)):
        yield f"{',' * bool(index)}\n  {json.dumps(line, ensure_ascii=False)}"
    yield "\n ]\n}"


def csv_pieces(prompt_set: PromptSet) -> Iterator[str]:
    yield "\ufeff"  # Without it, Excel does not read the file as UTF-8.
    yield _csv([dict(zip(COLUMNS, COLUMNS, strict=True))])
    for line in whole_lines(prompt_set, OWNER, with_requests=True):
        yield _csv([_row(line, answer) for answer in line.answers])


def whole_lines(
    prompt_set: PromptSet,
    viewer: Viewer,
    start: int = 0,
    end: int | None = None,
    *,
    with_requests: bool = False,
) -> Iterator[Line]:
    terms = Terms.of(prompt_set)
    tally_of(terms)
    turns = Prefetch("turns", AnswerTurn.objects.select_related("reply"))
    answers = Answer.objects.select_related("reply").defer("reply__prompt")
    answers = answers.prefetch_related(turns, *["reply__requests"] * with_requests)
    prompts = prompt_set.prompts.filter(number__gt=start, number__lte=prompt_set.size if end is None else end)
    return each_line(terms, prompts.defer("counts"), viewer, answers)


def _entry(standing: Standing, viewer: Viewer) -> dict[str, Any]:
    main, change = standing.win_rate or standing.quality, standing.change
    return {
        "model": standing.model,
        "name": standing.name,
        **({"settings": standing.entrant.overrides} if viewer.is_owner else {}),
        "answers": standing.whole,
        "correct": standing.correct,
        "unclear": standing.unclear,
        "empty": standing.empty,
        "cut_off": standing.cut,
        "failed": standing.failed,
        "win_rate": standing.win_rate and standing.win_rate.value,
        "low": main and main.low,
        "high": main and main.high,
        **_rate("accuracy", standing.accuracy),
        **_rate("pass_rate", standing.pass_rate),
        "cost_usd": exact_dollars(standing.cost_nanos),
        "cost_per_1000_usd": exact_dollars(standing.nanos_a_thousand),
        "change": change
        and {"better": change.better, "worse": change.worse, "more_than_noise": change.is_real},
    }


def _rate(name: str, rate: Rate | None) -> dict[str, float | None]:
    ends = vars(rate).values() if rate else [None] * 3
    return dict(zip([name, f"{name}_low", f"{name}_high"], ends, strict=True))


def _judge(report: Report) -> dict[str, Any] | None:
    if not (report.terms.judge and report.audit):
        return None
    counted = {
        name: getattr(report.audit, name) for name in ("judged", "consistent", "checked", "agreed", "failed")
    }
    favours = [each.trait for each in report.audit.leanings if each.is_bias]
    return {"model": report.viewer.model_name(report.terms.judge), **counted, "favours": favours}


def _line(line: Line) -> dict[str, Any]:
    prompt, names = line.prompt, line.terms.names(line.reader)
    sent = json.dumps([prompt.system, prompt.history, prompt.text, prompt.follow_ups])
    scores = {} if line.is_hidden else line.scores
    return {
        "number": prompt.number,
        "key": hashlib.sha256(sent.encode()).hexdigest()[:16],
        "prompt": prompt.text,
        "follow_ups": prompt.follow_ups,
        "expected": prompt.expected,
        "open": prompt.is_open,
        "categories": prompt.categories,
        "scores": {name: scores[pk] for pk, name in names.items() if pk in scores},
        "answers": [_answer(line, answer, names) for answer in line.answers],
    }


def _answer(line: Line, answer: Answer, names: dict[int, str]) -> dict[str, Any]:
    viewer, (result, whose) = line.viewer_of(answer), line.result(answer)
    return {
        "model": line.see(answer).model,
        "entry": None if viewer.is_blind else names[answer.entrant_id],
        "repeat": answer.repeat + 1,
        "result": result or None,
        "marked_by": whose or None,
        "taken": answer.taken or None,
        "reason": (result and answer.reason) or None,
        "earlier_turns": [SeenReply(turn.reply, viewer).text for turn in answer.turns.all()],
    } | reply_export(answer.reply, viewer)


def _csv(rows: list[dict[str, object]]) -> str:
    buffer = io.StringIO()
    inert = (
        {name: inert_cell(each) if isinstance(each, str) else each for name, each in row.items()}
        for row in rows
    )
    csv.DictWriter(buffer, COLUMNS, quoting=csv.QUOTE_ALL).writerows(inert)
    return buffer.getvalue()


def _row(line: Line, answer: Answer) -> dict[str, object]:
    prompt, reply = line.prompt, line.see(answer)
    row: dict[str, object] = {
        "number": prompt.number,
        "prompt": "\n\n".join([prompt.text, *prompt.follow_ups]),
        "category": ", ".join(prompt.categories),
        "repeat": answer.repeat + 1,
        "answer": reply.text,
        "earlier_turns": "\n\n".join(turn.reply.text for turn in answer.turns.all()),
        "status": reply.status,
        "cut": _what_was_cut(answer.reply),
        "earlier_answer": earlier.text if (earlier := answer.fuller_try) else "",
    }
    if reply.is_blind:
        return row | {"model": HIDDEN}
    measures, speed, (result, whose) = (
        reply.measures,
        Speed.of(answer.reply.requests.all()),
        line.result(answer),
    )
    return row | {
        "expected": prompt.expected,
        "match": prompt.match,
        "model": reply.model,
        "entry": line.terms.names()[answer.entrant_id],
        "result": result,
        "marked_by": whose,
        "taken": answer.taken,
        "error": reply.error,
        "input_tokens": measures.input_tokens,
        "output_tokens": measures.output_tokens,
        "cost_usd": exact_dollars(answer.cost_nanos),
        "first_token_ms": measures.first_token_ms,
        "duration_ms": measures.duration_ms,
        "tokens_per_second": measures.tokens_per_second,
        "requests": speed.requests,
        "failed_requests": speed.failed,
    }


def _what_was_cut(reply: Reply) -> str:
    return "prompt" if reply.prompt_was_cut else "answer" if reply.was_cut else ""
