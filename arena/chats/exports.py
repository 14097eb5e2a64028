"""A chat as JSON and as Markdown, and a comparison as the text of a note."""

from typing import Any

from arena.chats.page import current_exchanges, open_board
from arena.comparisons.display import ShownComparison
from arena.models import Chat, Column, Comparison, Exchange, Question
from streams.exports import reply_export
from streams.models import Reply
from streams.templatetags.streams import figures


def chat_export(chat: Chat) -> dict[str, Any]:
    board = open_board(chat)
    columns = board.columns if board else []
    messages: list[dict[str, Any]] = []
    for exchange in current_exchanges(chat):
        messages += [{"role": "user", "text": exchange.question.text}, _answer_export(exchange)]
    in_blind_column = any(column.reply.concealed and column.reply.model == chat.model for column in columns)
    return {
        "title": chat.title,
        "model": None if in_blind_column else chat.model,
        "system_prompt": chat.system_prompt,
        "messages": messages,
        "columns": [column_export(column) for column in columns],
    }


def column_export(column: Column) -> dict[str, Any]:
    reply = column.reply
    model = None if reply.concealed else reply.model
    return {"id": column.pk, "model": model} | reply_export(reply, for_owner=True)


def _answer_export(exchange: Exchange) -> dict[str, Any]:
    answer = {"role": "assistant"} | reply_export(exchange.answer, for_owner=True)
    steps = [
        reply_export(step.reply, for_owner=True) | {"results": step.results} for step in exchange.steps.all()
    ]
    return answer | {"steps": steps} if steps else answer


def chat_markdown(chat: Chat) -> str:
    board = open_board(chat)
    blind = bool(board and board.is_concealed)
    parts = [f"# {chat}"]
    if chat.system_prompt:
        parts += ["## System prompt", chat.system_prompt]
    for exchange in current_exchanges(chat):
        parts += _asked("You", exchange.question)
        answer = exchange.answer
        parts += ["## Assistant", answer.text] if blind else _answered(answer.model, answer)
    if board:
        parts.append(comparison_markdown(board))
    return "\n\n".join(parts).strip() + "\n"


def comparison_markdown(board: ShownComparison) -> str:
    comparison = board.comparison
    parts = _asked("Prompt", comparison.question)
    if comparison.verdict:
        won = next((column for column in board.columns if column.pk == comparison.winner_id), None)
        pick = f"{won.letter}, {won.reply.model}" if won else Comparison.Verdict(comparison.verdict).label
        parts.append(f"**Pick:** {pick}{' (blind)' if board.pick and board.pick.blind else ''}")
    for column in board.columns:
        if board.is_concealed:
            parts += _answered(column.letter, column.reply)
            continue
        marks = [mark for mark in ("fastest", "cheapest") if getattr(board, mark) == column]
        changed = [f"{name.replace('_', ' ')}: {value}" for name, value in column.overrides.items()]
        parts += _answered(f"{column.letter}: {column.reply.model}", column.reply, *marks, *changed)
    return "\n\n".join(parts) + "\n"


def _asked(heading: str, question: Question) -> list[str]:
    attached = [*(note["title"] for note in question.notes), *map(str, question.images.all())]
    return [f"## {heading}", question.text, *([f"*Attached: {', '.join(attached)}*"] if attached else [])]


def _answered(heading: str, reply: Reply, *remarks: str) -> list[str]:
    ending = "" if reply.status == Reply.Status.DONE else reply.get_status_display()
    error = "" if reply.concealed else reply.error
    remark = " · ".join(" ".join(each.split()) for each in [figures(reply), *remarks, ending, error] if each)
    # An answer that was stopped inside a code block would swallow all that follows it.
    fences = sum(line.startswith("```") for line in reply.text.splitlines())
    text = reply.text.strip() + ("\n```" if fences % 2 else "")
    return [part for part in [f"## {heading}", remark and f"*{remark}*", text] if part]
