"""A chat as JSON and as Markdown, and a comparison as the text of a note."""

from collections.abc import Iterator
from typing import Any

from arena.chats.page import current_exchanges, open_board
from arena.comparisons.display import ShownComparison
from arena.models import Chat, Column, Comparison, Exchange, Question
from arena.titles import title_from
from common.refusals import Conflict
from notes.models import Note
from notes.store import create_note
from streams.exports import reply_export
from streams.models import Reply
from streams.viewers import OWNER, SeenReply, Viewer

EXCHANGES_AT_ONCE = 20


def chat_export(chat: Chat, viewer: Viewer) -> dict[str, Any]:
    board = open_board(chat, viewer)
    columns = board.columns if board else []
    messages: list[dict[str, Any]] = []
    for exchange in current_exchanges(chat):
        messages += [{"role": "user", "text": exchange.question.text}, _answer_export(exchange, viewer)]
    beside_columns = board.viewer if board else viewer
    is_a_column = any(column.reply.model == chat.model for column in columns)
    return {
        "title": chat.title,
        "model": (beside_columns if is_a_column else viewer).model_name(chat),
        "system_prompt": chat.system_prompt,
        "messages": messages,
        "columns": [column_export(column, beside_columns) for column in columns],
    }


def column_export(column: Column, viewer: Viewer) -> dict[str, Any]:
    reply = column.reply
    return {"id": column.pk, "model": viewer.see(reply).model} | reply_export(reply, viewer)


def _answer_export(exchange: Exchange, viewer: Viewer) -> dict[str, Any]:
    answer = {"role": "assistant"} | reply_export(exchange.answer, viewer)
    steps = [reply_export(step.reply, viewer) | {"results": step.results} for step in exchange.steps.all()]
    return answer | {"steps": steps} if steps else answer


def chat_markdown(chat: Chat, viewer: Viewer) -> str:
    return "\n\n".join(chat_paragraphs(chat, viewer)).strip() + "\n"


def chat_paragraphs(chat: Chat, viewer: Viewer) -> Iterator[str]:
    board = open_board(chat, viewer)
    beside_columns = board.viewer if board else viewer
    yield f"# {chat}"
    if chat.system_prompt:
        yield from ["## System prompt", chat.system_prompt]
    for exchange in current_exchanges(chat).iterator(EXCHANGES_AT_ONCE):
        yield from _asked("You", exchange.question)
        answer = beside_columns.see(exchange.answer)
        yield from ["## Assistant", answer.text] if answer.model is None else _answered(answer.model, answer)
    if board:
        yield comparison_markdown(board).rstrip()


def comparison_markdown(board: ShownComparison) -> str:
    comparison = board.comparison
    parts = _asked("Prompt", comparison.question)
    if comparison.verdict:
        won = next((column for column in board.columns if column.pk == comparison.winner_id), None)
        pick = f"{won.letter}, {won.reply.model}" if won else Comparison.Verdict(comparison.verdict).label
        parts.append(f"**Pick:** {pick}{' (blind)' if board.pick and board.pick.blind else ''}")
    for column in board.columns:
        reply = board.viewer.see(column.reply)
        if reply.is_blind:
            parts += _answered(column.letter, reply)
            continue
        marks = [mark for mark in ("fastest", "cheapest") if getattr(board, mark) == column]
        if column in board.cut:
            marks.append("its prompt was cut" if column.reply.prompt_was_cut else "cut at its token limit")
        changed = [f"{name.replace('_', ' ')}: {value}" for name, value in column.overrides.items()]
        parts += _answered(f"{column.letter}: {reply.model}", reply, *marks, *changed)
    return "\n\n".join(parts) + "\n"


def _asked(heading: str, question: Question) -> list[str]:
    attached = [*(note["title"] for note in question.notes), *map(str, question.images.all())]
    return [f"## {heading}", question.text, *([f"*Attached: {', '.join(attached)}*"] if attached else [])]


def _answered(heading: str, reply: SeenReply, *remarks: str) -> list[str]:
    ending = "" if reply.status == Reply.Status.DONE else reply.status_label
    remark = " · ".join(
        " ".join(each.split()) for each in [reply.figures, *remarks, ending, reply.error] if each
    )
    # An answer that was stopped inside a code block would swallow all that follows it.
    fences = sum(line.startswith("```") for line in reply.text.splitlines())
    text = reply.text.strip() + ("\n```" if fences % 2 else "")
    return [part for part in [f"## {heading}", remark and f"*{remark}*", text] if part]


def save_as_note(comparison: Comparison) -> Note:
    board = ShownComparison(comparison, OWNER)
    if board.viewer.is_blind:
        raise Conflict("still_blind", "A note names the models. Make your pick first.")
    title = f"Comparison: {title_from(comparison.question.text)}"
    return create_note(comparison.chat.owner, title, comparison_markdown(board), is_result=True)
