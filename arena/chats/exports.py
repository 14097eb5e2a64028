"""A chat as JSON and as Markdown, and a comparison as the text of a note."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

from arena.chats.page import every_version, open_board
from arena.chats.versions import Version, versions_of
from arena.comparisons.display import ShownComparison
from arena.comparisons.versions import replies_of
from arena.models import Chat, Column, Comparison, Question
from arena.titles import title_from
from common.refusals import Conflict
from notes.models import Note
from notes.store import create_note
from streams.exports import reply_export
from streams.models import Reply
from streams.viewers import OWNER, SeenReply, Viewer

EXCHANGES_AT_ONCE = 20


def _exchanges(chat: Chat) -> Iterator[tuple[Version, list[tuple[int, Version]]]]:
    """Each one's current version, and its others with their numbers."""
    for _, rows in groupby(every_version(chat).iterator(EXCHANGES_AT_ONCE), attrgetter("number")):
        versions = versions_of(list(rows))
        current = next(each for each in versions if each.is_current)
        yield current, [(number, each) for number, each in enumerate(versions, 1) if each is not current]


def _other_replies(column: Column) -> list[tuple[int, Reply]]:
    return [(number, each) for number, each in enumerate(replies_of(column), 1) if each != column.reply]


def _rivals(version: Version) -> list[Column]:
    """The columns that this answer was promoted over."""
    own = version.promoted_from
    return [column for column in own.comparison.columns.all() if column != own] if own else []


def chat_export(chat: Chat, viewer: Viewer) -> dict[str, Any]:
    board = open_board(chat, viewer)
    columns = board.columns if board else []
    beside_columns = board.viewer if board else viewer

    def answer(version: Version) -> dict[str, Any]:
        exported = {"model": beside_columns.see(version.reply).model} | _answer_export(version, viewer)
        rivals = [column_export(column, beside_columns) for column in _rivals(version)]
        return exported | ({"rivals": rivals} if rivals else {})

    messages: list[dict[str, Any]] = []
    for current, others in _exchanges(chat):
        question = current.question
        versions = [{"number": n, "prompt": each.question.text} | answer(each) for n, each in others]
        messages += [
            {"role": "user", "text": question.text, "attachments": _attachments(question)},
            {"role": "assistant"} | answer(current) | {"versions": versions},
        ]
    is_a_column = any(column.reply.model == chat.model for column in columns)
    compared = board.comparison.question if board else None
    return {
        "title": chat.title,
        "model": (beside_columns if is_a_column else viewer).model_name(chat),
        "system_prompt": chat.system_prompt,
        "temperature": chat.temperature,
        "effort": chat.effort or None,
        "max_tokens": chat.max_tokens,
        "messages": messages,
        "comparison": compared and {"prompt": compared.text, "attachments": _attachments(compared)},
        "columns": [column_export(column, beside_columns) for column in columns],
    }


def column_export(column: Column, viewer: Viewer) -> dict[str, Any]:
    reply = column.reply
    versions = [{"number": number} | reply_export(each, viewer) for number, each in _other_replies(column)]
    return {
        "id": column.pk,
        "model": viewer.see(reply).model,
        **reply_export(reply, viewer),
        "versions": versions,
    }


def _attachments(question: Question) -> list[dict[str, str]]:
    notes = [{"name": note["title"], "kind": "note"} for note in question.notes]
    files = [{"name": file["name"], "kind": "file"} for file in question.files]
    return files + notes + [{"name": image.name, "kind": "image"} for image in question.images.all()]


def _answer_export(version: Version, viewer: Viewer) -> dict[str, Any]:
    answer = reply_export(version.reply, viewer)
    if version.steps:
        answer["steps"] = [
            reply_export(step.reply, viewer) | {"results": step.results} for step in version.steps
        ]
    if version.proposals:
        answer["proposals"] = [
            {"kind": each.kind, "title": each.title, "text": each.text, "status": each.status}
            for each in version.proposals
        ]
    return answer


def chat_markdown(chat: Chat, viewer: Viewer) -> str:
    return "\n\n".join(chat_paragraphs(chat, viewer)).strip() + "\n"


