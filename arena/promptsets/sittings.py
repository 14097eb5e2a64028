"""Which answers the owner is shown next."""

from django.urls import reverse

from arena.models import Answer, SetPrompt
from arena.promptsets.counting import label
from arena.promptsets.lines import Line, Terms

IN_FILE_ORDER = 40  # Of more prompts the owner often judges only a part, which must be a random one.


def next_prompt(terms: Terms, after: SetPrompt | None = None, *, skipping: bool = False) -> int | None:
    """Its number. With a judge it is the first of the draw; without, it goes round to those skipped."""
    prompt_set = terms.prompt_set
    order = "draw" if terms.judge or prompt_set.open_rows > IN_FILE_ORDER else "number"
    waiting = prompt_set.prompts.filter(to_judge=True).order_by(order).values_list("number", flat=True)
    if prompt_set.room.runs.live().exists():
        waiting = waiting.filter(labels__contains=label("complete"))
    if terms.judge and after and waiting.filter(pk=after.pk).exists():
        return after.number
    if terms.judge or not after or not after.is_open:
        return waiting.first()
    later = waiting.filter(**{f"{order}__{'gt' if skipping else 'gte'}": getattr(after, order)})
    return later.first() or waiting.exclude(pk=after.pk).first()


def to_show(line: Line, again: str = "") -> list[Answer]:
    """The first sitting that lacks a verdict. `again` is the place of one that has a verdict already."""
    places = {str(place): shown for place, shown in enumerate(line.sittings)}
    return places.get(again) or (line.pending or line.sittings[::-1])[0]


def last_judged(line: Line, shown: list[Answer]) -> str:
    """The address at which the verdict before this one can be changed."""
    prompt = line.prompt
    # A sitting that has lost its best answer comes after the whole one.
    place = line.sittings.index(shown) if shown in line.sittings else 1
    if place and line.sittings[place - 1] not in line.pending:
        return reverse(
            "promptsets:judge", args=[prompt.prompt_set_id, prompt.number], query={"again": place - 1}
        )
    judged = line.terms.prompt_set.prompts.filter(judged_at__isnull=False).exclude(pk=prompt.pk)
    number = judged.order_by("judged_at").values_list("number", flat=True).last()
    return reverse("promptsets:judge", args=[prompt.prompt_set_id, number]) if number else ""
