"""A set as its link shows it. Answers that are still blind to its owner are blind here too."""

from typing import Any

from arena.models import PromptSet
from arena.promptsets import chain, page
from arena.promptsets.exports import whole_lines
from arena.promptsets.lines import Terms
from arena.promptsets.report import Report
from streams.viewers import LINK_VISITOR


class SharedSet:
    def __init__(self, prompt_set: PromptSet) -> None:
        self._set, self.title, self.size = prompt_set, prompt_set.title, prompt_set.size
        report = Report(Terms.of(prompt_set), LINK_VISITOR)
        self.status, _ = chain.standing(report.terms, report.counts)
        self.results = page.results(report) if self.status in (chain.PAUSED, chain.FINISHED) else None

    def prompts(self, start: int, end: int) -> list[dict[str, Any]]:
        lines = whole_lines(self._set, LINK_VISITOR, start, end)
        return [{"prompt": line.prompt, "answers": page.cards(line, line.answers)} for line in lines]
