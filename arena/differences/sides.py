"""What can be compared: columns, prompts and files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from django.utils.text import slugify

from arena.chats.held_files import excerpts_of
from arena.comparisons.display import ShownColumn, ShownComparison
from arena.differences import sections, texts
from common.refusals import Invalid
from files.models import File
from streams.viewers import SeenReply


@dataclass(eq=False)
class Side:
    key: str  # In the address.
    name: str
    group: str  # In the list to choose from.
    read: Callable[[], str]
    split: Callable[[str], texts.Text]
    reply: SeenReply | None = None
    shown: ShownColumn | None = None  # If it is a column's latest answer, which may be promoted.

    @cached_property
    def content(self) -> str:
        return self.read()


@dataclass
class Difference:
    left: Side
    right: Side

    @property
    def is_identical(self) -> bool:
        return are_identical(self.left.content, self.right.content)

    @property
    def is_too_long(self) -> bool:
        return sections.is_too_long(self.left.content) or sections.is_too_long(self.right.content)

    @property
    def is_of_answers(self) -> bool:
        return bool(self.left.reply and self.right.reply)

    @cached_property
    def sections(self) -> list[sections.Section]:
        compare = sections.between_answers if self.is_of_answers else sections.with_source
        return compare(self.left.split(self.left.content), self.right.split(self.right.content))

    @property
    def differs_unseen(self) -> bool:
        """In nothing that a diff marks."""
        return self.is_of_answers and all(section.is_same for section in self.sections)


def are_identical(one: str, other: str) -> bool:
    return one.strip() == other.strip()


def twins_of(shown: ShownColumn, board: ShownComparison) -> list[str]:
    """The names of the columns beside it that ended with the same answer. Samples are not one answer."""
    ended = [each for each in board.side_by_side if not (each.entry.is_live or each.entry.is_sampled)]
    text = shown.entry.reply.text
    if not text.strip() or all(each is not shown for each in ended):
        return []
    others = [each.entry for each in ended if each is not shown]
    return [str(each.column) for each in others if are_identical(each.reply.text, text)]


def of_answer(name: str, reply: SeenReply, group: str = "Answers", shown: ShownColumn | None = None) -> Side:
    return Side(slugify(name), name, group, partial(str, reply.text), texts.of_answer, reply, shown)


def of_prompt(name: str, text: str) -> Side:
    return Side(slugify(name), name, "What was asked", partial(str, text), texts.of_prompt)


def sides_of(board: ShownComparison) -> list[Side]:
    see = board.viewer.see
    named = [(shown.entry.column.letter, shown) for shown in board.lettered]
    named += zip(_numbered("Merge", len(board.merges)), board.merges, strict=True)
    sides = [of_answer(name, see(shown.entry.reply), shown=shown) for name, shown in named]
    sides += [
        of_answer(f"{entry.column}, turn {turn}", see(entry.reply), "Earlier answers")
        for shown in board.lettered
        for turn, (_, entry) in enumerate(shown.earlier, 1)
    ]
    sides += [
        of_answer(f"{shown.entry.column}, sample {version.sample}", see(version.reply), "Samples")
        for shown in board.lettered
        for version in shown.entry.samples
        if version.sample
    ]
    prompts = [question.text for question in board.questions]
    sides += map(of_prompt, _numbered("Prompt", len(prompts)), prompts)
    for file in (excerpt.file for excerpt in excerpts_of(board.comparison.question)):
        split = partial(texts.of_file, file.name)
        sides.append(Side(str(file.pk), file.name, "What was asked", partial(_text_of, file), split))
    return sides


def diff_context(sides: Sequence[Side], chosen: Mapping[str, object]) -> dict[str, object]:
    """For `arena/diff.html`. An answer with no text is not offered."""
    sides = [side for side in sides if side.reply is None or side.content.strip()]
    left, right = (str(chosen.get(name, "")).lower() for name in ("left", "right"))
    return {
        "sides": sides,
        "difference": _choose(sides, left, right),
        "max_characters": sections.MAX_CHARACTERS,
        "max_lines": sections.MAX_LINES,
    }


def _choose(sides: list[Side], left_key: str, right_key: str) -> Difference | None:
    """By default the first column, and the first that differs from it. None if there is no answer."""
    by_key = {side.key: side for side in sides}
    if any(key and key not in by_key for key in (left_key, right_key)):
        raise Invalid(
            "unknown_choice", "That column, prompt or file is not in this comparison, or has no text."
        )
    if not sides[0].reply:
        return None
    left = by_key.get(left_key) or next(side for side in sides if side.key != right_key)
    others = [side for side in sides if side is not left]
    differing = (
        side for side in others if side.group == "Answers" and not are_identical(side.content, left.content)
    )
    return Difference(left, by_key.get(right_key) or next(differing, others[0]))


def _numbered(name: str, count: int) -> list[str]:
    return [name] if count == 1 else [f"{name} {number}" for number in range(1, count + 1)]


def _text_of(file: File) -> str:
    """As it was read. No more is fetched than it takes to know that it is too long."""
    text, part = "", None
    for number, piece in file.content.passages.values_list("part", "text").iterator(200):
        text += piece if part in (None, number) else f"\n\n{piece}"
        part = number
        if len(text) > sections.MAX_CHARACTERS:
            break
    return text
