"""A page of a set's prompts, filtered and searched."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Replace, Substr

from arena.models import Answer, SetPrompt
from arena.promptsets.counting import TEXTS, label
from arena.promptsets.counts import Counts
from arena.promptsets.lines import Line, Terms, lines_of
from arena.promptsets.reading.choices import ASK_FOR_LETTER

ROWS_A_PAGE = 25
ALL, DIFFER = "all", "differ"
FILTERS = {
    DIFFER: "The models differ",
    "all_wrong": "Every answer is wrong",
    "unclear": "No clear final answer",
    "lost": "An answer failed, was cut or is empty",
    "worse": "Worse than before",
    "better": "Better than before",
    "flipped": "The judge changed its mind",
    "disputed": "You and the judge differ",
    "to_judge": "For you to judge",
}


@dataclass(frozen=True)
class Listing:
    lines: list[Line]
    filters: list[tuple[str, str, int]]  # Each one's name, words and number of prompts.
    show: str
    number: int
    has_more: bool


def listing(
    terms: Terms,
    counts: Counts,
    show: str = "",
    category: str = "",
    query: str = "",
    page: int = 1,
    size: int = ROWS_A_PAGE,
) -> Listing:
    """By default, the prompts on which the models differ. No filter tells anything of a hidden one."""
    missed = {f"missed:{pk}": f"{name} was wrong or lost" for pk, name in terms.names().items()}
    filters = [(name, words, counts.of("rows", name)) for name, words in (FILTERS | missed).items()]
    filters = [(ALL, "All prompts", terms.prompt_set.size), *(each for each in filters if each[2])]
    if show not in (ALL, *FILTERS, *missed):
        show = (
            DIFFER if counts.of("rows", DIFFER) and terms.prompt_set.size > ROWS_A_PAGE and not query else ALL
        )
    prompts = _filtered(terms.prompt_set.prompts.all(), show, category, query)
    start = (page - 1) * size
    unread = ["counts", *(name for name in TEXTS if name != "keys")]
    found = list(
        prompts.defer(*unread).annotate(start=Substr(Replace("text", Value(ASK_FOR_LETTER)), 1, 400))[
            start : start + size + 1
        ]
    )
    lines = lines_of(terms, found[:size], answers=Answer.objects.all())
    return Listing(lines, filters, show, page, len(found) > size)


def _filtered(prompts: QuerySet[SetPrompt], show: str, category: str, query: str) -> QuerySet[SetPrompt]:
    if show != ALL:
        prompts = (
            prompts.filter(differs=True) if show == DIFFER else prompts.filter(labels__contains=label(show))
        )
    if category:
        prompts = prompts.filter(labels__contains=label(f"in:{category}"))
    for word in query.split()[:10]:
        said = Answer.objects.filter(prompt=OuterRef("pk"), reply__text__icontains=word)
        prompts = prompts.filter(Q(text__icontains=word) | Exists(said))
    return prompts


def outcome_of(line: Line) -> list[tuple[str, str, str]]:
    """For each entrant: its name, its result, and what was taken as its answer."""
    if line.is_hidden and not any(map(line.is_named, line.answers)):
        return []
    found = []
    for pk, name in line.terms.names().items():
        answers = [each for each in line.by_entrant.get(pk, []) if line.is_named(each)]
        if len(answers) > 1 and not line.is_compared and not line.is_hidden:
            right = sum(line.result(each)[0] == "correct" for each in answers)
            found.append((name, f"{right} of {len(answers)} correct", ""))
        elif answers and (result := line.result(answers[0])[0] or _lack(answers[0])):
            found.append((name, result, answers[0].taken))
    return found


def _lack(answer: Answer) -> str:
    return "failed" if answer.has_failed else "cut" if answer.is_cut else ""