def chat_paragraphs(chat: Chat, viewer: Viewer) -> Iterator[str]:
    board = open_board(chat, viewer)
    beside_columns = board.viewer if board else viewer
    yield f"# {chat}"
    if chat.system_prompt:
        yield from ["## System prompt", chat.system_prompt]
    if tuning := [f"{name}: {value}" for name, value in chat.overrides.items() if name != "system_prompt"]:
        yield f"*{' · '.join(tuning)}*"
    for current, others in _exchanges(chat):
        yield from _asked("## You", current.question)
        yield from _version("## ", current, beside_columns)
        for number, each in others:
            label = f"### Version {number} of {len(others) + 1}, set aside: "
            if each.question.text != current.question.text:
                yield from _asked(f"{label}You", each.question)
            yield from _version(label, each, beside_columns)
    if board:
        yield comparison_markdown(board).rstrip()


def _version(label: str, version: Version, viewer: Viewer) -> Iterator[str]:
    answer = viewer.see(version.reply)
    yield from _answered(label + (answer.model or "Assistant"), answer)
    for number, step in enumerate(version.steps, 1):
        done = " · ".join(" ".join(result["label"].split()) for result in step.results)
        yield f"*Step {number} before this answer: {done}*"
        if step.reply.text.strip():
            yield _quoted(step.reply.text)
    for proposal in version.proposals:
        yield f"**{proposal} ({proposal.status}):** {' '.join(proposal.title.split())}".rstrip()
        yield _quoted(proposal.text)
    for column in _rivals(version):
        name = _column_name(column, viewer)
        yield from _answered(f"### Not promoted: {name}", viewer.see(column.reply))
        yield from _set_aside(column, viewer)


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())


def comparison_markdown(board: ShownComparison) -> str:
    comparison = board.comparison
    parts = _asked("## Prompt", comparison.question)
    if comparison.verdict:
        won = next((column for column in board.columns if column.pk == comparison.winner_id), None)
        pick = f"{won.letter}, {won.reply.model}" if won else Comparison.Verdict(comparison.verdict).label
        parts.append(f"**Pick:** {pick}{' (blind)' if board.pick and board.pick.blind else ''}")
    for column in board.columns:
        name = _column_name(column, board.viewer)
        parts += _answered(f"## {name}", board.viewer.see(column.reply), *_marks(column, board))
        parts += _set_aside(column, board.viewer)
    return "\n\n".join(parts) + "\n"


def _set_aside(column: Column, viewer: Viewer) -> Iterator[str]:
    others = _other_replies(column)
    for number, each in others:
        heading = f"### Version {number} of {len(others) + 1}, set aside: {_column_name(column, viewer)}"
        yield from _answered(heading, viewer.see(each))


def _column_name(column: Column, viewer: Viewer) -> str:
    return ": ".join(filter(None, [column.letter, viewer.model_name(column.reply)]))


def _marks(column: Column, board: ShownComparison) -> list[str]:
    if board.viewer.is_blind:
        return []
    marks = [mark for mark in ("fastest", "cheapest") if getattr(board, mark) == column]
    if column in board.cut:
        marks.append("its prompt was cut" if column.reply.prompt_was_cut else "cut at its token limit")
    return marks + [f"{name.replace('_', ' ')}: {value}" for name, value in column.overrides.items()]


def _asked(heading: str, question: Question) -> list[str]:
    attached = [each["name"] for each in _attachments(question)]
    return [heading, question.text, *([f"*Attached: {', '.join(attached)}*"] if attached else [])]


def _answered(heading: str, reply: SeenReply, *remarks: str) -> list[str]:
    ending = "" if reply.status == Reply.Status.DONE else reply.status_label
    remark = " · ".join(
        " ".join(each.split()) for each in [reply.figures, *remarks, ending, reply.error] if each
    )
    # An answer that was stopped inside a code block would swallow all that follows it.
    fences = sum(line.startswith("```") for line in reply.text.splitlines())
    text = reply.text.strip() + ("\n```" if fences % 2 else "")
    return [part for part in [heading, remark and f"*{remark}*", text] if part]


def save_as_note(comparison: Comparison) -> Note:
    board = ShownComparison(comparison, OWNER)
    if board.viewer.is_blind:
        raise Conflict("still_blind", "A note names the models. Make your pick first.")
    title = f"Comparison: {title_from(comparison.question.text)}"
    return create_note(comparison.chat.owner, title, comparison_markdown(board), is_result=True)
