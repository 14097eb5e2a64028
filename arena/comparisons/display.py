"""A comparison as it is shown. While it is blind, nothing here can tell which column is which model."""

from dataclasses import dataclass, field
from functools import cached_property

from arena.comparisons.findings import Findings
from arena.comparisons.picks import Pick, has_answer, is_gap, pick_in
from arena.comparisons.tallies import Tally, has_tally
from arena.comparisons.turns import ComparedTurn, Entry, questions_of, threads_of, turns_of
from arena.comparisons.versions import Place
from arena.models import Column, Comparison, Question
from streams.figures import dollars, seconds
from streams.models import Reply
from streams.viewers import Viewer

MAX_FIGHT_CHARACTERS = 20_000  # What the fight form takes for a topic or a position.


@dataclass(frozen=True)
class ShownColumn:
    entry: Entry
    is_settled: bool  # It can no longer be retried, nor another version put on show.
    earlier: list[tuple[Question, Entry]] = field(default_factory=list)  # The rest of its thread.
    findings: Findings | None = None  # A merge's.
    tally: Tally | None = None

    @property
    def can_be_retried(self) -> bool:
        """Of samples, only the lost ones are asked for again."""
        return not self.is_settled and not (self.entry.is_sampled and self.tally and not self.tally.lost)

    @property
    def place(self) -> Place | None:
        """Samples are shown in their groups instead."""
        if self.entry.is_sampled:
            return None
        return Place.among({reply.pk: reply for reply in self.entry.tries}, self.entry.reply.pk)

    @property
    def replies(self) -> list[Reply]:
        return [*(entry.reply for _, entry in self.earlier), self.entry.reply]

    @property
    def can_be_promoted(self) -> bool:
        latest = self.entry.reply
        if latest.is_live or self.entry.version.past_turn_id:
            return latest.status == Reply.Status.STREAMING
        return any(reply.text.strip() for reply in self.replies)

    @property
    def called(self) -> list[Entry]:
        """Its thread, without the turns that were copied from an earlier run."""
        entries = [*(entry for _, entry in self.earlier), self.entry]
        return [entry for entry in entries if entry.reply.origin == Reply.Origin.CALLED]

    def total(self, figure: str) -> int | None:
        values = [getattr(entry.reply, figure) for entry in self.called]
        return None if None in values else sum(values)

    def usual(self, figure: str) -> float | None:
        values = [value for entry in self.called if (value := entry.usual(figure)) is not None]
        return sum(values) if values and len(values) == len(self.called) and not self.entry.is_live else None

    @property
    def totals(self) -> str:
        """For a thread, and never while it is blind."""
        if len(self.called) < 2 or any(reply.concealed or reply.is_live for reply in self.replies):
            return ""
        cost, duration = self.total("cost_nanos"), self.total("duration_ms")
        about = "≈" if any(reply.estimated for reply in self.replies) else ""
        price = "price unknown" if cost is None else about + dollars(cost) if cost else "free"
        which = "" if len(self.called) == len(self.replies) else "The last "
        return f"{which}{len(self.called)} turns: {price}" + (f" · {seconds(duration)}" if duration else "")


