"""A comparison as it is shown. While it is blind, nothing here can tell which column is which model."""

from dataclasses import dataclass
from functools import cached_property

from arena.comparisons.picks import Pick, has_answer, pick_in
from arena.comparisons.versions import Place, replies_of
from arena.models import Column, Comparison
from streams.models import Reply
from streams.viewers import Viewer

MAX_FIGHT_CHARACTERS = 20_000  # What the fight form takes for a topic or a position.


@dataclass
class ShownComparison:
    comparison: Comparison
    reader: Viewer

    @cached_property
    def columns(self) -> list[Column]:
        return list(self.comparison.columns.all())

    @property
    def placed(self) -> list[tuple[Column, Place]]:
        return [
            (column, Place.among({reply.pk: reply for reply in replies_of(column)}, column.reply_id))
            for column in self.columns
        ]

    @cached_property
    def viewer(self) -> Viewer:
        return self.reader.facing(column.reply for column in self.columns)

    @property
    def is_live(self) -> bool:
        return any(column.reply.is_live for column in self.columns)

    @cached_property
    def pick(self) -> Pick | None:
        return pick_in(self.comparison, self.columns)

    @cached_property
    def cut(self) -> list[Column]:
        """Those whose prompt or answer was cut, and that no pick counts for or against."""
        return [column for column in self.columns if column.reply.was_cut and not column.reply.is_empty]

    @cached_property
    def fastest(self) -> Column | None:
        """The one that took least time to finish, with its provider's refusals and without our own queue."""
        return self._least("duration_ms")

    @cached_property
    def cheapest(self) -> Column | None:
        return self._least("cost_nanos")

    def _least(self, figure: str) -> Column | None:
        """Among finished answers, since one that was cut short is quick and cheap for no merit."""
        done = [each for each in self.columns if each.reply.status == Reply.Status.DONE]
        done = [column for column in done if column not in self.cut]
        known = {column: value for column in done if (value := getattr(column.reply, figure)) is not None}
        if self.viewer.is_blind or len(known) < 2:
            return None
        best, second, *_ = sorted(known, key=known.__getitem__)
        return best if known[best] < known[second] else None

    @cached_property
    def fight_fields(self) -> dict[str, str | int]:
        """The form post that has each model defend its answer. It holds no memory, note or image."""
        answered = [column for column in self.columns if has_answer(column.reply)]
        if self.viewer.is_blind or self.is_live or len(answered) < 2:
            return {}
        fields: dict[str, str | int] = {
            "topic": _clipped(self.comparison.question.text),
            "from_arena": 1,
            "mode": "duel" if len(answered) == 2 else "free-for-all",
            "fighters-TOTAL_FORMS": len(answered),
            "fighters-INITIAL_FORMS": 0,
        }
        for seat, column in enumerate(answered):
            fields |= {
                f"fighters-{seat}-model": column.reply.model,
                f"fighters-{seat}-name": f"Answer {column.letter}",
                f"fighters-{seat}-position": _clipped(f"The best answer is: {column.reply.text.strip()}"),
                f"fighters-{seat}-persona": column.system_prompt,
                f"fighters-{seat}-temperature": "" if column.temperature is None else str(column.temperature),
                f"fighters-{seat}-effort": column.effort,
            }
        return fields


def _clipped(text: str) -> str:
    room = MAX_FIGHT_CHARACTERS - text[:MAX_FIGHT_CHARACTERS].count("\n")  # A form posts each as CRLF.
    return text if len(text) <= room else text[: max(0, room - 1)] + "…"
