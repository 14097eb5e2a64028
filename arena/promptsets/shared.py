"""A set as its link shows it. Answers that are still blind to its owner are blind here too."""

from functools import cached_property
from typing import Any

from arena.models import Answer, Entrant, PromptSet
from arena.promptsets.exports import result_of
from arena.promptsets.lines import Line, lines_of
from arena.promptsets.report import Report, Standing
from streams.exports import reply_export
from streams.models import Run
from streams.viewers import LINK_VISITOR


class SharedSet:
    def __init__(self, prompt_set: PromptSet) -> None:
        self._set, self.title = prompt_set, prompt_set.title
        self._lines = lines_of(prompt_set, LINK_VISITOR, with_requests=True)
        self.size = len(self._lines)
        run = prompt_set.last_run()
        self.status = Run.Status.DRAFT if run is None else Run.Status.RUNNING if run.is_live else run.status
        self.has_report = run is not None and not run.is_live

    @cached_property
    def report(self) -> Report:
        return Report(map(_public, self._set.entrants.all()), self._lines, LINK_VISITOR)

    def prompts(self, start: int, end: int) -> list[dict[str, Any]]:
        return [
            {
                "prompt": line.prompt,
                "answers": [(line.see(each), _result(line, each)) for each in line.answers],
            }
            for line in self._lines[start:end]
        ]

    def export(self) -> dict[str, Any]:
        winner = self.report.winner if self.has_report else None
        return {
            "title": self.title,
            "status": self.status,
            "prompts": self.size,
            "winner": winner and winner.model,
            "entries": list(map(_entry, self.report.standings)) if self.has_report else [],
            "lines": list(map(_line, self._lines)),
        }


def _public(entrant: Entrant) -> Entrant:
    """A report words its sentences with its entrants' names, so it is given only their public ones."""
    return Entrant(pk=entrant.pk, connection_name=entrant.vendor, model_id=entrant.public_id)


def _result(line: Line, answer: Answer) -> str:
    return "" if line.see(answer).is_blind else result_of(line, answer)


def _entry(standing: Standing) -> dict[str, Any]:
    rates = [each / 100 for each in (standing.percent, *standing.interval)] if standing.scores else [None] * 3
    return {
        "model": standing.entrant.model,
        "answers": standing.whole,
        "correct": standing.correct,
        "cut_off": standing.cut,
        "failed": len(standing.errors),
        **dict(zip(["win_rate", "low", "high"], rates, strict=True)),
    }


def _line(line: Line) -> dict[str, Any]:
    answers = [
        {"model": line.see(each).model, "result": _result(line, each) or None}
        | reply_export(each.reply, line.viewer_of(each))
        for each in line.answers
    ]
    prompt = line.prompt
    return {"number": prompt.number, "prompt": prompt.text, "expected": prompt.expected, "answers": answers}