@dataclass
class ShownComparison:
    """It only reads. `check_and_show` first brings the results of the check up to date."""

    comparison: Comparison
    reader: Viewer

    @cached_property
    def turns(self) -> list[ComparedTurn]:
        return turns_of(self.comparison)

    @cached_property
    def questions(self) -> list[Question]:
        return questions_of(self.comparison)

    @cached_property
    def threads(self) -> dict[Column, list[Entry]]:
        return threads_of(self.comparison)

    @property
    def columns(self) -> list[Column]:
        """The lettered ones."""
        return list(self.threads)

    @cached_property
    def lettered(self) -> list[ShownColumn]:
        is_judged = bool(self.comparison.verdict) and self.comparison.picked_turns == len(self.questions)
        return [
            ShownColumn(
                thread[-1],
                is_judged,
                list(zip(self.questions, thread[:-1], strict=False)),
                tally=self.tallies.get(column),
            )
            for column, thread in self.threads.items()
        ]

    @cached_property
    def tallies(self) -> dict[Column, Tally]:
        """Of the latest turn's columns that have samples or a check."""
        tallied = (each for each in self.turns[-1].entries if has_tally(each, self.comparison))
        return {each.column: Tally(each, self.comparison) for each in tallied}

    @cached_property
    def run(self) -> Place:
        """Among its chat's comparisons."""
        runs = Comparison.objects.filter(chat=self.comparison.chat_id).order_by("created_at")
        return Place.of(list(runs.values_list("pk", flat=True)), self.comparison.pk)

    @cached_property
    def merges(self) -> list[ShownColumn]:
        entries = [entry for turn in self.turns for entry in turn.entries if entry.column.is_merge]
        return [
            ShownColumn(
                entry,
                bool(entry.version.past_turn_id),
                findings=Findings(entry, self.threads),
                tally=None if entry.version.past_turn_id else self.tallies.get(entry.column),
            )
            for entry in entries
        ]

    @cached_property
    def side_by_side(self) -> list[ShownColumn]:
        """The lettered columns, and the latest merge of what they now show."""
        return self.lettered + [each for each in self.merges if not each.entry.version.past_turn_id][-1:]

    @property
    def earlier_merges(self) -> list[ShownColumn]:
        return [each for each in self.merges if each is not self.side_by_side[-1]]

    @cached_property
    def promoted_merge(self) -> Column | None:
        """The comparison does not record it, since it is no pick."""
        if self.comparison.is_open:
            return None
        shown = (each.entry for each in self.merges)
        return next((entry.column for entry in shown if hasattr(entry.reply, "exchange")), None)

    @cached_property
    def replies(self) -> list[Reply]:
        """All that are on show."""
        return [entry.reply for turn in self.turns for entry in turn.entries]

    @cached_property
    def viewer(self) -> Viewer:
        return self.reader.facing(self.replies)

    @property
    def is_live(self) -> bool:
        return any(entry.is_live for turn in self.turns for entry in turn.entries)

    @property
    def has_two_answers(self) -> bool:
        ended = [each.entry.reply for each in self.lettered if not each.entry.reply.is_live]
        return sum(bool(reply.text.strip()) for reply in ended) > 1

    @cached_property
    def pick(self) -> Pick | None:
        return pick_in(self.comparison)

    @cached_property
    def cut(self) -> dict[Column, Reply]:
        """Those whose prompt or answer was cut, and that no pick counts for or against."""
        return {
            each.column: each.reply for each in self._judged if each.reply.was_cut and not each.reply.is_empty
        }

    @property
    def gapped(self) -> list[Column]:
        """Threads that lack an answer at some turn. No pick counts for or against them either."""
        lacking = {each.column for each in self._judged if is_gap(each.reply)} - set(self.cut)
        return [column for column in self.columns if column in lacking and len(self.questions) > 1]

    @property
    def _judged(self) -> list[Entry]:
        turn_count = self.comparison.picked_turns if self.comparison.verdict else None
        return [entry for thread in self.threads.values() for entry in thread[:turn_count]]

    @cached_property
    def fastest(self) -> Column | None:
        """The one that took least time to finish, with its provider's refusals and without our own queue."""
        return self._least("duration_ms")

    @cached_property
    def cheapest(self) -> Column | None:
        return self._least("cost_nanos")

    def _least(self, figure: str) -> Column | None:
        """Only finished answers count: one that was cut short would look quick and cheap."""
        known = {
            each.entry.column: value for each in self.lettered if (value := each.usual(figure)) is not None
        }
        if self.viewer.is_blind or len(known) < 2:
            return None
        best, second, *_ = sorted(known, key=known.__getitem__)
        return best if known[best] < known[second] else None

    @cached_property
    def fight_fields(self) -> dict[str, str | int]:
        """The form post that has each model defend its latest answer. It holds no memory, note or image."""
        answered = [each.entry for each in self.lettered if has_answer(each.entry.reply)]
        if self.viewer.is_blind or self.is_live or len(answered) < 2:
            return {}
        fields: dict[str, str | int] = {
            "topic": _clipped("\n\nThen: ".join(question.text for question in self.questions)),
            "from_arena": 1,
            "mode": "duel" if len(answered) == 2 else "free-for-all",
            "fighters-TOTAL_FORMS": len(answered),
            "fighters-INITIAL_FORMS": 0,
        }
        for seat, entry in enumerate(answered):
            column, reply = entry.column, entry.reply
            fields |= {
                f"fighters-{seat}-model": reply.model,
                f"fighters-{seat}-name": f"Answer {column.letter}",
                f"fighters-{seat}-position": _clipped(f"The best answer is: {reply.text.strip()}"),
                f"fighters-{seat}-persona": column.system_prompt,
                f"fighters-{seat}-temperature": "" if column.temperature is None else str(column.temperature),
                f"fighters-{seat}-effort": column.effort,
            }
        return fields


def _clipped(text: str) -> str:
    room = MAX_FIGHT_CHARACTERS - text[:MAX_FIGHT_CHARACTERS].count("\n")  # A form posts each as CRLF.
    return text if len(text) <= room else text[: max(0, room - 1)] + "…"
